package runs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/aap-mcp/aap-mcp/server/internal/diff"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Why a change has no diff.
const (
	diffHidden  = "no_log hides it"
	diffsOff    = "diffs were off"
	diffMissing = "the task gave none: it has diff: false, or its module makes no diff"
	diffBinary  = "the file is binary"
	diffLarge   = "the file is too large for Ansible to compare"
)

// alteration is one thing that one result changed. Nothing in it is scrubbed.
type alteration struct {
	path     string
	file     diff.File
	prepared string // a diff that the module wrote itself
	detail   string // for a change with no diff, what the result says of it
	noDiff   string
}

// closesLoop reports the result that follows a loop's items, and repeats them.
func closesLoop(e *record, result gjson.Result) bool {
	first := result.Get("results.0")
	return e.Kind != itemOK && e.Kind != itemFailed && (first.Get("ansible_loop_var").Exists() ||
		first.Get("_ansible_item_label").Exists() || first.Get("censored").Exists())
}

// alterations reads a result that Ansible marked as changed. There is always one at least.
func alterations(result gjson.Result, diffMode bool) (found []alteration) {
	if result.Get("censored").Exists() {
		return []alteration{{noDiff: diffHidden}}
	}
	target := firstText(result, "dest", "path", "invocation.module_args.dest", "invocation.module_args.path")
	for _, part := range result.Get("diff").Array() {
		a := readDiff(part, target)
		if a.file.Before != a.file.After || a.prepared != "" || a.noDiff != "" {
			found = append(found, a)
		}
		target = cmp.Or(target, a.path)
	}
	if len(found) > 0 {
		return found
	}
	a := alteration{path: target, detail: detailOf(result), noDiff: diffMissing}
	switch {
	case result.Get("cmd").Exists():
		a.noDiff = "" // nobody expects one of a command
	case !diffMode:
		a.noDiff = diffsOff
	}
	return []alteration{a}
}

func firstText(object gjson.Result, paths ...string) string {
	for _, field := range paths {
		if text := object.Get(field).Str; text != "" {
			return text
		}
	}
	return ""
}

// readDiff reads one part of a result's diff. target is the file that the task names.
func readDiff(part gjson.Result, target string) alteration {
	header := firstText(part, "before_header", "after.path", "before.path")
	// The other header may be a template's temporary copy, or the source of a copy.
	header = cmp.Or(header, target, part.Get("after_header").Str)
	if strings.Contains(header, "/ansible-local-") {
		header = "a file made from " + path.Base(header)
	}
	a := alteration{path: strings.TrimSuffix(strings.TrimSuffix(header, " (content)"), " (file attributes)")}
	before, after := part.Get("before"), part.Get("after")
	switch {
	case part.Get("src_binary").Exists() || part.Get("dst_binary").Exists():
		a.noDiff = diffBinary
	case part.Get("src_larger").Exists() || part.Get("dst_larger").Exists():
		a.noDiff = diffLarge
	case part.Type == gjson.String:
		a.prepared = part.Str
	case !before.Exists() && !after.Exists():
		a.prepared = part.Get("prepared").Str
	default:
		isText := before.Type == gjson.String || after.Type == gjson.String
		a.file = diff.File{Before: sideText(before), After: sideText(after), Secret: isText && holdsOnlySecrets(a.path)}
		if a.file.Before == a.file.After {
			a.prepared = part.Get("prepared").Str
		}
	}
	return a
}

// sideText writes an object, such as a file's attributes, with a line for each value.
func sideText(side gjson.Result) string {
	if side.Type != gjson.JSON {
		return side.String()
	}
	value := side.Value()
	if fields, isObject := value.(map[string]any); isObject {
		delete(fields, "path") // the change names it
		if len(fields) == 0 {
			return ""
		}
	}
	text, _ := yaml.Marshal(value) // what was JSON always encodes
	return string(text)
}

// holdsOnlySecrets reports a file whose name is all that marks its content as secret.
func holdsOnlySecrets(file string) bool {
	name := strings.TrimPrefix(path.Base(file), ".")
	if slices.Contains([]string{"shadow", "gshadow", "htpasswd", "pgpass"}, name) {
		return true
	}
	bare := slices.Contains([]string{"", ".txt", ".key", ".secret", ".token", ".pass"}, path.Ext(name))
	return path.Ext(name) == ".key" || bare && name != "passwd" && scrub.SecretKey(strings.TrimSuffix(name, ".txt"))
}

// detailOf is what a result without a diff says of its change.
func detailOf(result gjson.Result) string {
	if command := result.Get("cmd"); command.Exists() {
		return joined(command, " ")
	}
	var parts []string
	for _, name := range []string{"name", "state", "enabled"} {
		if value := joined(result.Get("invocation.module_args."+name), ", "); value != "" {
			parts = append(parts, fmt.Sprintf("%s: %s", name, value))
		}
	}
	// Package modules list what they did, and network modules what they sent.
	for _, name := range []string{"msg", "results", "commands", "updates"} {
		if value := joined(result.Get(name), "\n"); value != "" && !slices.Contains(parts, value) {
			parts = append(parts, value)
		}
	}
	return strings.Join(parts, "\n")
}

// joined writes a value, or the items of a list.
func joined(value gjson.Result, separator string) string {
	var items []string
	for _, item := range value.Array() {
		items = append(items, item.String())
	}
	return strings.Join(items, separator)
}

// essence is what must be the same for two hosts to have the same change. The lines around it need not be.
func (a alteration) essence() string { return a.file.ChangedLines() + a.prepared + a.detail + a.noDiff }

// reallyRan reports a command that was carried out, which in a dry run takes check_mode: false.
func reallyRan(result gjson.Result) bool {
	return result.Get("cmd").Exists() && result.Get("start").Str != ""
}
