package undo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// derived are the fields that follow from others, or that are kept as links.
var derived = operation.Lazy(
	`^(custom_virtualenv|timezone|until|(success|failure|always)_nodes|\w+_ansible_id|auth|external_account)$`,
)

// stored gives the fields of a row of AAP's that a write can set.
func stored(kind string, row fields) fields {
	values := fields{}
	maps.Copy(values, row)
	maps.DeleteFunc(values, func(field string, _ any) bool {
		return operation.ReadOnly(field) || operation.ChangesByItself(field) || derived().MatchString(field)
	})
	if kind == "projects" && values["scm_type"] != "" {
		delete(values, "local_path")
	}
	if kind != nodes {
		return values
	}
	// An approval is a template that lives and dies with its node, so it is kept as a value of the node.
	values[approvalField] = nil
	runs := summary(row, runsField)
	if runs["unified_job_type"] == "workflow_approval" {
		values[runsField] = nil
		values[approvalField] = pick(runs, "name", "description", "timeout")
	}
	return values
}

// summary is what a row says of an object that it points to.
func summary(row fields, field string) fields {
	summaries, _ := row["summary_fields"].(fields)
	found, _ := summaries[field].(fields)
	return found
}

// nameOf is what a person calls the object of a row.
func nameOf(row fields) string {
	if role := text(summary(row, "role_definition")["name"]); role != "" {
		return role + " for " + cmp.Or(text(summary(row, "user")["username"]), text(summary(row, "team")["name"]))
	}
	return cmp.Or(text(row["name"]), text(row["username"]), text(summary(row, runsField)["name"]),
		text(row["identifier"]), text(row["hostname"]))
}

func pick(values fields, names ...string) fields {
	picked := fields{}
	for _, name := range names {
		if value, has := values[name]; has {
			picked[name] = value
		}
	}
	return picked
}

func sortedKeys(values fields) []string { return slices.Sorted(maps.Keys(values)) }

// apart reports a field that AAP keeps at a path of its own.
func apart(field string) bool {
	return field == surveyField || field == approvalField || ordered(field)
}

// same compares two values of a field. Variables that are JSON on both sides may be laid
// out differently, since AAP writes them itself. Other text must match to the last comment.
func same(field string, a, b any) bool {
	left, isText := a.(string)
	right, _ := b.(string)
	if isText && left != right && vars.InField(field) && vars.Valid(left) && vars.Valid(right) {
		return vars.Equal(vars.Decode(left), vars.Decode(right))
	}
	return vars.Equal(a, b)
}

// differing lists the fields of want for which have holds another value.
func differing(want, have fields) []string {
	return slices.DeleteFunc(sortedKeys(want), func(field string) bool {
		return same(field, want[field], have[field])
	})
}

// resembles reports whether AAP may have made have of sent. It trims text, converts
// types, fills in defaults and hides secrets.
func resembles(field string, sent, have any) bool {
	if have == scrub.Encrypted || sent == tool.Ask {
		return true
	}
	_, isObject := sent.(fields)
	if vars.InField(field) && (isObject || strings.Contains(text(sent), tool.Ask)) {
		sent, _ = vars.Read(sent)
		have, _ = vars.Read(have)
	}
	sentFields, isObject := sent.(fields)
	if !isObject {
		return strings.TrimSpace(text(sent)) == strings.TrimSpace(text(have)) || same(field, sent, have)
	}
	haveFields, _ := have.(fields)
	if vars.InField(field) && len(haveFields) > len(sentFields) {
		return false
	}
	for name, value := range sentFields {
		if !resembles(name, value, haveFields[name]) {
			return false
		}
	}
	return true
}

// holds reports a value with marker as one of its leaves.
func holds(value any, marker string) bool {
	return jsontree.Contains(value, func(leaf any, _ int) bool { return leaf == marker })
}
