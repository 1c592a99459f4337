package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	// cellWidth is the most characters of a value in a row.
	cellWidth = 120
	// textWidth is for the few values that are the point of their row.
	textWidth = 1000
)

const eventColumns = "id counter event failed changed host_name play task role start_line stdout"

// columns are what a person looks at in the lists that are read most.
var columns = map[string]string{
	"job": "id type name status started finished elapsed job_type job_template inventory limit " +
		"launched_by job_explanation",
	"workflow_job": "id type name status started finished elapsed workflow_job_template launched_by " +
		"job_explanation",
	"project_update": "id type name status started finished elapsed project scm_branch launched_by " +
		"job_explanation",
	"inventory_update": "id type name status started finished elapsed inventory inventory_source source " +
		"job_explanation",
	"ad_hoc_command": "id type status started finished elapsed inventory limit module_name " +
		"module_args launched_by",
	"workflow_approval": "id type name description status created approval_expiration timed_out can_approve_or_deny",
	"job_template": "id type name description playbook project inventory organization status " +
		"last_job_run survey_enabled",
	"workflow_job_template": "id type name description inventory organization status last_job_run survey_enabled",
	"host":                  "id name description inventory enabled has_active_failures last_job",
	"inventory": "id name description kind organization total_hosts hosts_with_active_failures " +
		"total_groups has_inventory_sources",
	"project":                "id type name description organization scm_type scm_url scm_branch status last_updated",
	"credential_type":        "id name description kind namespace managed",
	"job_host_summary":       "id job host host_name failed ok changed failures dark skipped ignored rescued",
	"job_event":              "job " + eventColumns,
	"ad_hoc_command_event":   eventColumns,
	"project_update_event":   eventColumns,
	"inventory_update_event": eventColumns,
	"system_job_event":       eventColumns,
}

// unlisted fields are left out of every other type's rows.
var unlisted = strings.Fields(`related summary_fields modified modified_by created_by
	variables extra_vars source_vars job_env custom_virtualenv`)

// row is an object as a line of a list.
func row(fields object) object { return withSummaries(cells(fields), fields) }

// shortRow is a row with its long values cut.
func shortRow(rules *scrub.Rules, fields object) object {
	out := cells(withDiffs(rules, fields, rowDiffSize))
	if slices.ContainsFunc(out, func(m member) bool { return len(m.raw) > cellWidth }) {
		out = out.scrubbed(rules)
	}
	for i, m := range out {
		out[i].raw = shorten(m)
	}
	return withSummaries(out, fields)
}

// cells are the fields that a row shows. Empty ones are left out.
func cells(fields object) (out object) {
	if names := columns[fields.get("type").Str]; names != "" {
		for name := range strings.FieldsSeq(names) {
			out = append(out, member{name, fields.get(name).Raw})
		}
	} else {
		out = slices.DeleteFunc(slices.Clone(fields), func(m member) bool {
			// Any other url is a fact, such as the job that a rule started.
			ownPath := m.name == "url" && strings.HasPrefix(m.raw, `"/`)
			return ownPath || slices.Contains(unlisted, m.name) || strings.HasPrefix(m.name, "ask_") && m.raw == "false"
		})
	}
	for i, m := range out {
		if m.name == "launched_by" {
			out[i].raw = cmp.Or(gjson.Get(m.raw, "name").Raw, m.raw)
		}
	}
	return out.withoutEmpty()
}

// withSummaries adds to a row what only the object's summary_fields tell.
func withSummaries(row, fields object) object {
	summary := members(fields.get("summary_fields"))
	return append(withNames(row, summary), extras(fields, summary)...)
}

func empty(raw string) bool {
	return raw == "" || raw == "null" || raw == `""` || raw == "[]" || raw == "{}"
}

// shorten cuts a scrubbed value. Each cut leaves a note that fit.Marker finds,
// so that an edit cannot store the shortened value.
func shorten(m member) string {
	width := cellWidth
	switch m.name {
	case "stdout", "changes", "log", "message", "error",
		"status_message", "import_error", "test_error_message", "payload", "url":
		width = textWidth
	case "name", "id", "pulp_href", "href", "link": // needed whole, to ask for the object
		return m.raw
	}
	switch v := gjson.Parse(m.raw); {
	case len(m.raw) <= width:
	case v.Type == gjson.String && width == textWidth:
		return scrub.Quote(fit.Text(v.Str, width))
	case v.Type == gjson.String:
		return scrub.Quote(fit.Start(v.Str, width))
	case v.Get("id").Exists() && v.Get("name").Exists() && width == cellWidth:
		short := members(v.Get("{id,name}"))
		if rest := len(members(v)) - len(short); rest > 0 {
			short.set("...", fmt.Sprintf("%d more fields left out", rest))
		}
		return short.raw()
	case len(m.raw) > 2*width:
		if width == textWidth && v.IsObject() {
			return string(fit.JSON([]byte(members(v).withoutEmpty().raw()), width))
		}
		return `"(long: name it in select)"`
	}
	return m.raw
}

func (o object) withoutEmpty() object {
	return slices.DeleteFunc(o, func(m member) bool { return empty(m.raw) })
}

// withNames puts each related object's name after its id.
func withNames(fields, summary object) object {
	out := make(object, 0, len(fields)+len(summary))
	for _, m := range fields {
		out = append(out, m)
		if m.raw == "" || m.raw[0] < '1' || m.raw[0] > '9' {
			continue
		}
		if name := nameOf(summary.get(m.name)); name != "" && !fields.get(m.name+"_name").Exists() {
			out = append(out, member{m.name + "_name", name})
		}
	}
	return out
}

func nameOf(v gjson.Result) string {
	if name := v.Get("name"); name.Exists() || !v.IsObject() {
		return name.Raw
	}
	return v.Get("username").Raw
}
