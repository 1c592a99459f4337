package guard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// report is what came of the parts of a Step.
type report struct {
	parts    []tool.Part
	lost     []string
	outcomes []tool.Outcome // of those that had their turn
	stop     *partFailure
}

// partFailure is why a sequence ended at its latest part.
type partFailure struct {
	Step    string `json:"step"`
	Tool    string `json:"tool"`
	Outcome string `json:"outcome"`
	Status  int    `json:"status,omitempty"`
	err     error
}

// partsReply is the result of a sequence.
type partsReply struct {
	Error      string       `json:"error,omitempty"`
	Unexpected []string     `json:"unexpected,omitempty"`
	State      string       `json:"state"`
	Writes     int          `json:"writes"` // those that are done
	Done       []partGroup  `json:"done"`
	Failed     *partFailure `json:"failed,omitempty"`
	NotTried   []partGroup  `json:"not_tried,omitempty"`
	Lost       []string     `json:"lost,omitempty"`
	Next       string       `json:"next,omitempty"`
}

// partGroup is some parts in a row that have one tool.
type partGroup struct {
	Steps string `json:"steps"`
	Tool  string `json:"tool"`
	Count int    `json:"count"`
	Made  []any  `json:"made,omitempty"` // ids, in order
	Runs  []any  `json:"runs,omitempty"`
	More  int    `json:"more_ids,omitempty"` // those that had no room

	idBytes int
}

// maxIDBytes bounds the ids of a group, so that the reply for like steps stays below 1,000 bytes.
const maxIDBytes = 500

// withID adds an id to one of the group's lists. It is a number where the id is one, as in any other result.
func (g *partGroup) withID(ids []any, ref tool.Ref) []any {
	var id any = cmp.Or(ref.ID, ref.Name)
	if number, err := strconv.ParseInt(ref.ID, 10, 64); err == nil {
		id = number
	}
	g.idBytes += len(scrub.Marshal(id)) + len(",")
	if g.idBytes > maxIDBytes {
		g.More++
		return ids
	}
	return append(ids, id)
}

func (r *report) add(outcome tool.Outcome) {
	outcome.Result.Data = nil // 500 replies need not stay in memory
	r.outcomes = append(r.outcomes, outcome)
	switch {
	case outcome.Status == tool.NotSent:
		r.fail("not sent", outcome.Err)
	case outcome.Status == tool.Failed:
		r.fail("failed", outcome.Err)
	case outcome.Status != tool.Done:
		r.fail("unknown", outcome.Err)
	case len(outcome.Unexpected) > 0:
		r.fail("done, with an unexpected effect", errors.New("its effect is not what was planned"))
	}
}

func (r *report) waited(err error) {
	if err != nil {
		r.fail("done, but its run was not seen to succeed", err)
	}
}

func (r *report) fail(outcome string, err error) {
	part := r.parts[len(r.outcomes)-1]
	r.stop = &partFailure{Step: part.Label(), Tool: toolName(part), Outcome: outcome, Status: rest.Status(err), err: err}
}

func (r *report) why() string {
	// That is true of the one write, but would be read as true of them all.
	cause := strings.ReplaceAll(r.stop.err.Error(), "Nothing was changed", "That step changed nothing")
	return fmt.Sprintf("it stopped at step %s: %s", r.stop.Step, scrub.Clean(cause))
}

func (r *report) result(offerUndo bool) tool.Result {
	latest := r.outcomes[len(r.outcomes)-1]
	done := len(r.outcomes)
	if latest.Status != tool.Done {
		done--
	}
	reply := partsReply{State: "done", Writes: done, Done: r.groups(0, done), Lost: r.lost}
	if r.stop != nil {
		reply.State = "stopped"
		reply.Error = r.why()
		reply.Unexpected = latest.Unexpected
		reply.Failed = r.stop
		reply.NotTried = r.groups(len(r.outcomes), len(r.parts))
	}
	if offerUndo {
		reply.Next = "What was done stays so. Tell the user, and offer to take it back. " +
			"Call undo_change with this change_id as its id if they agree."
	}
	result := tool.Result{Data: scrub.Marshal(reply), IsError: r.stop != nil, Status: latest.Result.Status}
	var warnings []string
	for _, outcome := range r.outcomes {
		result.Link = cmp.Or(outcome.Result.Link, result.Link)
		if warning := outcome.Result.Warning; warning != "" && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	result.Warning = strings.Join(warnings, " ")
	return result
}

func (r *report) groups(from, to int) []partGroup {
	groups := []partGroup{}
	for n := from; n < to; n++ {
		part := r.parts[n]
		if n == from || part.Tool != r.parts[n-1].Tool {
			groups = append(groups, partGroup{Tool: toolName(part)})
		}
		group := &groups[len(groups)-1]
		group.Steps = tool.Span(r.parts[n-group.Count], part)
		group.Count++
		if n >= len(r.outcomes) {
			continue
		}
		if run := r.outcomes[n].Run; run != nil {
			group.Runs = group.withID(group.Runs, *run)
		}
		for _, made := range r.outcomes[n].Made {
			group.Made = group.withID(group.Made, made)
		}
	}
	return groups
}

func toolName(part tool.Part) string { return part.Tool[strings.Index(part.Tool, ".")+1:] }
