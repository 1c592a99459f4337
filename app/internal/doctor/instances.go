package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// worthChecking lists the instances that are on. Someone who uses only the others has no default one to check.
func worthChecking(settings config.Settings) []config.Instance {
	on := slices.DeleteFunc(settings.AllInstances(), func(i config.Instance) bool { return !i.Enabled })
	if len(on) > 1 && !on[0].InUse() {
		return on[1:]
	}
	return on
}

// narrowed leaves out the added instances but one, and the default one unless it
// is that one. Then the check of one does not wait for the others.
func narrowed(settings config.Settings, only config.Instance) config.Settings {
	settings.Instances = nil
	if only.Added() {
		settings.Instances = []config.InstanceSettings{only.InstanceSettings}
	}
	if only.ID != config.DefaultInstance {
		settings.BaseURL = ""
	}
	return settings
}

// services checks some instances of settings, and the tools and skills that the app would serve.
func (r *report) services(ctx context.Context, store tokens.Store, settings config.Settings, all []config.Instance) {
	credentials := server.Credentials{}
	for _, instance := range all {
		if instance.InUse() && !instance.Kind.Local {
			credentials[instance.ID] = server.Credential{Token: r.storedToken(ctx, instance)}
		}
	}
	status := server.InspectAll(ctx, settings, credentials)
	for _, instance := range all {
		token := credentials[instance.ID].Token
		at := slices.IndexFunc(status.Instances, func(row server.InstanceStatus) bool { return row.ID == instance.ID })
		found := status.Instances[at]
		r.connection(instance, found.Connection)
		if found.Connection.State == server.Connected && token != "" {
			r.workingToken(instance, store.Info(ctx, settings, instance, token))
		} else if known := tokens.Describe(store.Made(token), time.Now()); known != "" {
			r.skip("Token", instance.Label+": "+known)
		}
		r.specs(instance, found.Services, len(settings.Instances) > 0)
	}
	for _, warning := range status.Warnings {
		r.warn("Tools", warning, "")
	}
	r.skills(status)
}

func (r *report) storedToken(ctx context.Context, instance config.Instance) string {
	place := instance.URL
	if instance.Added() {
		place += " (" + instance.Label + ")"
	}
	token, err := keychain.Get(ctx, keychain.EntryOf(instance))
	if err != nil {
		r.fail("Keychain", fmt.Sprintf("%s: %v", place, err), KeychainRemedy(instance, err))
	} else {
		r.ok("Keychain", "holds a token for "+place)
	}
	return token
}

func (r *report) connection(instance config.Instance, c server.Connection) {
	topic := instance.Label
	switch {
	case !instance.Enabled:
		r.skip(topic, "is switched off")
	case instance.Kind.Local:
		r.ok(topic, "is switched on")
	case instance.URL == "":
		r.fail(topic, "no address is set", Remedy(instance, server.NotSetUp))
	case c.State == server.NoToken:
		r.skip(topic, instance.URL+" was not checked, for want of a token")
	case c.State == server.Untrusted:
		r.fail("TLS", Describe(c), Remedy(instance, c.State))
	case c.State == server.Connected:
		r.tls(instance)
		r.ok(topic, Describe(c))
	default:
		r.fail(topic, Describe(c), Remedy(instance, c.State))
	}
}

func (r *report) workingToken(instance config.Instance, info server.TokenInfo) {
	if known := tokens.Describe(info, time.Now()); known != "" {
		r.ok("Token", instance.Label+": "+known)
	} else if server.CanSignIn(instance.Kind) {
		r.skip("Token", instance.Label+": the server does not say which scope and end this token has")
	}
	for _, concern := range Concerns(instance, info) {
		r.warn("Token", instance.Label+": "+concern.Finding, concern.Fix)
	}
}

func (r *report) tls(instance config.Instance) {
	u, err := url.Parse(instance.URL)
	exposure := Exposure(instance, "token")
	switch {
	case err != nil:
	case u.Scheme == "https" && exposure != "":
		r.warn("TLS", exposure, "Set ca_file, and turn ignore-certificate-errors off.")
	case u.Scheme == "https":
		r.ok("TLS", "the certificate of "+u.Host+" is trusted")
	case exposure != "":
		r.warn("TLS", exposure, "Use an https:// address.")
	default:
		r.skip("TLS", u.Host+" is on this machine, and uses none")
	}
}

func (r *report) specs(instance config.Instance, services []server.ServiceStatus, named bool) {
	for _, s := range services {
		name := s.Name
		if named {
			name += " of " + instance.Label
		}
		switch {
		case !s.Enabled:
			r.skip("Specs", name+" is switched off")
		case s.Absent && named:
			r.skip("Specs", instance.Label+" has no "+s.Name)
		case s.Absent:
			r.skip("Specs", "the instance has no "+s.Name)
		case s.Error != "":
			const fix = "Check this service's url or local_path in the settings, or switch it off."
			r.fail("Specs", name+": "+s.Error, fix)
		case s.Source == "":
			r.skip("Specs", name+" is not loaded")
		default:
			r.ok("Specs", fmt.Sprintf("%s: %d tools from %s", name, s.Tools, s.Source))
		}
	}
}
