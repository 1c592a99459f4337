package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
)

// explainStop explains a run that no host's failure accounts for.
func (rep *report) explainStop(ctx context.Context, r *run, timedOut bool) {
	end, err := readEnding(ctx, r.log)
	if err != nil {
		rep.Notes = append(rep.Notes, "Its output could not be read: "+gist(err.Error())+".")
	}
	during := " before any task ran"
	if end.task != "" {
		during = fmt.Sprintf(" during the task %q", end.task)
	} else if err != nil || r.arriving() || r.Type != "job" && r.Type != "project_update" {
		during = ""
	}
	rep.Next = "Fix the cause, then launch it again. job_output has the whole log."
	switch {
	case r.Status == "canceled":
		rep.Cause = strings.TrimSpace("It was canceled" + during + ". " + r.short(r.Explanation, 300))
		rep.InterruptedTask = end.task
		rep.Next = "Find out why it was canceled before relaunching: hosts may be partly changed."
	case timedOut:
		rep.Cause, rep.InterruptedTask = "It was stopped by its timeout"+during+".", end.task
		if r.Timeout > 0 {
			rep.Cause = fmt.Sprintf("It was stopped by its timeout of %s%s.", plural(r.Timeout, "second"), during)
		}
		rep.Next = "Find out why that took so long, or raise the template's timeout. Hosts may be partly changed."
	case len(end.complaint) > 0:
		rep.Output = strings.Join(end.complaint, "\n")
		rep.Cause = fmt.Sprintf("Ansible stopped%s: %s.", during, gist(headline(end.complaint)))
		if strings.Contains(rep.Output, "no hosts to target") && r.Limit != "" {
			rep.Cause += fmt.Sprintf(" The limit was %q.", r.short(r.Limit, 150))
		}
	case r.Explanation != "" || r.Traceback != "":
		traceback := strings.TrimSpace(r.secrets.Text(r.Traceback))
		rep.Cause = "AAP could not complete it: " + gist(cmp.Or(r.short(r.Explanation, 1000), lastLines(traceback, 1))) + "."
		rep.Output = cmp.Or(lastLines(traceback, 8), strings.Join(end.tail, "\n"))
		rep.Next = "This points at the platform: " +
			"check the execution environment, the credentials and the instance, then launch it again."
	case len(rep.Failures) > 0:
		rep.Cause, rep.Next = rep.hostCause(), rep.hostAdvice(r)
	case r.arriving():
		rep.Cause = "It failed, but the events that say why are not stored yet."
		rep.Next = "Call diagnose_job again in a few seconds."
	default:
		rep.Cause, rep.Output = "It failed with no failed task and no error that names a cause.", strings.Join(end.tail, "\n")
		rep.Next = "Read the end of its log with job_output."
	}
}

// ending is how a log ends.
type ending struct {
	task      string   // the last one that started
	complaint []string // Ansible's last error, with the lines that explain it
	tail      []string
}

func readEnding(ctx context.Context, log runlog.Log) (end ending, err error) {
	const most = 20
	var warnings []string
	err = log.Each(ctx, "", func(line runlog.Line) {
		text := strings.Clone(fit.Phrase(line.Text, 400))
		switch {
		case strings.TrimSpace(text) == "":
			return
		case strings.HasPrefix(text, "TASK [") || strings.HasPrefix(text, "RUNNING HANDLER ["):
			_, name, _ := strings.Cut(strings.TrimRight(text, "* "), "[")
			end.task = fit.Phrase(strings.TrimSuffix(name, "]"), 150)
			end.complaint = nil
			warnings = nil
		case strings.HasPrefix(text, "ERROR!") || strings.HasPrefix(text, "[ERROR]"):
			end.complaint, warnings = slices.Concat(warnings[max(len(warnings)-most/2, 0):], []string{text}), nil
		case end.complaint != nil && len(end.complaint) < most:
			end.complaint = append(end.complaint, text)
		case strings.HasPrefix(text, "[WARNING]") || len(warnings) > 0 && !strings.HasPrefix(text, "["):
			// An inventory that cannot be parsed says why only in warnings.
			warnings = append(warnings[max(len(warnings)-most, 0):], text)
		}
		end.tail = append(end.tail[max(len(end.tail)-most/2, 0):], text)
	})
	return end, err
}

// headline is the error itself, without the warnings before it.
func headline(complaint []string) string {
	for i, line := range complaint {
		for _, mark := range []string{"ERROR! ", "[ERROR]: "} {
			if text, ok := strings.CutPrefix(line, mark); ok && strings.HasSuffix(text, ":") {
				return text + " " + strings.Join(complaint[i+1:min(i+4, len(complaint))], " ")
			} else if ok {
				return text
			}
		}
	}
	return complaint[len(complaint)-1]
}
