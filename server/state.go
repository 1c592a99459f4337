package server

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// state is everything that a request may look at. It is replaced, never changed.
type state struct {
	settings config.Settings
	tokens   Tokens
	masks    *scrub.Rules // from mask_names and show_names

	tokenErrors   TokenErrors
	tokensAwaited chan struct{} // closed once no token is pending; nil if none is

	instance *api.Instance
	caFile   string // the contents that instance trusts
	loads

	optional optional

	aap, woodpecker Connection
	limited         bool // the stored token's user is no superuser
	issuer          string

	listing []catalog.Definition // at /mcp
	offer   *endpoint.Offer
}

// Apply makes new settings and tokens take effect at once. A CA file that cannot
// be used is an error, but the rest still applies, so that no switch stays on.
func (s *Server) Apply(settings config.Settings, tokens Tokens) error {
	return s.ApplyPartial(settings, tokens, TokenErrors{})
}

// ApplyPartial is Apply for a caller that could not read every token, or not yet.
func (s *Server) ApplyPartial(settings config.Settings, tokens Tokens, missing TokenErrors) (err error) {
	if s.options.Demo {
		settings.BaseURL, tokens = s.demoURL, Tokens{AAP: DemoToken}
	}
	s.skills.Configure(settings.Skills, s.options.Approver != nil)
	s.update(func(st *state) {
		st.awaitTokens(missing)
		err = s.adopt(st, settings, tokens)
	})
	return err
}

// adopt puts settings and tokens into st, and starts what they make necessary.
func (s *Server) adopt(st *state, settings config.Settings, tokens Tokens) error {
	old := *st
	certificates, _ := rest.ReadCAFile(settings.CAFile) // only to notice an edit; newClient reports trouble
	st.settings, st.tokens, st.caFile = settings, tokens, string(certificates)
	st.masks = scrub.NewRules(settings.MaskNames, settings.ShowNames)
	client, err := newClient(settings, s.observe)
	if err != nil {
		settings.CAFile = ""
		client, _ = newClient(settings, s.observe) // only a CA file can fail
	}

	moved := old.instance == nil || settings.BaseURL != old.settings.BaseURL || !sameClient(st, &old)
	if moved {
		// The old tools talk to the old address, and must never see the new token.
		st.instance, st.loads = api.New(settings.BaseURL, client), loads{id: old.id, awaited: old.awaited}
	}
	// A description may need the token, and most clients list the tools only once.
	tokenMayAddTools := old.tokens.AAP == "" && tokens.AAP != "" && (old.awaited != nil || old.incomplete())
	if moved || tokenMayAddTools || !sameLoad(settings, old.settings) {
		s.awaitLoad(st)
	}
	if !sameOptional(st, &old) {
		st.optional = newOptional(st, s.options.Approver != nil)
		st.aap = first(st.aap, moved || tokens.AAP != old.tokens.AAP, settings.BaseURL)
		st.woodpecker = first(st.woodpecker, st.woodpeckerURL() != old.woodpeckerURL() || tokens.Woodpecker != old.tokens.Woodpecker, st.woodpeckerURL())
		s.recheck.raise()
	}
	return err
}

// first is a connection's state until it has been checked.
func first(c Connection, changed bool, url string) Connection {
	switch {
	case url == "":
		return Connection{State: NotSetUp}
	case changed:
		return Connection{State: Connecting, URL: url}
	}
	return c
}

func sameLoad(a, b config.Settings) bool {
	return a.PageSize == b.PageSize && slices.Equal(a.Services, b.Services)
}

func sameClient(a, b *state) bool {
	return a.caFile == b.caFile && a.settings.IgnoreCertificateErrors == b.settings.IgnoreCertificateErrors &&
		a.settings.RequestTimeout == b.settings.RequestTimeout && a.settings.Proxy == b.settings.Proxy
}

func newClient(s config.Settings, observe func(rest.Request, int, time.Duration)) (*rest.Client, error) {
	return rest.New(rest.Options{
		CAFile: s.CAFile, Proxy: s.Proxy, Insecure: s.IgnoreCertificateErrors, Timeout: s.RequestTimeout, Observe: observe,
	})
}

