package runs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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

// generic messages say only that something else in the result has the reason.
var generic = []string{
	"", "non-zero return code",
	"The command exited with a non-zero return code.", "One or more items failed", "All items completed",
}

// reason reads a task's result.
func (r *run) reason(result gjson.Result) reason {
	res := result.Map()
	if res["censored"].Exists() {
		return reason{message: hiddenByNoLog, censored: true}
	}
	text := func(name string) string { return r.readable(res[name]) }
	why := reason{attempts: res["attempts"].Int()}
	if res["rc"].Type == gjson.Number {
		why.rc = new(res["rc"].Int())
	}
	item := cmp.Or(text("_ansible_item_label"), text(cmp.Or(res["ansible_loop_var"].Str, "item")))
	why.item = strings.Clone(r.short(item, 150))

	message := cmp.Or(text("msg"), text("reason"), text("message"))
	// Ansible goes on to quote the playbook, where source already points.
	message, _, _ = strings.Cut(message, "\n\nThe error appears to be in")
	vague := slices.Contains(generic, message)
	var parts []string
	if !vague {
		parts = append(parts, message)
	}
	for _, more := range []string{text("failures"), lastLines(cmp.Or(text("stderr"), text("module_stderr")), 12)} {
		if more != "" && more != "[]" && !strings.Contains(message, more) {
			parts = append(parts, more)
		}
	}
	if len(parts) == 0 || onlyWarnings(parts[0]) || strings.HasPrefix(message, "MODULE FAILURE") {
		parts = append(parts, lastLines(cmp.Or(text("stdout"), text("module_stdout"), text("exception")), 3))
	}
	message = cmp.Or(strings.TrimSpace(strings.Join(parts, "\n")), message)
	if message == "" && res["failed_when_result"].Bool() {
		message = "The task's failed_when condition was true."
	}
	why.message = strings.Clone(r.short(cmp.Or(message, "The task gave no message."), messageLimit))
	return why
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

func onlyWarnings(text string) bool {
	for line := range strings.Lines(strings.ToLower(text)) {
		if !strings.Contains(line, "warn") && !strings.HasPrefix(line, "shared connection to") {
			return false
		}
	}
	return true
}

func lastLines(text string, n int) string {
	start := len(text)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	return text[start+1:]
}
