package spec

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// overlay gives a controller's own document what the built-in description knows
// of the same operations: its names, words, filters and missing bodies.
func overlay(drafts, ours []*draft) {
	known := map[string]*draft{}
	for _, d := range ours {
		known[d.key()] = d
	}
	for _, d := range drafts {
		our := known[d.key()]
		if our == nil {
			continue
		}
		if our != d {
			d.description, d.keywords, d.aliases = our.description, d.description, []string{our.name}
		}
		for _, p := range our.params {
			if !p.Path {
				d.add(p)
				theirs := d.param(p.Name)
				theirs.featured = true
				theirs.schema.Description = cmp.Or(p.schema.Description, theirs.schema.Description)
			}
		}
		d.body = cmp.Or(d.body, our.body)
		if our.body == nil {
			continue
		}
		for name, field := range our.body.Properties {
			if theirs := d.body.Properties[name]; theirs != nil && field.Description != "" {
				theirs.Description = field.Description
				d.worded = append(d.worded, name)
			}
		}
	}
}

func typed(kind tool.Type, description string) *tool.Schema {
	return &tool.Schema{Type: kind, Description: description}
}

func (d *draft) query(name string, kind tool.Type, description string) *param {
	d.add(&param{Param: Param{Name: name}, schema: typed(kind, description)})
	return d.param(name)
}

// unpaged are lists that the controller's document takes for single objects.
var unpaged = []string{"GET organizations", "GET users/#/organizations", "GET users/#/admin_of_organizations"}

// mendController corrects what the controller's documents leave out or misstate.
func mendController(drafts []*draft) {
	bodies := map[string]*tool.Schema{}
	for _, d := range drafts {
		bodies[d.key()] = d.body
	}
	for _, d := range drafts {
		key := d.key()
		switch {
		case slices.Contains(unpaged, key):
			d.query("page", "integer", "")
			d.query("page_size", "integer", "")
			d.query("order_by", "string", "")
			d.query("search", "string", "")
		case key == "GET hosts":
			const example = "Such as groups__name=web and ansible_facts__ansible_distribution=CentOS"
			d.query("host_filter", "string", example).featured = true
		case key == "GET job_templates":
			d.query("role_level", "string", "Only those on which the user has this role.").schema.Enum = []string{"admin_role", "read_role", "execute_role"}
		case key == "GET inventories/#/script":
			d.query("hostvars", "integer", "1 adds each host's variables.")
			d.query("all", "integer", "1 adds disabled hosts.")
		case strings.HasSuffix(key, "/stdout"):
			d.query("format", "string", "").schema.Enum = []string{"txt", "json", "ansi", "html", "txt_download", "ansi_download"}
			d.query("start_line", "integer", "From 0; negative counts from the end.").featured = true
			d.query("end_line", "integer", "The first line to leave out.").featured = true
		case !d.sends():
		case strings.HasSuffix(key, "/variable_data"):
			d.params = slices.DeleteFunc(d.params, func(p *param) bool { return p.Name == "format" })
			d.sent.Kind, d.body = Variables, typed("object", "All the variables. They replace those stored.")
		case d.link(bodies):
		case d.body == nil || len(d.body.Properties) == 0:
			d.body = cmp.Or(missingBody(key), d.body)
			if edit := bodies["PUT "+d.below()+"/#"]; d.body == nil && edit != nil && d.method == http.MethodPost {
				d.body = clone(edit)
			}
		}
		if d.body != nil {
			d.body.Required = slices.DeleteFunc(d.body.Required, d.givenByPath)
			mendFields(d.body, strings.HasSuffix(key, "launch"))
		}
	}
}

// missingBody is the body of an operation for which the document declares none.
func missingBody(key string) *tool.Schema {
	type fields = map[string]*tool.Schema
	switch key {
	case "POST job_templates/#/survey_spec", "POST workflow_job_templates/#/survey_spec":
		question := typed("object", "question_name, variable, type and required; also default, choices, min and max.")
		survey := tool.Object(fields{
			"name": typed("string", ""), "description": typed("string", ""), "spec": {Type: "array", Items: question},
		}, "description", "name", "spec")
		survey.Open = true // AAP stores any other key, and returns it
		return survey
	case "POST credentials/#/test", "POST credential_types/#/test":
		return tool.Object(fields{"inputs": typed("object", "Inputs to try in place of those stored."), "metadata": typed("object", "What to look up in the secret store.")})
	case "POST config":
		return tool.Object(fields{"manifest": typed("string", "The subscription manifest, a zip file, in base64.")}, "manifest")
	case "POST config/attach":
		return tool.Object(fields{"subscription_id": typed("string", ""), "pool_id": typed("string", "In place of subscription_id on older controllers.")})
	case "POST system_job_templates/#/launch":
		return tool.Object(fields{"extra_vars": typed("object", `Such as {"days": 90}, the history to keep.`)})
	}
	if strings.HasPrefix(key, "POST analytics/") {
		return typed("object", "The query.")
	}
	return nil
}

// subList matches the sub-lists to which an existing object can be attached.
var subList = regexp.MustCompile(`^POST (\w+)/#/(admins|users|teams|roles|labels|hosts|children|(?:root_)?groups|instances|instance_groups|input_inventories|execution_environments|(?:galaxy_)?credentials|notification_templates(?:_\w+)?|(?:always|success|failure)_nodes)$`)

