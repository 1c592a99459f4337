package woodpecker

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	allowVariable = "WOODPECKER_ALLOW_TOOLS"
	denyVariable  = "WOODPECKER_DENY_TOOLS"
)

// Setup is the service on its own, as the variables of woodpecker-ci-mcp describe it.
type Setup struct {
	URL, Token                      string
	ReadOnly, Insecure, Elicitation bool
	Warnings                        []string

	allow, deny string
}

// ReadSetup reads the variables. Its errors never repeat a value, which may be a misplaced token.
func ReadSetup(env map[string]string) (*Setup, error) {
	s := &Setup{
		Token:    strings.TrimSpace(env["WOODPECKER_TOKEN"]),
		Insecure: env["WOODPECKER_INSECURE_TLS"] == "true",
		allow:    env[allowVariable],
		deny:     env[denyVariable],
	}
	switch normal(env["WOODPECKER_READ_ONLY"]) {
	case "true", "1", "yes":
		s.ReadOnly = true
	case "", "false", "0", "no", "off":
	default: // whoever set it probably wanted no writes
		return nil, errors.New("WOODPECKER_READ_ONLY must be true, 1 or yes, or else false, 0 or no, without quotes")
	}
	switch normal(env["ELICITATION"]) {
	case "", "true":
		s.Elicitation = true
	case "false":
		s.warn("ELICITATION is false: no person is asked, and a second call with a confirm_token is enough")
	default:
		return nil, errors.New("ELICITATION must be true or false, without quotes")
	}
	if s.Insecure {
		s.warn("WOODPECKER_INSECURE_TLS is true: the server's certificate is not checked")
	}
	if s.Token == "" {
		s.warn("WOODPECKER_TOKEN is not set: only get_server_info can work")
	}
	return s, s.readURL(strings.TrimSpace(env["WOODPECKER_URL"]))
}

func (s *Setup) readURL(raw string) error {
	if raw == "" {
		s.warn("WOODPECKER_URL is not set: tools are listed, but every call fails")
		return nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("WOODPECKER_URL must be an http or https address without quotes, such as https://ci.example.com")
	}
	if u.User != nil {
		return errors.New("WOODPECKER_URL must not hold a user name or password; put the token in WOODPECKER_TOKEN")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if u.Scheme == "http" && !ip.IsLoopback() && !strings.EqualFold(u.Hostname(), "localhost") {
		s.warn("WOODPECKER_URL uses plain http: the token travels unencrypted")
	}
	s.URL = u.Scheme + "://" + u.Host + u.EscapedPath()
	return nil
}

func (s *Setup) warn(warning string) { s.Warnings = append(s.Warnings, warning) }

func normal(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// Choose applies the allow list, then the deny list, then read-only mode.
func (s *Setup) Choose(tools []*tool.Tool) ([]*tool.Tool, error) {
	allowed, err := s.match(allowVariable, s.allow, tools)
	if err != nil {
		return nil, err
	}
	denied, err := s.match(denyVariable, s.deny, tools)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(tools), func(t *tool.Tool) bool {
		return len(allowed) > 0 && !allowed[t] || denied[t] || s.ReadOnly && t.Risk != approval.Read
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%s, %s and WOODPECKER_READ_ONLY together leave no tool; allow more or deny less",
			allowVariable, denyVariable)
	}
	return chosen, nil
}

func (s *Setup) match(variable, list string, tools []*tool.Tool) (map[*tool.Tool]bool, error) {
	matched := map[*tool.Tool]bool{}
	for entry := range strings.SplitSeq(list, ",") {
		entry = normal(entry)
		if entry == "" {
			continue
		}
		prefix, family := strings.CutSuffix(entry, "*")
		if strings.Contains(prefix, "*") {
			return nil, fmt.Errorf("%s has %s, but a * may only end an entry, as in list_*", variable, describe(entry))
		}
		preset := entry == "essential" && variable == allowVariable
		var some, reads bool
		for _, t := range tools {
			if t.Name == entry || family && strings.HasPrefix(t.Name, prefix) || preset && slices.Contains(essential, t.Name) {
				matched[t], some, reads = true, true, reads || t.Risk == approval.Read
			}
		}
		switch useless := variable == allowVariable && s.ReadOnly && !reads; {
		case !some:
			return nil, fmt.Errorf("%s has %s, which matches no tool; "+
				"give tool names, or prefixes such as list_*, with commas between", variable, describe(entry))
		case useless && !family:
			return nil, fmt.Errorf("%s has the write tool %s, but WOODPECKER_READ_ONLY is set; remove one of the two",
				variable, entry)
		case useless:
			s.warn(fmt.Sprintf("%s has %s, which matches only write tools, and WOODPECKER_READ_ONLY is set", variable, entry))
		}
	}
	return matched, nil
}

// A name has few digits and is short, unlike a token.
var looksLikeName = matching(`[a-z_*"' -]{1,40}\d{0,2}`)

func describe(entry string) string {
	if looksLikeName(entry) {
		return fmt.Sprintf("%q", entry)
	}
	return fmt.Sprintf("an entry of %d characters", len(entry))
}