// settled returns the state once any update under way is done. A worker that an
// update wakes must not see the state from before it.
func (s *Server) settled() *state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current.Load()
}

// update replaces the state, and brings approvals, clients and the window in line with it.
func (s *Server) update(change func(*state)) {
	s.mu.Lock()
	old := s.current.Load()
	next := *old
	change(&next)
	s.arrange(&next)
	s.current.Store(&next)
	s.mu.Unlock()

	if old.awaited != nil && next.awaited == nil {
		close(old.awaited)
	}
	if old.tokensAwaited != nil && next.tokensAwaited == nil {
		close(old.tokensAwaited)
	}
	s.guard.Review()
	s.metrics.ActiveTools.Set(float64(len(next.listing)))
	if next.limited != old.limited || !reflect.DeepEqual(next.listing, old.listing) {
		s.endpoint.ToolsChanged()
	}
	for _, warning := range next.offer.Catalog.Warnings {
		if old.offer == nil || !slices.Contains(old.offer.Catalog.Warnings, warning) {
			s.options.Logger.Warn("settings: " + warning)
		}
	}
	s.options.OnChange()
}

// arrange derives the catalogue and the offer from the rest of st.
func (s *Server) arrange(st *state) {
	settings, window := st.settings, s.options.Approver != nil
	askFrom := approval.Write
	if settings.Confirm == config.ConfirmDestructive || settings.Confirm == "" && !window {
		askFrom = approval.Destructive
	}
	in := catalog.Input{Written: settings.Toolsets, Modes: settings.ToolsetModes, Unloaded: slices.Clone(st.optional.off)}
	if !window {
		in.TokenFrom = askFrom
	}

	var tools []*tool.Tool
	for _, service := range settings.Services {
		if own := toolsOf(st.tools, service.Name); service.Enabled && len(own) > 0 {
			tools = append(tools, own...)
		} else {
			in.Unloaded = append(in.Unloaded, service.Name)
		}
	}
	tools = explainMissingToken(tools, "AAP", st.tokenErrors.AAP)
	in.Groups = []catalog.Group{{Tools: tools, Sets: aap.Sets(), Writes: settings.AllowWrites, Rest: "everything", Yields: true}}
	for _, group := range st.optional.groups {
		if slices.ContainsFunc(group.Tools, func(t *tool.Tool) bool { return t.Service == woodpecker.Name }) {
			group.Tools = explainMissingToken(group.Tools, "Woodpecker", st.tokenErrors.Woodpecker)
		}
		in.Groups = append(in.Groups, group)
	}
	if readSkill := s.skills.Tool(); readSkill != nil {
		in.Groups = append(in.Groups, catalog.Group{Tools: []*tool.Tool{readSkill}, Everywhere: true})
	}

	st.offer = &endpoint.Offer{
		Catalog: catalog.New(in), Settings: settings, AskFrom: askFrom,
		Ready: cmp.Or(st.tokensAwaited, st.awaited), Access: st.access, Issuer: st.issuer,
	}
	st.offer.Catalog.Warnings = append(st.offer.Catalog.Warnings, st.optional.warnings...)
	if st.aap.State == Unreachable || st.aap.State == Untrusted {
		st.offer.Trouble = string(st.aap.State)
	}
	st.listing = catalog.View{Catalog: st.offer.Catalog, Route: catalog.All}.List()
}

// access sends each token only to the address that it is for.
func (st *state) access(c endpoint.Caller, service string) (address, token string) {
	if slices.ContainsFunc(st.settings.Services, func(s config.Service) bool { return s.Name == service }) {
		return st.settings.BaseURL, cmp.Or(c.Bearer, sendable(st.tokens.AAP))
	}
	if service == woodpecker.Name {
		return st.settings.Woodpecker.URL, sendable(st.tokens.Woodpecker)
	}
	return "", ""
}
