package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// chooseProxy returns the proxy for each address, or nil for a direct request.
// A named proxy takes the place of HTTPS_PROXY and HTTP_PROXY. Loopback and the
// hosts in NO_PROXY are always reached directly.
func chooseProxy(named string) func(*url.URL) (*url.URL, error) {
	rules := httpproxy.FromEnvironment()
	if named == "" {
		return rules.ProxyFunc()
	}
	if u, err := url.Parse(named); err != nil || u.Host == "" {
		// httpproxy would go round it. The error of url.Parse would repeat its password.
		return func(*url.URL) (*url.URL, error) { return nil, errors.New("the proxy setting is not an address") }
	}
	rules.HTTPProxy, rules.HTTPSProxy = named, named
	return rules.ProxyFunc()
}

var errProxyLogin = errors.New("it wants a user name and password, and got none or wrong ones")

// checkTunnel words a proxy's refusal to connect, without the proxy's own text.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return errProxyLogin
	default:
		return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	}
}

// proxyHost names the proxy that r goes through, or is empty.
func (c *Client) proxyHost(r Request) string {
	target, err := url.Parse(r.URL)
	if err != nil {
		return ""
	}
	proxy, _ := c.proxy(target)
	if proxy == nil {
		return ""
	}
	return proxy.Host
}
