package aap

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/shape"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// addQuery adds a parameter. A null is left out.
func (c *builder) addQuery(p spec.Param, value any) error {
	if text, _ := value.(string); c.binding.Lookups && p.Name == "status" && strings.Contains(text, ",") {
		p.Name = "status__in" // no status has a comma
	}
	commas := strings.HasSuffix(p.Name, "__in") || c.binding.Lookups && slices.Contains([]string{"order_by", "order", "type"}, p.Name)
	// Where a parameter is declared as text, clients send a list as JSON text.
	if text, ok := value.(string); ok && strings.HasPrefix(text, "[") && (commas || c.binding.Lookups && (isField(p.Name) || p.Name == "search")) {
		if parsed, err := anyList.Check(p.Name, text); err == nil && json.Valid([]byte(text)) {
			value = parsed
		}
	}
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	var texts []string
	for _, item := range list {
		switch item.(type) {
		case nil:
		case string, bool, json.Number:
			texts = append(texts, fmt.Sprint(item))
		default:
			return fmt.Errorf("%.80s must be text, a number, true or false, or a list of those", p.Name)
		}
	}
	if err := c.checkStatus(p.Name, texts); err != nil {
		return err
	}
	if field := c.userFilter(p.Name, texts); field != "" {
		if len(texts) == 1 {
			c.query.Add(field, texts[0])
			return nil
		}
		return c.addJoined(field+"__in", texts)
	}
	switch {
	case len(texts) == 0 && isList && c.binding.Lookups && p.Name != "order_by" && p.Name != "order":
		return fmt.Errorf("%.80s is an empty list, which nothing can match; leave it out to filter by nothing", p.Name)
	case len(texts) == 0:
	case len(texts) == 1 && p.Name == "host_filter" && c.op.Route == api.Controller+"hosts/":
		c.query.Add(p.Name, shape.TypedFacts(texts[0]))
	case len(texts) == 1 && p.Name == "search" && c.ignoresSearch():
		return c.addSearch(texts[0])
	case len(texts) == 1:
		c.query.Add(p.Name, texts[0])
	case c.binding.Lookups && p.Name == "search":
		return errors.New("search takes one text; of several, AAP would use only the last")
	case commas || p.Joined:
		return c.addJoined(p.Name, texts)
	case c.binding.Lookups && isField(p.Name):
		// Repeated, it would ask for rows that have all the values at once.
		return c.addJoined(p.Name+"__in", texts)
	default:
		c.query[p.Name] = append(c.query[p.Name], texts...)
	}
	return nil
}

var anyList = &tool.Schema{Type: "array", Items: &tool.Schema{Type: "string"}}

func (c *builder) addJoined(name string, texts []string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, ",") }) {
		return fmt.Errorf("%.80s is sent with commas between its values, so none may hold a comma; ask for that one alone", name)
	}
	c.query.Add(name, strings.Join(texts, ","))
	return nil
}

// fieldNames are the fields and relations of the controller's and the gateway's
// objects. They let a misspelt argument be refused before anything is sent.
//
//go:embed fields.txt
var fieldNames string

func isField(name string) bool {
	for field := range strings.FieldsSeq(fieldNames) {
		if field == name {
			return true
		}
	}
	return false
}

var (
	lookupSyntax = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	// listOptions are understood by every list, whether or not its document says so.
	listOptions = []string{"page", "order", "order_by", "search", "type", "role_level", "count_disabled", "no_truncate"}
)

// addLookup adds an undeclared argument of a list. AAP refuses a field that it
// does not know, but passes over a few reserved names in silence.
func (c *builder) addLookup(name string, value any) error {
	switch {
	case name == "limit":
		return errors.New("AAP does not limit a list by limit. Use page_size for the number of rows, or limit__exact to filter by a host pattern")
	case name == "host_filter" && c.op.Route != api.Controller+"hosts/":
		return errors.New("AAP ignores host_filter on this list. Use it with hosts_list, where inventory=N narrows it to one inventory")
	case len(name) > 200 || !lookupSyntax.MatchString(name):
		return c.unknown(name)
	case !strings.Contains(name, "__") && !isField(name) && !slices.Contains(listOptions, name):
		return fmt.Errorf("%w If %s is a field, write %[2]s__exact", c.unknown(name), name)
	}
	c.guessed = true
	return c.addQuery(spec.Param{Name: name}, value)
}
