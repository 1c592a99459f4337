package woodpecker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// arg declares one argument: its schema, and the rules that a schema cannot hold.
type arg struct {
	tool.Schema
	name     string
	required bool
	secret   bool // never trimmed or shown, and may be $ask
	verbatim bool // only looked for, so neither trimmed nor refused for holding a mask
	quotable bool // too narrow to carry a sentence, so a prompt may repeat it

	valid func(string) bool
	form  string // what valid wants, for the error

	maxKey, maxValue int // of a map of strings
}

const maxMapEntries = 100

var (
	repoID  = id("repo_id", "Repository id, from list_repositories or lookup_repository.")
	orgID   = id("org_id", "Organization id, from lookup_organization.")
	forgeID = id("forge_id", "Forge id, from list_forges. It is 1 on a server with one forge.")
	number  = id("number", "The pipeline's number within its repository, not its id.")
	page    = integer("page", 10_000, "Page to return, from 1.")
	perPage = integer("per_page", pageSize, "Entries on a page. Default 50.")

	events = []string{
		"push", "pull_request", "pull_request_closed", "pull_request_metadata", "tag", "release",
		"deployment", "cron", "manual",
	}
)

func integer(name string, most int64, about string) arg {
	schema := tool.Schema{Type: "integer", Minimum: new(int64(1)), Maximum: &most, Description: about}
	return arg{name: name, quotable: true, Schema: schema}
}

func id(name, about string) arg { return integer(name, 1<<53-1, about).need() }

func flag(name, about string) arg {
	return arg{name: name, quotable: true, Schema: tool.Schema{Type: "boolean", Description: about}}
}

func choice(name, about string, values ...string) arg {
	return arg{name: name, quotable: true, Schema: tool.Schema{Type: "string", Enum: values, Description: about}}
}

func text(name string, least, most int, about string) arg {
	return arg{name: name, Schema: tool.Schema{Type: "string", MinLength: least, MaxLength: most, Description: about}}
}

func secret(name string, most int, about string) arg {
	a := text(name, 1, most, about+` In the tray app, pass "$ask" and the person types it there.`)
	a.secret = true
	return a
}

// matching tests a whole text. It compiles on first use, since every command
// of the program builds these declarations at start-up.
func matching(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + pattern + "$") })
	return func(s string) bool { return compiled().MatchString(s) }
}

// word is a name that goes into a path, where it must stay one segment.
func word(name string, most int, pattern, form, about string) arg {
	matches := matching(pattern)
	a := text(name, 1, most, about).like(form+`, without ".."`, func(s string) bool {
		return matches(s) && s != "." && !strings.Contains(s, "..")
	})
	a.quotable = true
	return a
}

func plainName(name string, most int, about string) arg {
	return word(name, most, `[\w.-]+`, "letters, digits, dots, hyphens and underscores", about)
}

func fullName(name, about string) arg {
	return word(name, 200, `[\w.-]+/[\w.-]+`, "owner/name", about).need()
}

func branch(about string) arg {
	return text("branch", 1, 250, about).like(`a branch name, with no white space and none of \ ~ ^ : ? * [ ]`,
		matching(`[^\pZ\pC\\~^:?*\[\]]+`))
}

func moment(name, about string) arg {
	const form = "a UTC time such as 2026-01-31T12:00:00Z"
	return text(name, 1, 40, about+" Give "+form+".").like(form, func(s string) bool {
		_, err := time.Parse(time.RFC3339, s)
		return err == nil && strings.HasSuffix(s, "Z")
	})
}

func link(name, about string) arg {
	printable := matching(`https?://[!-~]+`)
	a := text(name, 1, 500, about).like("an http or https URL without a user name or password", func(s string) bool {
		u, err := url.Parse(s)
		return printable(s) && err == nil && u.Hostname() != "" && u.User == nil
	})
	a.quotable = true
	return a
}

func listOf(item arg, least, most int) arg {
	list := tool.Schema{Type: "array", Items: &item.Schema, MinItems: least, MaxItems: most, Description: item.Description}
	item.Description = ""
	return arg{name: item.name, quotable: item.quotable, Schema: list}
}

func stringMap(name string, maxKey, maxValue int, about string) arg {
	schema := tool.Schema{Type: "object", Open: true, Description: about}
	return arg{name: name, maxKey: maxKey, maxValue: maxValue, Schema: schema}
}

func (a arg) need() arg {
	a.required = true
	return a
}

// orNumber is for text that is usually digits, which a client may send as a number.
func (a arg) orNumber() arg {
	a.Type = tool.ID
	return a
}

// freeText reports a text, or a list of texts, in which any character can be stored.
func (a arg) freeText() bool {
	schema := cmp.Or(a.Items, &a.Schema)
	return schema.Type == "string" && schema.Enum == nil && a.valid == nil && !a.secret
}

func (a arg) fromZero() arg {
	a.Minimum = new(int64(0))
	return a
}

func (a arg) asGiven() arg {
	a.verbatim = true
	return a
}

func (a arg) optional(about string) arg {
	a.required, a.Description = false, about
	return a
}

func (a arg) like(form string, valid func(string) bool) arg {
	a.form, a.valid = form, valid
	return a
}

// checkArgs trims and validates what already fits the schema, and drops nulls.
// Its errors never repeat a value, which may be a misplaced secret.
func checkArgs(declared []arg, given object) (object, error) {
	args := object{}
	for _, a := range declared {
		if given[a.name] == nil {
			continue
		}
		var err error
		args[a.name], err = a.check(given[a.name])
		if err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (a arg) check(v any) (any, error) {
	if a.verbatim {
		return v, nil
	}
	if strings.Contains(fmt.Sprint(v), scrub.Mask) {
		return nil, fmt.Errorf("%s holds %s from an earlier result; give the real value", a.name, scrub.Mask)
	}
	if marker := fit.Marker(fmt.Sprint(v)); marker != "" {
		return nil, fmt.Errorf("%s holds %.40q, where an earlier result was cut; give the whole value, or leave it out",
			a.name, marker)
	}
	if a.Type == "object" {
		return a.checkMap(v)
	}
	switch v := v.(type) {
	case nil:
		return nil, fmt.Errorf("%s must not hold null", a.name)
	case string:
		if !a.secret {
			v = strings.TrimSpace(v)
		}
		if v == "" && a.MinLength > 0 {
			return nil, fmt.Errorf("%s must not be blank", a.name)
		}
		if a.valid != nil && !a.valid(v) {
			return nil, fmt.Errorf("%s must be %s", a.name, a.form)
		}
		return v, nil
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			var err error
			items[i], err = (arg{name: a.name, Schema: *a.Items}).check(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return v, nil
}

func (a arg) checkMap(v any) (any, error) {
	given, ok := v.(object)
	if !ok || len(given) > maxMapEntries {
		return nil, fmt.Errorf("%s must be an object of at most %d strings", a.name, maxMapEntries)
	}
	out := make(object, len(given))
	for key, value := range given {
		switch value.(type) {
		case string, bool, json.Number:
		default:
			return nil, fmt.Errorf("each value of %s must be a string", a.name)
		}
		s := fmt.Sprint(value)
		if key == "" || utf8.RuneCountInString(key) > a.maxKey || utf8.RuneCountInString(s) > a.maxValue {
			return nil, fmt.Errorf("%s takes names of 1 to %d characters and values of at most %d", a.name, a.maxKey, a.maxValue)
		}
		out[key] = s
	}
	return out, nil
}
