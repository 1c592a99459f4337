package aap

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

var (
	number    = regexp.MustCompile(`^\s*0*(\d+)(?:\.0)?\s*$`)
	uuid      = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	ownerName = regexp.MustCompile(`^\w[-\w.]*/[A-Za-z0-9][-\w.]*$`)
)

// asID returns a value's digits, or "" when it is not a whole number.
func asID(value string) string {
	if match := number.FindStringSubmatch(value); match != nil {
		return match[1]
	}
	return ""
}

// checkSegment refuses a value that could lead to another path. Escaping a
// slash is not enough, since servers decode a path before they route it.
func checkSegment(arg, value string, p spec.Param) error {
	switch {
	case strings.TrimSpace(value) == "":
		return fmt.Errorf("%s is empty; it needs a value", arg)
	case p.ID && asID(value) == "0":
		return fmt.Errorf("%s is 0, but ids start at 1", arg)
	case p.ID, p.Slash && ownerName.MatchString(value): // a name is looked up, and never enters the path
	case strings.Trim(value, ".") == "", strings.ContainsAny(value, `/\;`),
		strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s must be one part of a path, without slashes; %.80q is not", arg, value)
	}
	return nil
}

func (c *builder) fillPath(ctx context.Context) (string, error) {
	var replacements []string
	for _, arg := range slices.Sorted(maps.Keys(c.binding.Params)) {
		p := c.binding.Params[arg]
		if !p.Path {
			continue
		}
		value := c.path[arg]
		if value == "" {
			return "", fmt.Errorf("missing argument %q. %s", arg, c.accepted())
		}
		if p.ID && (!p.UUID || !uuid.MatchString(value)) {
			var err error
			value, err = c.resolve(ctx, arg, spec.Collection(c.service, c.op.Route, p.Name), value)
			if err != nil {
				return "", err
			}
		}
		replacements = append(replacements, "{"+p.Name+"}", url.PathEscape(value))
	}
	return strings.NewReplacer(replacements...).Replace(c.op.Route), nil
}

// maxNames bounds the requests that the names in one call can cause.
const maxNames = 25

// resolveRelated replaces the names in filters and body fields that take ids.
func (c *builder) resolveRelated(ctx context.Context, body any) (err error) {
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		route := spec.Related(c.service, name)
		for i, value := range c.query[name] {
			if c.binding.Lookups && route != "" && !meansNull(value) {
				c.query[name][i], err = c.resolve(ctx, name, route, value)
				if err != nil {
					return err
				}
			}
		}
	}
	if c.binding.Body != nil {
		_, err = c.resolveField(ctx, "", body)
	}
	if err != nil {
		return err
	}
	return c.resolveRoleObject(ctx, body)
}

// resolveField works in place, and returns what stands for value.
func (c *builder) resolveField(ctx context.Context, name string, value any) (_ any, err error) {
	switch v := value.(type) {
	case string:
		if route := c.binding.Body.Related[name]; route != "" {
			id, err := c.resolve(ctx, name, route, v)
			return json.Number(id), err
		}
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = c.resolveField(ctx, name, v[i])
		}
	case map[string]any:
		for _, field := range slices.Sorted(maps.Keys(v)) {
			dotted := strings.TrimPrefix(name+"."+field, ".")
			if _, rows := v[field].([]any); err == nil && (c.binding.Body.Related[dotted] != "" || rows && name == "") {
				v[field], err = c.resolveField(ctx, dotted, v[field])
			}
		}
	}
	return value, err
}

// nameFields are the collections whose objects are not known by "name".
var nameFields = map[string]string{
	"users": "username", "instances": "hostname", "host_metrics": "hostname",
	"workflow_job_template_nodes": "identifier",
}

const maxShown = 10

