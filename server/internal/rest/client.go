// Package rest is the one outbound HTTP client: TLS, limits, retries and errors.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

// MaxReply is the default limit on a reply's body.
const MaxReply = 32 << 20

// Options set up a Client. The zero value is usable.
type Options struct {
	CAFile   string        // PEM certificates trusted beside the system's
	Proxy    string        // its address, which may hold a password; empty means HTTPS_PROXY or HTTP_PROXY
	Insecure bool          // no certificate checks
	Timeout  time.Duration // for one request, retries included; 0 means 30 s
	// Observe is told of every attempt. status is 0 when no reply came.
	Observe func(r Request, status int, took time.Duration)
}

// Client never follows a redirect, so a token goes only where it was sent.
type Client struct {
	reads, writes http.RoundTripper
	proxy         func(*url.URL) (*url.URL, error)
	options       Options
}

// Request is one HTTP request.
type Request struct {
	Method      string // empty means GET
	URL         string
	Token       string        // sent as a bearer when set
	Basic       *url.Userinfo // a user name and password, sent in place of Token
	Accept      string        // empty means JSON
	ContentType string        // of Body; empty means JSON
	Body        []byte
	Limit       int64 // on the reply's body; 0 means MaxReply
	SideEffect  bool  // a GET that changes something, and so counts as a write

	// Service and Route label metrics. Route is a template, never a caller's text.
	Service, Route string
}

// Writes reports whether the request may change something.
func (r Request) Writes() bool { return r.Method != http.MethodGet || r.SideEffect }

// Reply is a whole response, whatever its status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports a 2xx status.
func (r *Reply) OK() bool { return r.Status/100 == 2 }

// New makes a Client.
func New(o Options) (*Client, error) {
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	proxy := chooseProxy(o.Proxy)
	reads := &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		OnProxyConnectResponse: checkTunnel,
		TLSClientConfig:        &tls.Config{InsecureSkipVerify: o.Insecure},
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        time.Minute,
	}
	if o.CAFile != "" {
		roots, err := trusted(o.CAFile)
		if err != nil {
			return nil, err
		}
		reads.TLSClientConfig.RootCAs = roots
	}
	// A fresh connection for each write: net/http resends only on reused ones,
	// and a stale one would leave the outcome unknown for no reason.
	writes := reads.Clone()
	writes.DisableKeepAlives = true
	return &Client{reads: reads, writes: writes, proxy: proxy, options: o}, nil
}

// CloseIdle closes the connections of a client that is no longer needed. Requests under way go on.
func (c *Client) CloseIdle() { (&http.Client{Transport: c.reads}).CloseIdleConnections() }

// ReadCAFile refuses a pipe or a device, whose reading might never end.
func ReadCAFile(file string) ([]byte, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	return os.ReadFile(file)
}

func trusted(file string) (*x509.CertPool, error) {
	pem, err := ReadCAFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("cannot read the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\uFEFF"))) {
		return nil, fmt.Errorf("the CA file %s holds no certificate; "+
			"it must be PEM text, with a BEGIN CERTIFICATE line", file)
	}
	return roots, nil
}

type readOnlyKey struct{}

// ReadOnly returns a context under which every write is refused. The guard
// plans under it.
func ReadOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// Do sends r and reads the whole reply. Its error wraps an *Error.
func (c *Client) Do(ctx context.Context, r Request) (*Reply, error) {
	r.Method = cmp.Or(r.Method, http.MethodGet)
	if lookups := optionalLookups(ctx); lookups != nil && !r.Writes() {
		key := lookup{url: r.URL, token: r.Token, accept: r.Accept}
		return lookups.read(key, func() (*Reply, error) { return c.fetch(ctx, r) })
	}
	return c.fetch(ctx, r)
}

func (c *Client) fetch(ctx context.Context, r Request) (*Reply, error) {
	response, err := c.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	limit := cmp.Or(r.Limit, MaxReply)
	if response.ContentLength > limit {
		return nil, tooLarge(r, limit)
	}
	var body bytes.Buffer
	body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(response.Body, limit+1)); err != nil {
		return nil, c.failure(r, err, true)
	}
	if int64(body.Len()) > limit {
		return nil, tooLarge(r, limit)
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body.Bytes()}, nil
}

// Open sends r and returns the reply unread and unlimited, for streaming. A
// read is tried up to three times on 429 and 502 to 504; a write never again.
func (c *Client) Open(ctx context.Context, r Request) (*http.Response, error) {
	r.Method = cmp.Or(r.Method, http.MethodGet)
	if r.Writes() && ctx.Value(readOnlyKey{}) != nil {
		return nil, &Error{Message: "a write was attempted while planning, and was not sent"}
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	for attempt := 0; ; attempt++ {
		response, err := c.send(ctx, r)
		if err != nil {
			cancel()
			return nil, err
		}
		wait, again := retryAfter(response, attempt)
		if deadline, _ := ctx.Deadline(); !again || r.Writes() || time.Until(deadline) < wait {
			response.Body = closer{response.Body, cancel}
			return response, nil
		}
		_ = response.Body.Close()
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (c *Client) send(ctx context.Context, r Request) (*http.Response, error) {
	transport := c.reads
	var connected atomic.Bool
	if r.Writes() {
		transport = c.writes
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
		ctx = httptrace.WithClientTrace(ctx, trace)
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, undelivered(r, &Error{Message: "the request's address is not valid", Cause: errors.Unwrap(err)})
	}
	request.Header.Set("User-Agent", "aap-mcp")
	request.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	if len(r.Body) > 0 {
		request.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	}
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	if r.Basic != nil {
		password, _ := r.Basic.Password()
		request.SetBasicAuth(r.Basic.Username(), password)
	}

	start := time.Now()
	response, err := transport.RoundTrip(request)
	// A plain HTTP request has no tunnel, so the proxy's refusal comes as its reply.
	if err == nil && response.StatusCode == http.StatusProxyAuthRequired && c.proxyHost(r) != "" {
		_ = response.Body.Close()
		err = errProxyLogin
		connected.Store(false)
	}
	status := 0
	if err == nil {
		status = response.StatusCode
	}
	if c.options.Observe != nil {
		c.options.Observe(r, status, time.Since(start))
	}
	if err != nil {
		return nil, c.failure(r, err, connected.Load())
	}
	return response, nil
}

// retryAfter says whether a reply is worth another try, and how soon.
func retryAfter(response *http.Response, attempt int) (wait time.Duration, again bool) {
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	default:
		return 0, false
	}
	wait = 200 * time.Millisecond << attempt
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return wait, attempt < 2 && wait <= 10*time.Second
}

// closer ends a request's context with its body.
type closer struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c closer) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}
