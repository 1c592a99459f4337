package supervisor

import (
	"errors"
	"fmt"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
)

// Problem is a named failure and its remedy.
type Problem struct {
	Name     string // as in docs/troubleshooting.md
	Advice   string
	Detail   string // the cause, in the words of a server or the system
	Fix      Fix
	Instance string // the ID of the instance that it is about, if any
	Warning  bool   // all still works
}

// Fix is what the button beside a Problem does.
type Fix int

// The values of Fix.
const (
	Retry Fix = iota
	EnterToken
	Unlock
	ChooseCA
	ChangePort
	EditSettings
	ReviewEdit
	ReadCrash
)

// problems lists what is wrong, and then the warnings. It expects s.mu to be held.
func (s *Supervisor) problems(snap Snapshot) []Problem {
	list := s.appProblems(snap)
	var warnings []Problem
	for _, view := range snap.Instances {
		if s.process.server == nil || snap.Demo || !view.chosen() || view.Kind.Local {
			continue
		}
		list = append(list, instanceProblems(view, s.credentialOf(view.Instance))...)
		if view.Token.EndsSoon(time.Now()) && view.Connection.State != server.Rejected {
			warnings = append(warnings, Problem{
				Name: view.Label + " token ends soon", Advice: "Make a new one and enter it.",
				Detail: tokens.Describe(view.Token, time.Now()), Fix: EnterToken, Instance: view.ID, Warning: true,
			})
		}
	}
	if s.crash != "" {
		list = append(list, Problem{
			Name: "Crashed last time", Advice: "The report is in the log folder.", Detail: s.crash, Fix: ReadCrash,
		})
	}
	return append(list, warnings...)
}

// appProblems lists those that concern no one instance.
func (s *Supervisor) appProblems(snap Snapshot) []Problem {
	var list []Problem
	add := func(name string, cause error, fix Fix, advice string) {
		if cause != nil {
			list = append(list, Problem{Name: name, Advice: advice, Detail: cause.Error(), Fix: fix})
		}
	}
	untilFixed := "The last good settings stay in force until it is fixed."
	if s.process.server == nil {
		untilFixed = "Nothing is served until it is fixed."
	}
	add("Settings file is broken", s.file.err, EditSettings, untilFixed)
	if len(snap.Held.Changes) > 0 {
		list = append(list, Problem{
			Name: "An edit waits for your yes", Fix: ReviewEdit,
			Advice: "The settings file was changed to allow more, or to name another instance, server or proxy. " +
				"That part is not in force.",
		})
	}
	add("Settings cannot be used", s.process.serverErr, EditSettings,
		"Correct the setting named below. The server tries again by itself.")
	port := s.process.port
	add("Port in use", s.process.listenErr, ChangePort,
		fmt.Sprintf("No client can connect. Stop the program that has port %d, or choose another port.", port))
	if snap.AuditErr != nil {
		list = append(list, AuditProblem(snap.AuditErr))
	}
	if snap.JournalErr != nil {
		list = append(list, Problem{
			Name: "Changes are not saved", Detail: snap.JournalErr.Error(), Fix: Retry, Warning: true,
			Advice: "The journal's key is in the keychain. Until that works, a change can be undone only until you quit.",
		})
	}
	add("Clients cannot find the app", s.process.publishErr, Retry,
		"Check the settings folder's permissions and free space. The app tries again by itself.")
	return list
}

// AuditProblem names the reason why the audit log cannot be written.
func AuditProblem(cause error) Problem {
	const meanwhile = " Until then clients can read, but a change that cannot be recorded is refused."
	name := "Audit log cannot be written"
	advice := "Check the log folder's permissions."
	switch {
	case errors.Is(cause, activity.ErrFull):
		name = "Disk full"
		advice = "Free some space."
	case errors.Is(cause, activity.ErrLocked):
		name = "Audit log locked"
		advice = "End or resume the program that holds it, such as a suspended aap-mcp."
	}
	return Problem{Name: name, Advice: advice + meanwhile, Detail: cause.Error(), Fix: Retry}
}

func instanceProblems(view InstanceView, stored credential) []Problem {
	var list []Problem
	add := func(name, detail string, fix Fix, advice string) {
		list = append(list, Problem{Name: name, Advice: advice, Detail: detail, Fix: fix, Instance: view.ID})
	}
	label := view.Label
	whose := "" // for the names that do not hold the label anyway
	if label != view.Kind.Title {
		whose = " for " + label
	}
	unsaved := ""
	if stored.unsaved {
		unsaved = "The token works, but is kept only until you quit. "
	}
	c := view.Connection
	switch {
	case view.URL == "":
		add("No "+label+" token", "", EnterToken, "Enter its address and a token.")
	case errors.Is(stored.err, keychain.ErrNone):
		add("No "+label+" token", "", EnterToken, "The keychain has none for this instance at this address.")
	case errors.Is(stored.err, keychain.ErrLocked):
		add("Keychain locked"+whose, "", Unlock, unsaved+"The "+label+" token belongs there.")
	case stored.err != nil:
		add("Keychain missing"+whose, stored.err.Error(), Unlock,
			unsaved+keychain.Remedy+" A token is never written to a file.")
	}
	switch c.State {
	case server.Rejected:
		add(label+" token rejected", c.Detail, EnterToken,
			"It may have expired or been revoked. Make a new one and enter it.")
	case server.Tokenless:
		add(label+" takes no tokens", c.Detail, EnterToken, "No other token would help.")
	case server.Untrusted:
		add("Certificate not trusted"+whose, c.Detail, ChooseCA,
			"Choose the certificate of the authority that signed "+label+"'s.")
	case server.Unreachable:
		add(label+" unreachable", c.Detail, Retry,
			"Unless the error names another cause, check the address, the network and any VPN. "+
				"If you reach it through a proxy, name that on the Instances page. It reconnects by itself.")
	}
	return list
}