// resolve gives the id of the one object in a collection that has a name.
func (c *builder) resolve(ctx context.Context, arg, route, value string) (string, error) {
	if id := asID(value); id != "" {
		return id, nil
	}
	if name, isMade := strings.CutPrefix(value, plan.IDPrefix); isMade && plan.InPlan(ctx) {
		return c.madeID(ctx, arg, path.Base(route), name)
	}
	if route == "" || strings.TrimSpace(value) == "" || len(value) > 1024 {
		return "", fmt.Errorf("%s must be a whole number; %.80q is not", arg, value)
	}
	c.names++
	if c.names > maxNames {
		return "", fmt.Errorf("one call can look up at most %d names; give ids in %s", maxNames, arg)
	}
	collection := path.Base(route)
	field := cmp.Or(nameFields[collection], "name")
	rows, more, err := c.named(ctx, route, field, url.Values{field: {value}})
	if query := namedURL(collection, value); err == nil && len(rows) == 0 && query != nil && c.service == "controller" {
		rows, more, err = c.named(ctx, route, field, query)
	}
	switch status := rest.Status(err); {
	case status == http.StatusBadRequest || status == http.StatusNotFound:
		return "", fmt.Errorf("%s must be a whole number here: %s cannot be found by a name such as %.80q",
			arg, collection, value)
	case err != nil:
		return "", fmt.Errorf("cannot look up the name in %s: %w", arg, err)
	case len(rows) == 1 && !more && asID(string(rows[0].ID)) != "":
		return asID(string(rows[0].ID)), nil
	case slices.ContainsFunc(rows, func(row model.Row) bool { return plan.IsPlaceholder(string(row.ID)) }):
		return "", fmt.Errorf(`%s: %.80q matches several %s: %s. For a new one, give "$id:" and the name of a step `+
			`that makes it alone, or a name such as web++INVENTORY`, arg, value, collection, listing(rows, field, more))
	case len(rows) > 0 || more:
		return "", fmt.Errorf("%s: %.80q matches several %s. Call again with the id of one: %s",
			arg, value, collection, listing(rows, field, more))
	}
	return "", fmt.Errorf("%s: none of the %s that this user can see is named %.80q. "+
		"A name must match exactly; search their list to find it", arg, collection, value)
}

// named lists the rows whose name is exactly the one in the query. That is
// checked here, since EDA's filter matches any name that starts so.
func (c *builder) named(ctx context.Context, route, field string, query url.Values) ([]model.Row, bool, error) {
	query.Set("page_size", "200")
	if c.service == "controller" {
		query.Set("order_by", "-id") // of many runs with one name, the latest are listed
	}
	reply, err := c.session.Do(ctx, api.Request{Service: c.service, Route: route, Path: route, Query: query})
	if err != nil {
		return nil, false, err
	}
	page, err := model.Decode[api.Page[model.Row]](reply.Body)
	rows := slices.DeleteFunc(page.Results, func(row model.Row) bool { return nameIn(row, field) != query.Get(field) })
	return rows, page.Next != "", err
}

// nameIn gives the name that a row has in one of nameFields, or else in "name".
func nameIn(row model.Row, field string) string {
	return map[string]string{
		"name": row.Name, "username": row.Username, "hostname": row.Hostname, "identifier": row.Identifier,
	}[field]
}

// namedURL reads the controller's own way to tell namesakes apart, such as
// Deploy++Default or web01++Production++Default, as filters. It is never sent
// as a path, where an incomplete one makes the next correct one fail.
func namedURL(collection, value string) url.Values {
	parts := strings.Split(value, "++")
	owners := []string{"organization__name"}
	if collection == "hosts" || collection == "groups" || collection == "inventory_sources" {
		owners = []string{"inventory__name", "inventory__organization__name"}
	}
	if len(parts) < 2 || len(parts) > len(owners)+1 {
		return nil
	}
	query := url.Values{"name": {parts[0]}}
	for i, owner := range parts[1:] {
		if owner == "" {
			query.Set(strings.TrimSuffix(owners[i], "name")+"isnull", "true")
		} else {
			query.Set(owners[i], owner)
		}
	}
	return query
}

// listing describes rows by what tells them apart.
func listing(rows []model.Row, field string, more bool) string {
	var lines []string
	for _, row := range rows[:min(len(rows), maxShown)] {
		line := fmt.Sprintf("id %s %.80q", cmp.Or(asID(string(row.ID)), "0"), nameIn(row, field))
		for _, owner := range []struct{ kind, name string }{
			{"organization", row.Summary.Organization.Name},
			{"inventory", row.Summary.Inventory.Name},
			{"credential_type", row.Summary.CredentialType.Name},
		} {
			if owner.name != "" {
				line += fmt.Sprintf(", %s %.80q", owner.kind, owner.name)
			}
		}
		if row.Started != "" {
			line += fmt.Sprintf(", %.20q, started %.19q", row.Status, row.Started)
		}
		lines = append(lines, line)
	}
	if more || len(rows) > maxShown {
		lines = append(lines, "and more, which their list shows")
	}
	return strings.Join(lines, "; ")
}
