package eda

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	// readingTime ends the reads while there is still time to answer with what they found.
	readingTime = 40 * time.Second
	// endLines is how much of a log's end may hold the reason for a crash.
	endLines = 80
)

// Resolve gives the id of the activation that an id or a name stands for.
type Resolve func(ctx context.Context, session *api.Session, value string) (string, error)

// Diagnosis returns diagnose_activation. It needs no OpenAPI document.
func Diagnosis(in *api.Instance, resolve Resolve) *tool.Tool {
	id := &tool.Schema{Type: tool.ID, Description: "The activation's id, or its exact name"}
	return &tool.Tool{
		Service: "eda", Name: "diagnose_activation", Risk: approval.Read, Budget: maxReport,
		Description: "Say why a rulebook activation of Event-Driven Ansible (EDA) failed or keeps restarting, " +
			"or why a rule did not fire: whether events arrive, which rules fired, and which actions failed.",
		Keywords: "crash crashed stopped down stuck broken wrong trigger triggered match alert webhook kafka " +
			"stream nothing happens troubleshoot debug",
		Schema: tool.Object(map[string]*tool.Schema{"id": id}, "id").JSON(),
		Plan: tool.Reading(func(ctx context.Context, call *tool.Call) (tool.Result, error) {
			ctx, cancel := context.WithTimeout(ctx, readingTime)
			defer cancel()
			session := in.As(call.Token)
			value, _ := call.Args["id"].(string)
			id, err := resolve(ctx, session, value)
			if err != nil {
				return tool.Result{}, err
			}
			rd := newReader(ctx, session)
			rep, err := rd.diagnose(ctx, model.ID(id))
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Data: rep.json(rd.rules), Status: http.StatusOK, Link: rep.Link}, nil
		}),
	}
}

func (rd *reader) diagnose(ctx context.Context, id model.ID) (*report, error) {
	a, err := rd.activation(ctx, id)
	if rest.Status(err) == http.StatusNotFound {
		return nil, &rest.Error{Status: http.StatusNotFound, Message: fmt.Sprintf(
			"no activation has id %.20s, or this user may not see it. "+
				"Give the id or name of an activation, not of its instance or of a job; "+
				"activations_list finds one", id)}
	}
	if err != nil {
		return nil, err
	}
	if a.Status == "" {
		return nil, model.ErrUnexpected
	}
	rep := &report{
		Untrusted: runlog.Untrusted, ID: a.ID, Name: a.Name, Status: a.Status, Message: a.Message,
		Restarts: a.Restarts, Link: activationLink(rd.session.Base, a.ID),
	}
	if failed(a.Status) {
		rd.failure(ctx, a, rep)
	} else {
		rd.state(ctx, a, rep)
	}
	rd.source(ctx, a, rep)
	if !failed(a.Status) && len(a.Instances) > 0 {
		arrivals(a, rep)
		rd.firings(ctx, a, rep)
	}
	return rep, nil
}

func failed(status string) bool {
	return slices.Contains([]string{"failed", "error", "unresponsive", "workers offline"}, status)
}

// restartComing goes by the message, since the status stays "failed" after the last restart too.
func (a *activation) restartComing() bool {
	announced := []string{"will attempt to restart", "is going to be restarted", "Restart policy is applied"}
	byPolicy := strings.Contains(a.Message, "restart policy will be applied") && a.RestartPolicy != "never"
	return a.Enabled && (byPolicy || logtext.ContainsAny(a.Message, announced))
}