// link makes a sub-list's POST take the id of an existing object, or a new one's fields.
func (d *draft) link(bodies map[string]*tool.Schema) bool {
	match := subList.FindStringSubmatch(d.key())
	if match == nil {
		return false
	}
	parent, list := match[1], match[2]
	if list == "credentials" && slices.Contains([]string{"credential_types", "organizations", "teams", "users"}, parent) {
		return false // these only create
	}
	switch {
	case list == "admins":
		list = "users"
	case list == "children":
		list = "groups"
	case strings.HasSuffix(list, "_nodes"):
		list = "workflow_job_template_nodes"
	case strings.HasPrefix(list, "notification_templates"):
		list = "notification_templates"
	default:
		list = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(list, "root_"), "input_"), "galaxy_")
	}
	if d.body == nil || d.body.Properties["id"] != nil {
		d.body = cmp.Or(clone(bodies["POST "+list]), typed("object", ""))
	}
	set(d.body, "id", typed("integer", "The existing object to attach."))
	d.sent.Kind, d.sent.Related = Link, map[string]string{"id": roots["controller"] + list + "/"}
	return true
}

// givenByPath reports a field that AAP takes from the parent in the path.
func (d *draft) givenByPath(field string) bool {
	parent, _, nested := strings.Cut(d.below(), "/#/")
	switch field {
	case "inventory", "unified_job_template", "target_credential", "workflow_job_template":
		return nested
	case "organization", "credential_type":
		return nested && parent == field+"s"
	}
	return false
}

// mendFields gives each field the type that AAP really takes there. Variables
// are text where they are stored as text, and an object at a launch.
func mendFields(object *tool.Schema, launch bool) {
	for name, field := range object.Properties {
		switch {
		case name == "extra_data", name == "extra_vars" && launch:
			*field = *typed("object", cmp.Or(field.Description, "Variables, as an object or as JSON or YAML text."))
		case vars.InField(name):
			*field = *typed("string", cmp.Or(field.Description, "Variables, as JSON or YAML text."))
		case name == "credential_passwords":
			*field = *typed("object", `By name, such as {"ssh_password": "$ask"}.`)
		case slices.Contains([]string{"inputs", "injectors", "metadata", "messages", "notification_configuration"}, name) && field.Type != "object":
			*field = *typed("object", field.Description)
		case name == "hosts" && field.Items != nil && field.Items.Type == "object" && len(field.Items.Properties) == 0:
			field.Items = typed("integer", "")
		case field.Items != nil:
			mendFields(field.Items, false)
		}
	}
}

// bodiless matches the actions that read no body, so that one is refused rather than ignored.
var bodiless = regexp.MustCompile(`/(cancel|update|update_inventory_sources|approve|deny|health_check|webhook_key|create_schedule|enable|disable|restart|sync|logout)/$|/workflow_jobs/[^/]+/relaunch/$|/notification_templates/[^/]+/test/$`)

// mend does what every service's operations need.
func (d *draft) mend() {
	if size := d.pageParam(); size != nil {
		*size.schema = tool.Schema{Type: "integer", Description: "Rows on a page.", Minimum: new(int64(1)), Maximum: new(int64(200))}
	}
	d.mendPlatform()
	for _, p := range d.params {
		if !p.Path && d.takesLookups() && Related(d.service, p.Name) != "" && p.schema.Type == "integer" {
			*p.schema = *typed(tool.ID, "Its id, or its exact name.")
		}
		admitNumbers(p.Name, p.schema)
	}
	switch {
	case !d.sends():
		return
	case bodiless.MatchString(d.route) && (d.body == nil || len(d.body.Properties) == 0):
		d.sent.Kind, d.body = Empty, nil
		return
	case d.body == nil:
		d.sent.Kind, d.body = Undeclared, typed("object", "Sent as it is; the API's description names no fields.")
	case d.method == http.MethodPatch:
		d.body.Required = nil // some documents reuse the PUT's schema
	}
	d.relate("", d.body)
	admitNumbers("", d.body)
	for _, name := range d.sent.Files {
		set(d.body, name, typed("string", `The file's content: text, or "base64:" and its bytes in base64.`))
		set(d.body, name+"_name", typed("string", "The name to upload it under."))
	}
}

var idName = regexp.MustCompile(`(^|_)(id|pk)$`)

// admitNumbers lets a number pass wherever a document declares text for a value
// that AAP returns as a number: an id, or one of several numbered choices.
func admitNumbers(name string, s *tool.Schema) {
	numeric := idName.MatchString(name) || collections[name] != "" || s.Minimum != nil
	if numeric && s.Type == "string" && len(s.Enum) == 0 {
		s.Type = tool.ID
	}
	if s.Items != nil {
		admitNumbers(name, s.Items)
	}
	for inner, field := range s.Properties {
		admitNumbers(inner, field)
	}
}

// relate notes the fields that hold ids, for which names may stand.
func (d *draft) relate(prefix string, object *tool.Schema) {
	for name, field := range object.Properties {
		if route := Related(d.service, name); route != "" && cmp.Or(field.Items, field).Type == "integer" {
			if d.sent.Related == nil {
				d.sent.Related = map[string]string{}
			}
			d.sent.Related[prefix+name] = route
		} else if field.Items != nil && prefix == "" {
			d.relate(prefix+name+".", field.Items)
		}
	}
}

// pageParam is the parameter that sets a page's length, if any.
func (d *draft) pageParam() *param {
	if d.method != http.MethodGet {
		return nil
	}
	if d.param("offset") != nil {
		return cmp.Or(d.param("limit"), d.param("page_size"))
	}
	return d.param("page_size")
}

// takesLookups reports a list that filters by any field, and refuses an unknown
// one. The other services would ignore it and return everything.
func (d *draft) takesLookups() bool {
	return (d.service == "controller" || d.service == "gateway") && d.pageParam() != nil
}
