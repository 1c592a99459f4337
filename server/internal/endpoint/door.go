package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

type listenerKey struct{}

// Serve serves l until it closes or ctx ends.
func (e *Endpoint) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler:           e,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		BaseContext:       func(net.Listener) context.Context { return context.WithValue(ctx, listenerKey{}, l.Addr()) },
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return server.Serve(l)
}

// listener is the address that a request's server listens on.
func listener(r *http.Request) netip.AddrPort {
	if addr, ok := r.Context().Value(listenerKey{}).(*net.TCPAddr); ok {
		return addr.AddrPort()
	}
	return netip.AddrPort{}
}

func onLoopback(r *http.Request) bool { return listener(r).Addr().Unmap().IsLoopback() }

// fromHere reports that a request can only have come from this computer: to a
// loopback listener, with no sign of a proxy in front of it.
func fromHere(r *http.Request, settings *config.Settings) bool {
	for name := range r.Header {
		if name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	public := settings.OAuth.ServerURL
	return onLoopback(r) && isLocal(hostOf("//"+r.Host)) && (public == "" || isLocal(hostOf(public)))
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// ServeHTTP checks Host and Origin, for every route, before anything else.
func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, out := time.Now(), &statusWriter{ResponseWriter: w}
	defer func() {
		e.Metrics.Request(r.Method, cmp.Or(r.Pattern, "other"), cmp.Or(out.status, http.StatusOK), time.Since(start))
	}()

	settings := &e.Offer().Settings
	if !knownHost(r, settings) {
		const foreign = "Forbidden: the Host %.100q is not this server's. " +
			"If it is, name it in MCP_SERVER_URL or ALLOWED_ORIGINS"
		refuse(out, http.StatusForbidden, fmt.Sprintf(foreign, r.Host))
		return
	}
	if origins := r.Header.Values("Origin"); len(origins) > 0 {
		if len(origins) > 1 || !knownOrigin(origins[0], settings) {
			const foreign = "Forbidden: the Origin %.100q is not allowed. To allow it, add it to ALLOWED_ORIGINS"
			refuse(out, http.StatusForbidden, fmt.Sprintf(foreign, origins[0]))
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", origins[0])
		w.Header().Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
		w.Header().Set("Vary", "Origin")
	}
	if r.Method == http.MethodOptions {
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, X-Authorization, Content-Type, Last-Event-Id, "+
			"Mcp-Session-Id, Mcp-Protocol-Version, Mcp-Method, Mcp-Name")
		out.WriteHeader(http.StatusNoContent)
		return
	}
	e.mux.ServeHTTP(out, r)
}

func isLocal(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.Unmap().IsLoopback()
}

// knownHost stops DNS rebinding, which needs a name that the attacker owns.
func knownHost(r *http.Request, settings *config.Settings) bool {
	host := hostOf("//" + r.Host)
	named := func(address string) bool { return host != "" && hostOf(address) == host }
	if isLocal(host) || named(settings.OAuth.ServerURL) || slices.ContainsFunc(settings.AllowedOrigins, named) {
		return true
	}
	if onLoopback(r) {
		return false
	}
	_, err := netip.ParseAddr(host)
	machine, _ := os.Hostname()
	return err == nil || host != "" && strings.EqualFold(host, machine)
}

func knownOrigin(origin string, settings *config.Settings) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Host == "" {
		return false
	}
	if isLocal(hostOf(origin)) && (u.Scheme == "http" || u.Scheme == "https") {
		return true
	}
	known := append([]string{settings.BaseURL, settings.OAuth.ServerURL}, settings.AllowedOrigins...)
	return slices.ContainsFunc(known, func(address string) bool { return rest.SameOrigin(address, origin) })
}

func bearerOf(r *http.Request) (token string, wellFormed bool) {
	header := cmp.Or(r.Header.Get("Authorization"), r.Header.Get("X-Authorization"))
	scheme, token, _ := strings.Cut(header, " ")
	token = strings.TrimSpace(token)
	return token, header == "" || strings.EqualFold(scheme, "bearer") && token != ""
}

// refuse answers in JSON-RPC, so that a client can show the reason.
func refuse(w http.ResponseWriter, status int, message string) {
	refuseRequest(w, status, nil, codeRefused, message)
}

func refuseRequest(w http.ResponseWriter, status int, id json.RawMessage, code int, message string) {
	type rpcError struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	writeJSON(w, status, struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   rpcError        `json:"error"`
	}{"2.0", id, rpcError{code, message}})
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	data, _ := json.Marshal(v) // plain structs always encode
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = cmp.Or(w.status, status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