func (rd *reader) failure(ctx context.Context, a *activation, rep *report) {
	rep.RestartComing = new(a.restartComing())
	switch {
	case a.Status == "workers offline":
		rep.say("No EDA worker is online for it, so it handles no events.")
		rep.advise("Have an administrator check EDA's activation workers.")
		return
	case *rep.RestartComing:
		rep.say("It failed, and a restart is still to come.")
	case !a.Enabled:
		rep.say("It failed and is disabled, so no restart is to come.")
		rep.advise("Once the cause is fixed, activations_enable_create starts it again.")
	default:
		rep.say("It failed, and no restart is to come.")
		rep.advise("Once the cause is fixed, activations_restart_create starts it again.")
	}
	if len(a.Instances) == 0 {
		rep.Reason = a.Message
		return
	}
	newest := a.Instances[0]
	if newest.Message != a.Message { // such as when it could not even begin a new start
		newest.Message, newest.Ended = a.Message, ""
	}
	rd.reason(ctx, newest, rep)
}

// state describes an activation that has not failed, or is already starting again.
func (rd *reader) state(ctx context.Context, a *activation, rep *report) {
	switch {
	case a.Status == "running":
		rep.say("It runs.")
	case !a.Enabled:
		rep.say("It is disabled, so no rule can fire.")
		rep.advise("activations_enable_create starts it.")
		return
	case a.Status == "pending" || a.Status == "starting":
		rep.say("It is " + a.Status + ", so no rule can fire yet.")
	default:
		rep.say("It does not run, so no rule can fire.")
		rep.RestartComing = new(a.restartComing())
		return
	}
	// Between two crashes it looks well, so the start before this one counts too.
	newest := a.Instances[:min(len(a.Instances), 2)]
	if i := slices.IndexFunc(newest, func(start instance) bool { return failed(start.Status) }); i >= 0 {
		rep.say("Its previous start failed, for the reason given.")
		rd.reason(ctx, newest[i], rep)
	}
}

// reason explains one failed start. A failure to start is all in its message,
// but that of a crash has only an exit code.
func (rd *reader) reason(ctx context.Context, start instance, rep *report) {
	message := start.Message
	rep.Reason, rep.FailedAt = message, start.Ended
	if logtext.ContainsAny(message, []string{"failed to start", "can not be started"}) {
		return
	}
	if strings.Contains(message, "exited with code 137") {
		rep.say("Exit code 137 means that it was killed, often for lack of memory.")
	}
	path := fmt.Sprintf("activation-instances/%d/logs/", start.ID)
	end, err := rd.log(ctx, path, logtext.Query{Start: new(-endLines)})
	if !rep.known(err, "The log") {
		return
	}
	if end.Total == 0 {
		rep.say("Its log is empty.")
		return
	}
	rep.advise(fmt.Sprintf("activation_instances_logs_list with id %d gives the log, or searches it.", start.ID))
	var own strings.Builder // without the engine's routine, and EDA's repeat of the message
	for line := range strings.Lines(end.Content) {
		repeats := message != "" && strings.Contains(line, message)
		if !repeats && !logtext.ContainsAny(line, []string{" - INFO - ", " - DEBUG - ", " is cleaned up."}) {
			own.WriteString(line)
		}
	}
	if logtext.Heaviest(own.String()) == logtext.Trouble {
		rep.Reason = strings.TrimSpace(own.String())
	} else {
		rep.say("The end of its log names no error.")
		rep.LogEnd = strings.TrimSpace(end.Content)
	}
}

// source says what is wrong with where the rules come from.
func (rd *reader) source(ctx context.Context, a *activation, rep *report) {
	switch {
	case a.Project == nil && a.Rulebook == "":
		rep.say("Its project was deleted, and its rulebook with it.")
	case a.Project == nil:
	case a.Rulebook == "":
		rep.say("Its rulebook is no longer in its project.")
		found, err := get[project](ctx, rd, fmt.Sprintf("projects/%d/", a.Project.ID), nil)
		if !rep.known(err, "The project") {
			return
		}
		rep.Project = &found
		if found.ImportError != "" { // an import that found no rulebook is "completed", with an error
			rep.say("The project's last import had an error.")
		}
	case a.Revision != "" && a.Project.Revision != "" && a.Revision != a.Project.Revision:
		rep.say("Its project has since been synced to another revision, so it may have older rules than the rulebook.")
	}
}
