package supervisor

import (
	"errors"
	"fmt"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/activity"
)

// Problem is a named failure and its remedy.
type Problem struct {
	Name    string // as in docs/troubleshooting.md
	Advice  string
	Detail  string // the cause, in the words of a server or the system
	Fix     Fix
	Service Service // whose address or token Fix is about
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

// problems lists what is wrong. The caller holds s.mu.
func (s *Supervisor) problems(snap Snapshot) []Problem {
	var list []Problem
	add := func(name, advice string, cause error, fix Fix) {
		if cause != nil {
			list = append(list, Problem{Name: name, Advice: advice, Detail: cause.Error(), Fix: fix})
		}
	}
	untilFixed := "The last good settings stay in force until it is fixed."
	if s.server == nil {
		untilFixed = "Nothing is served until it is fixed."
	}
	add("Settings file is broken", untilFixed, s.file.err, EditSettings)
	if len(snap.Held.Changes) > 0 {
		list = append(list, Problem{Name: "An edit waits for your yes", Fix: ReviewEdit,
			Advice: "The settings file was changed to allow more, or to name another server or proxy. That part is not in force."})
	}
	add("Settings cannot be used", "Correct the setting named below. The server tries again by itself.", s.serverErr, EditSettings)
	add("Port in use", fmt.Sprintf("No client can connect. Stop the program that has port %d, or choose another port.", s.port),
		s.listenErr, ChangePort)
	if snap.AuditErr != nil {
		list = append(list, AuditProblem(snap.AuditErr))
	}
	add("Clients cannot find the app", "Check the settings folder's permissions and free space. The app tries again by itself.", s.untoldErr, Retry)
	if s.server != nil && snap.Settings.BaseURL != "" && !snap.Demo {
		list = append(list, connectionProblems(AAP, snap.AAP, s.tokens[snap.Settings.BaseURL])...)
	}
	if woodpecker := snap.Settings.Woodpecker; s.server != nil && woodpecker.Enabled && !snap.Demo {
		if woodpecker.URL == "" {
			list = append(list, Problem{Name: "No Woodpecker token", Advice: "Enter its address and a token.", Fix: EnterToken, Service: Woodpecker})
		} else {
			list = append(list, connectionProblems(Woodpecker, snap.Woodpecker, s.tokens[woodpecker.URL])...)
		}
	}
	if s.crash != "" {
		list = append(list, Problem{Name: "Crashed last time", Advice: "The report is in the log folder.", Detail: s.crash, Fix: ReadCrash})
	}
	return list
}

// AuditProblem names the reason why the audit log cannot be written.
func AuditProblem(cause error) Problem {
	const meanwhile = " Until then clients can read, but a change that cannot be recorded is refused."
	name, advice := "Audit log cannot be written", "Check the log folder's permissions."
	switch {
	case errors.Is(cause, activity.ErrFull):
		name, advice = "Disk full", "Free some space."
	case errors.Is(cause, activity.ErrLocked):
		name, advice = "Audit log locked", "End or resume the program that holds it, such as a suspended aap-mcp."
	}
	return Problem{Name: name, Advice: advice + meanwhile, Detail: cause.Error(), Fix: Retry}
}

func connectionProblems(service Service, c server.Connection, token credential) []Problem {
	var list []Problem
	add := func(name, advice, detail string, fix Fix) {
		list = append(list, Problem{Name: name, Advice: advice, Detail: detail, Fix: fix, Service: service})
	}
	unsaved := ""
	if token.unsaved {
		unsaved = "The token works, but is kept only until you quit. "
	}
	switch {
	case errors.Is(token.err, keychain.ErrNone):
		add("No "+string(service)+" token", "The keychain has none for this address.", "", EnterToken)
	case errors.Is(token.err, keychain.ErrLocked):
		add("Keychain locked", unsaved+"The "+string(service)+" token belongs there.", "", Unlock)
	case token.err != nil:
		add("Keychain missing", unsaved+keychain.Remedy+" A token is never written to a file.", token.err.Error(), Unlock)
	}
	switch c.State {
	case server.Rejected:
		add(string(service)+" token rejected", "It may have expired or been revoked. Make a new one and enter it.", c.Detail, EnterToken)
	case server.Untrusted:
		add("Certificate not trusted", "Choose the certificate of the authority that signed "+string(service)+"'s.", c.Detail, ChooseCA)
	case server.Unreachable:
		const advice = "Check the address, the network and any VPN. " +
			"If you reach it through a proxy, name that on the Services page. It reconnects by itself."
		add(string(service)+" unreachable", advice, c.Detail, Retry)
	}
	return list
}
