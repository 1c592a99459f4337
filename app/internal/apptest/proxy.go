package apptest

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"
)

// ProxyPassword is the password of a Proxy's one user, who is named me.
const ProxyPassword = "proxy-secret-9876"

// Proxy is a forward proxy that takes every host name to mean one AAP.
type Proxy struct {
	*httptest.Server
	Requests atomic.Int32 // refused ones too
}

// StartProxy returns a Proxy that leads to aap.
func StartProxy(t *testing.T, aap *AAP) *Proxy {
	target := aap.Listener.Addr().String()
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = target }}
	credentials := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+ProxyPassword))
	p := &Proxy{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.Requests.Add(1)
		switch {
		case r.Header.Get("Proxy-Authorization") != credentials:
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnel(w, target)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

// Address returns the proxy's address as the setting takes it, with a password in it.
func (p *Proxy) Address(password string) string {
	return strings.Replace(p.URL, "//", "//me:"+password+"@", 1)
}

func tunnel(w http.ResponseWriter, target string) {
	server, err := net.Dial("tcp", target)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}
