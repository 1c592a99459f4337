package guard

import (
	"errors"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

var (
	errWritesOff = errors.New("this call changes things, and writes are off. Only the user can turn write access on")
	errPaused    = errors.New("the user has paused aap-mcp for this client. Only they can resume it")
	errNoWindow  = errors.New(`"$ask" needs the window of the aap-mcp tray app, and this server has none. ` +
		"Have the user set the secret in the service's own web interface")
)

// situation is all that decides whether a step is sent, asked about or refused.
type situation struct {
	risk         approval.Risk
	needsSecrets bool   // a person must type one
	unaskedRule  string // as tool.Step.Unasked

	writes     bool          // the instance's write switch
	askFrom    approval.Risk // by its confirm setting
	production bool

	paused  bool // this caller, or everyone
	granted bool // a grant covers this very step
	window  bool
}

// route is the way that a step goes on.
type route int

// The zero route refuses, so that a forgotten one sends nothing.
const (
	refuse route = iota
	send
	askWindow
	askClient
)

type verdict struct {
	route     route
	refusal   error  // with refuse
	allowedBy string // with send, the grant or rule that spared a question
	canGrant  bool   // with askWindow, the person may allow repeats too
}

// decide is the whole policy of the guard. The first case that applies wins.
func decide(s situation) verdict {
	grantable := s.risk == approval.Write && !s.needsSecrets && !s.production && s.window
	switch {
	case s.paused:
		return verdict{route: refuse, refusal: errPaused}
	case s.risk != approval.Read && !s.writes:
		return verdict{route: refuse, refusal: errWritesOff}
	case s.needsSecrets && !s.window:
		return verdict{route: refuse, refusal: errNoWindow}
	case s.needsSecrets:
		return verdict{route: askWindow}
	case s.risk == approval.Read:
		return verdict{route: send}
	case s.risk == approval.Write && s.risk < lowestAsked(s.askFrom, s.production):
		return verdict{route: send}
	case s.unaskedRule != "" && !s.production:
		return verdict{route: send, allowedBy: s.unaskedRule}
	case s.granted && grantable:
		return verdict{route: send, allowedBy: byGrant}
	case s.window:
		return verdict{route: askWindow, canGrant: grantable}
	}
	return verdict{route: askClient}
}

// lowestAsked is the lowest risk that asks. The production mark overrules the confirm setting.
func lowestAsked(byConfirm approval.Risk, production bool) approval.Risk {
	if production {
		return approval.Write
	}
	return byConfirm
}
