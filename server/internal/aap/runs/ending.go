package runs

import (
	"context"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
)

// keptLines bounds each part of an ending.
const keptLines = 20

// ending is how a log ends. All but the tail is from after the start of its last task.
type ending struct {
	task      string
	warnings  []string // each on one line
	complaint []string // Ansible's last error, with the lines that explain it
	trouble   []string // other lines that name some trouble
	tail      []string

	inRecap bool
	wrapped bool // the next line may continue the last warning
}

func readEnding(ctx context.Context, log runlog.Log) (end ending, err error) {
	err = log.Each(ctx, "", func(line logtext.Line) {
		end.add(strings.Clone(logtext.AroundTrouble(line.Text, 400)))
	})
	return end, err
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func (end *ending) add(text string) {
	continues := end.wrapped && text != "" && !startsWithAny(text, " ", "[")
	end.wrapped = false
	switch {
	case strings.TrimSpace(text) == "":
		return
	case startsWithAny(text, "TASK [", "RUNNING HANDLER ["):
		_, name, _ := strings.Cut(strings.TrimRight(text, "* "), "[")
		*end = ending{task: fit.Phrase(strings.TrimSuffix(name, "]"), 150), tail: end.tail}
	case startsWithAny(text, "ERROR!", "[ERROR]"):
		end.complaint = []string{text}
	case startsWithAny(text, "fatal: [", "failed: [", "ok: [", "changed: [", "skipping: ["):
		// Since ansible-core 2.19, a host's failure is announced as an error too.
		end.complaint = nil
	case strings.HasPrefix(text, "PLAY RECAP"), end.inRecap:
		end.inRecap = true
	case end.complaint != nil:
		end.complaint = fit.Items(append(end.complaint, text), keptLines, fit.Head)
	case strings.HasPrefix(text, "[WARNING]"):
		end.warnings = fit.Items(append(end.warnings, text), keptLines, fit.Tail)
		end.wrapped = true
	case continues:
		last := &end.warnings[len(end.warnings)-1]
		*last += " " + strings.TrimSpace(text)
		end.wrapped = len(*last) < 600
	case len(end.trouble) < keptLines && logtext.Weigh(text) == logtext.Trouble:
		end.trouble = append(end.trouble, text)
	}
	end.tail = fit.Items(append(end.tail, text), keptLines/2, fit.Tail)
}

// last is the end of the log, after any earlier lines that name trouble.
func (end *ending) last() string {
	earlier := without(end.trouble, end.tail)
	return strings.Join(append(earlier, end.tail...), "\n")
}

// headline is the error itself.
func (end *ending) headline() string {
	text := strings.TrimPrefix(strings.TrimPrefix(end.complaint[0], "ERROR! "), "[ERROR]: ")
	if strings.HasSuffix(text, ":") {
		return text + " " + strings.Join(fit.Items(end.complaint[1:], 3, fit.Head), " ")
	}
	return text
}

var (
	// explainedByWarnings are errors whose reason is only in a warning before them.
	explainedByWarnings = []string{"No inventory was parsed", "Completely failed to parse inventory"}
	// wrongParser is what an inventory plugin says of a file that was not meant for it.
	wrongParser = []string{
		"not YAML inventory", "normally a sign this is a YAML file", "no root 'plugin' key", "as an inventory source",
		"Invalid host pattern 'plugin:'", "Exec format error",
	}
)

// underlying is a sentence with the warning that explains the error, or empty.
// Ansible tries each plugin in turn, so the first real complaint is the one that counts.
func (end *ending) underlying() string {
	if !logtext.ContainsAny(end.complaint[0], explainedByWarnings) {
		return ""
	}
	for _, warning := range end.warnings {
		warning = strings.TrimLeft(strings.TrimPrefix(warning, "[WARNING]:"), " *")
		if logtext.Weigh(warning) == logtext.Trouble && !logtext.ContainsAny(warning, wrongParser) {
			return "The reason: " + strings.TrimRight(fit.Phrase(warning, 260), ".") + "."
		}
	}
	return ""
}
