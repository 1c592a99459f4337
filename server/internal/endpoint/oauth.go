package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// DiscoverIssuer checks that AAP at base is an OAuth authorization server, and returns its name.
func DiscoverIssuer(ctx context.Context, client *rest.Client, base string) (string, error) {
	const path = "/o/.well-known/openid-configuration"
	reply, err := client.Do(ctx, rest.Request{URL: base + path, Service: "gateway", Route: path})
	if err == nil && (reply.Status/100 == 3 || reply.Status == http.StatusNotFound) {
		// Some gateways have the route only with a final slash. No redirect is followed.
		reply, err = client.Do(ctx, rest.Request{URL: base + path + "/", Service: "gateway", Route: path})
	}
	if err != nil {
		return "", err
	}
	var document struct {
		Issuer string `json:"issuer"`
	}
	if !reply.OK() || json.Unmarshal(reply.Body, &document) != nil {
		return "", fmt.Errorf("%s answered %d, with no OpenID configuration", base+path, reply.Status)
	}
	issuer := base + "/o"
	want, _ := url.Parse(issuer) // it was just fetched from
	got, err := url.Parse(document.Issuer)
	if err != nil || !rest.SameOrigin(document.Issuer, issuer) || strings.TrimRight(got.Path, "/") != want.Path {
		return "", fmt.Errorf("the issuer is %.200q, and must be %q", document.Issuer, issuer)
	}
	return issuer, nil
}

func (o *Offer) publicURL(r *http.Request) string {
	local := fmt.Sprintf("http://localhost:%d", listener(r).Port())
	return cmp.Or(strings.TrimRight(o.Settings.OAuth.ServerURL, "/"), local)
}

func (o *Offer) scopes() []string {
	if o.Settings.AllowWrites {
		return []string{"read", "write"}
	}
	return []string{"read"}
}

// challenge tells a refused client where to get a token.
func (o *Offer) challenge(w http.ResponseWriter, r *http.Request, presented bool) {
	if o.Issuer == "" {
		return
	}
	metadata := o.publicURL(r) + metadataPath + r.URL.EscapedPath()
	value := fmt.Sprintf("resource_metadata=%q, scope=%q", metadata, strings.Join(o.scopes(), " "))
	if presented {
		value = `error="invalid_token", ` + value
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+value)
}

func (e *Endpoint) serveMetadata(w http.ResponseWriter, r *http.Request) {
	offer := e.Offer()
	suffix := cmp.Or(strings.TrimPrefix(r.URL.Path, metadataPath), "/")
	route, _ := mcpRoute(suffix)
	if offer.Issuer == "" || suffix != "/" && (catalog.View{Catalog: offer.Catalog, Route: route}).Check() != nil {
		refuse(w, http.StatusNotFound, "Not found: OAuth is off, or that is no MCP endpoint")
		return
	}
	if r.Method != http.MethodGet {
		w.Header().Set("Allow", "GET, OPTIONS")
		refuse(w, http.StatusMethodNotAllowed, "Method not allowed")
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	writeJSON(w, http.StatusOK, struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported"`
		Methods  []string `json:"bearer_methods_supported"`
		Name     string   `json:"resource_name"`
	}{offer.publicURL(r) + suffix, []string{offer.Issuer}, offer.scopes(), []string{"header"}, "Ansible MCP Server"})
}
