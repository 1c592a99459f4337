package guard

import (
	"errors"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	confirmWrites      = approval.Write
	confirmDestructive = approval.Destructive
)

var risks = []approval.Risk{approval.Read, approval.Write, approval.Destructive}

func TestRiskAndSettingsDecide(t *testing.T) {
	const ask = askWindow
	for name, row := range map[string]struct {
		situation
		want [3]route // for a read, a write and a destructive call
	}{
		"writes off":          {situation{askFrom: confirmDestructive}, [3]route{send, refuse, refuse}},
		"confirm writes":      {situation{writes: true, askFrom: confirmWrites}, [3]route{send, ask, ask}},
		"confirm destructive": {situation{writes: true, askFrom: confirmDestructive}, [3]route{send, send, ask}},
		"confirm not set":     {situation{writes: true}, [3]route{send, ask, ask}},
		"production": {
			situation{writes: true, askFrom: confirmDestructive, production: true}, [3]route{send, ask, ask},
		},
		"production, writes off": {situation{production: true}, [3]route{send, refuse, refuse}},
		"paused": {
			situation{writes: true, askFrom: confirmDestructive, paused: true}, [3]route{refuse, refuse, refuse},
		},
		"a user's rule": {situation{writes: true, unaskedRule: "rule"}, [3]route{send, send, send}},
		"a user's rule in production": {
			situation{writes: true, unaskedRule: "rule", production: true}, [3]route{send, ask, ask},
		},
	} {
		for i, risk := range risks {
			s := row.situation
			s.risk = risk
			s.window = true
			want := row.want[i]
			if got := decide(s).route; got != want {
				t.Errorf("%s, %s: route %d, want %d", name, risk, got, want)
			}
			s.window = false
			if want == askWindow {
				want = askClient
			}
			if got := decide(s).route; got != want {
				t.Errorf("%s, %s, no window: route %d, want %d", name, risk, got, want)
			}
		}
	}
}

func TestGrantsSecretsAndRefusalsDecide(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*situation)
		want   verdict
	}{
		"a plain write":   {func(*situation) {}, verdict{route: askWindow, canGrant: true}},
		"granted":         {func(s *situation) { s.granted = true }, verdict{route: send, allowedBy: "grant"}},
		"a user's rule":   {func(s *situation) { s.unaskedRule = "rule" }, verdict{route: send, allowedBy: "rule"}},
		"production":      {func(s *situation) { s.production = true }, verdict{route: askWindow}},
		"destructive":     {func(s *situation) { s.risk = approval.Destructive }, verdict{route: askWindow}},
		"an unknown risk": {func(s *situation) { s.risk = 0 }, verdict{route: askWindow}},
		"a secret":        {func(s *situation) { s.needsSecrets = true }, verdict{route: askWindow}},
		"paused":          {func(s *situation) { s.paused = true }, verdict{refusal: errPaused}},
		"writes off":      {func(s *situation) { s.writes = false }, verdict{refusal: errWritesOff}},
		"a secret and no window": {
			func(s *situation) {
				s.needsSecrets = true
				s.window = false
			},
			verdict{refusal: errNoWindow},
		},
	} {
		s := situation{risk: approval.Write, writes: true, askFrom: confirmWrites, window: true}
		c.change(&s)
		if got := decide(s); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// everySituation has each combination of the switches, for each risk and confirm setting.
func everySituation() (all []situation) {
	for bits := range 1 << 8 {
		on := func(bit int) bool { return bits>>bit&1 == 1 }
		s := situation{
			needsSecrets: on(0), writes: on(1), production: on(2), paused: on(3), granted: on(4), window: on(5),
			askFrom: confirmWrites,
		}
		if on(6) {
			s.askFrom = confirmDestructive
		}
		if on(7) {
			s.unaskedRule = "rule"
		}
		for _, risk := range risks {
			s.risk = risk
			all = append(all, s)
		}
	}
	return all
}

func TestNoCombinationGetsRoundARule(t *testing.T) {
	for _, s := range everySituation() {
		v := decide(s)
		write := s.risk != approval.Read
		usesGrants := v.canGrant || v.allowedBy == byGrant
		for rule, broken := range map[string]bool{
			"a pause refuses":                    s.paused && !errors.Is(v.refusal, errPaused),
			"writes need their switch":           write && !s.writes && v.route != refuse,
			"production asks for every write":    write && s.production && v.route == send,
			"production has no grants":           s.production && usesGrants,
			"destructive calls have no grants":   s.risk == approval.Destructive && usesGrants,
			"a secret is typed anew in a window": s.needsSecrets && (v.route == send || v.route == askClient || usesGrants),
			"a window is the only place to ask":  s.window && v.route == askClient,
			"no window, no question there":       !s.window && v.route == askWindow,
			"a refusal has its reason":           (v.route == refuse) != (v.refusal != nil),
			"only a user's rule spares a destructive call": s.risk == approval.Destructive &&
				v.route == send && s.unaskedRule == "",
		} {
			if broken {
				t.Errorf("%s, but %+v gives %+v", rule, s, v)
			}
		}
	}
}
