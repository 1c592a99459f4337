package runs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// messageLimit is how much of a message is kept, to tell reasons apart.
const messageLimit = 900

const hiddenByNoLog = "no_log hides this task's result, so the reason is not known."

// reason is why a task, or one item of it, failed. It is scrubbed.
type reason struct {
	message, item string
	rc            *int64
	attempts      int64
	censored      bool
}

// vague messages say only that something else in the result has the reason.
var vague = []string{
	"", "non-zero return code", "The command exited with a non-zero return code", "One or more items failed",
	"All items completed", "Unknown error", "Task failed", "Action failed", "Module failed", "(traceback unavailable)",
}

func isVague(message string) bool { return slices.Contains(vague, strings.TrimSuffix(message, ".")) }

// reason reads a task's result.
func (r *run) reason(result gjson.Result) reason {
	res := result.Map()
	if res["censored"].Exists() {
		return reason{message: hiddenByNoLog, censored: true}
	}
	why := reason{attempts: res["attempts"].Int(), item: r.item(result)}
	if res["rc"].Type == gjson.Number {
		why.rc = new(res["rc"].Int())
	}
	parts := r.explanations(result, 0)
	if res["failed_when_result"].Bool() {
		parts = slices.Insert(parts, 0, "The task's failed_when condition was true.")
		if len(parts) == 1 {
			parts = append(parts, r.otherFields(result))
		}
	}
	message := strings.TrimSpace(strings.Join(parts, "\n"))
	switch {
	case message != "":
	case why.rc != nil && *why.rc != 0:
		message = fmt.Sprintf("It gave the non-zero return code %d, and printed nothing.", *why.rc)
	default:
		message = strings.TrimSpace("The task gave no message. " + r.otherFields(result))
	}
	why.message = strings.Clone(logtext.Telling(message, messageLimit))
	return why
}

// item is the label of a loop's item, or empty.
func (r *run) item(result gjson.Result) string {
	label := result.Get("_ansible_item_label")
	if !label.Exists() {
		label = result.Get(gjson.Escape(cmp.Or(result.Get("ansible_loop_var").Str, "item")))
	}
	return strings.Clone(r.short(r.readable(label), 150))
}

// explanations are the parts of a result that say why it failed, none of them twice.
func (r *run) explanations(result gjson.Result, depth int) (parts []string) {
	res := result.Map()
	text := func(name string) string { return r.readable(res[name]) }
	add := func(part string) {
		known := func(earlier string) bool { return strings.Contains(earlier, part) }
		if !isVague(part) && part != "[]" && part != "{}" && !slices.ContainsFunc(parts, known) {
			parts = append(parts, logtext.Telling(part, messageLimit))
		}
	}
	message := ownWords(cmp.Or(text("msg"), text("reason"), text("message")))
	if assertion := text("assertion"); assertion != "" && strings.HasPrefix(message, "Assertion failed") {
		message = "Assertion failed: " + assertion
	}
	add(message)
	result.ForEach(func(name, value gjson.Result) bool {
		if depth < 3 && (holdsReason(name.Str) || depth > 0 && value.IsObject() && !isRoutine(name.Str)) {
			for _, part := range r.within(name.Str, value, depth+1) {
				add(part)
			}
		}
		return true
	})
	said := len(parts) > 0 && !strings.HasPrefix(message, "MODULE FAILURE") && !res["failed_when_result"].Bool()
	stderr := cmp.Or(text("stderr"), text("module_stderr"))
	add(stderr)
	if logtext.Heaviest(stderr) == logtext.Trouble {
		return parts
	}
	stdout := cmp.Or(text("stdout"), text("module_stdout"))
	if !said && logtext.Heaviest(stderr) == logtext.Noise || logtext.Heaviest(stdout) == logtext.Trouble {
		add(logtext.Telling(stdout, messageLimit/3))
	}
	if len(parts) == 0 {
		add(lastLines(text("exception"), 3))
	}
	if !res["json"].Exists() && res["status"].Int() >= 400 { // an HTTP reply
		add(logtext.Telling(cmp.Or(text("content"), text("body")), messageLimit/3))
	}
	return parts
}

// within gives the reasons in one field of a result.
func (r *run) within(name string, value gjson.Result, depth int) []string {
	if value.IsObject() {
		if parts := r.explanations(value, depth); len(parts) > 0 || !namesTrouble(name) {
			return parts
		}
	}
	if value.Type != gjson.String && value.Type != gjson.JSON {
		return nil
	}
	// With its name, since that may mark it as a secret.
	field := r.secrets.JSON([]byte("{" + scrub.Quote(name) + ":" + value.Raw + "}"))
	return []string{r.readable(gjson.GetBytes(field, "@values.0"))}
}

// ownWords is a message without what Ansible puts around it.
func ownWords(message string) string {
	// Ansible goes on to quote the playbook, where source already points.
	message, _, _ = strings.Cut(message, "\n\nThe error appears to be in")
	for _, wrapper := range []string{"Task failed: ", "Action failed: ", "Module failed: "} {
		message = strings.TrimPrefix(message, wrapper)
	}
	if strings.HasPrefix(message, "The following modules failed to execute") {
		return "" // failed_modules has each one's own result
	}
	return message
}

// namesTrouble reports a field such as errors, failed_modules or error_message.
func namesTrouble(name string) bool {
	return !isRoutine(name) && slices.ContainsFunc(scrub.Words(name), func(word string) bool {
		return slices.Contains([]string{"err", "error", "errors", "failed", "failure", "failures", "fault"}, word)
	})
}

func holdsReason(name string) bool {
	return namesTrouble(name) || slices.Contains([]string{"json", "response", "reason", "detail", "details"}, name)
}

// routine fields are in any result, or are dealt with by name.
var routine = strings.Fields(`changed failed failed_when_result failed_when_suppressed_exception invocation msg rc
	exception warnings deprecations item results start end delta attempts retries diff skipped unreachable
	stdout stderr stdout_lines stderr_lines`)

func isRoutine(name string) bool {
	return slices.Contains(routine, name) || strings.HasPrefix(strings.TrimPrefix(name, "_"), "ansible_")
}

// otherFields is what a result holds beside the routine, for when nothing in it is named as a reason.
func (r *run) otherFields(result gjson.Result) string {
	var fields []string
	result.ForEach(func(name, value gjson.Result) bool {
		if !isRoutine(name.Str) && name.Str != result.Get("ansible_loop_var").Str {
			fields = append(fields, name.Raw+":"+value.Raw)
		}
		return true
	})
	if len(fields) == 0 {
		return ""
	}
	return "Its result: " + fit.Phrase(string(r.secrets.JSON([]byte("{"+strings.Join(fields, ",")+"}"))), 400)
}

// printedReason reads a result from the line that Ansible printed, which may be cut short.
func (r *run) printedReason(line string) reason {
	line = r.secrets.Text(line)
	if _, result, ok := strings.Cut(line, "=> {"); ok {
		return r.reason(gjson.Parse("{" + result))
	}
	return reason{message: strings.Clone(r.short(line, messageLimit))}
}

// readable is a value of any type as scrubbed text.
func (r *run) readable(v gjson.Result) string {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return strings.TrimSpace(r.secrets.Text(v.Str))
	}
	return string(r.secrets.JSON([]byte(v.Raw)))
}

func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	return text[start+1:]
}
