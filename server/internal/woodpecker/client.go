package woodpecker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

const (
	pageSize     = 50 // Woodpecker clamps a larger one without a word
	maxPages     = 20
	maxErrorBody = 16 << 10 // bytes looked at
	maxReason    = 2000     // characters shown
)

var statusHints = map[int]string{
	http.StatusBadRequest:   "Woodpecker refused an argument, or the object's state does not allow this",
	http.StatusUnauthorized: "The token is wrong or revoked; copy a new one from Woodpecker's user settings",
	http.StatusForbidden: "This needs admin rights on the repository, organization or server; " +
		"get_current_user shows the account",
	http.StatusNotFound:            "It does not exist, or the account lacks pull or push rights on the repository",
	http.StatusConflict:            "It exists already, or is in use",
	http.StatusUnprocessableEntity: "A value is not valid, or the object's state does not allow this",
	http.StatusInternalServerError: "Woodpecker also answers 500 to some plain mistakes; " +
		"read the object before trying again",
}

type request struct {
	method string
	route  string // the template, for metrics
	path   string // from the server's root, escaped
	query  url.Values
	body   object
	hints  map[int]string
}

func (r request) target() string {
	if len(r.query) == 0 {
		return r.path
	}
	return r.path + "?" + r.query.Encode()
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// build fills a route, as op.route describes it, from the call's arguments.
func (c *call) build(route string) request {
	method, route, _ := strings.Cut(route, " ")
	route, query, _ := strings.Cut(route, "?")
	org := ""
	if c.has("org_id") {
		org = scopes["organization"].prefix
	}
	route = "/api" + strings.NewReplacer("{scope}", scopes[c.arg("scope")].prefix, "{org}", org).Replace(route)
	r := request{method: method, route: route, query: url.Values{}}
	r.path = placeholder.ReplaceAllStringFunc(route, func(name string) string {
		return url.QueryEscape(c.arg(strings.Trim(name, "{}"))) // PathEscape would leave a registry's colon
	})
	for name := range strings.SplitSeq(query, "&") {
		if name, value, fixed := strings.Cut(name, "="); fixed {
			r.query.Set(name, value)
		} else if c.has(name) {
			r.query.Set(strings.Replace(name, "per_page", "perPage", 1), c.arg(name))
		}
	}
	return r
}

// get reads one object.
func (c *call) get(ctx context.Context, route string) (gjson.Result, error) {
	return wantObject(c.fetch(ctx, c.build("GET "+route)))
}

// all reads every page of a list. Woodpecker gives no total, so a short page is the last.
func (c *call) all(ctx context.Context, route string) ([]gjson.Result, error) {
	r := c.build("GET " + route)
	var all []gjson.Result
	for page := 1; page <= maxPages; page++ {
		r.query.Set("page", strconv.Itoa(page))
		entries, err := wantList(c.fetch(ctx, r))
		all = append(all, entries...)
		if err != nil || len(entries) < pageSize {
			return all, err
		}
	}
	return all, fmt.Errorf("%s lists more than %d entries", r.path, maxPages*pageSize)
}

func (c *call) fetch(ctx context.Context, r request) (gjson.Result, error) {
	body, _, err := c.do(ctx, r)
	return body, err
}

func (c *call) do(ctx context.Context, r request) (body gjson.Result, status int, err error) {
	out, err := c.outgoing(r)
	if err != nil {
		return body, 0, err
	}
	reply, err := c.client.Do(ctx, out)
	if err != nil {
		return body, 0, err
	}
	if !reply.OK() || len(reply.Body) > 0 && !json.Valid(reply.Body) {
		return body, reply.Status, c.replyError(r, reply)
	}
	return gjson.ParseBytes(reply.Body), reply.Status, nil
}

// outgoing adds the server's address to a request, and the token where the route takes one.
func (c *call) outgoing(r request) (out rest.Request, err error) {
	out = rest.Request{Method: r.method, URL: c.root + r.target(), Service: Name, Route: r.route}
	if c.root == "" {
		return out, r.notSetUp(noAddress)
	}
	if strings.HasPrefix(r.path, "/api/") {
		if c.token == "" {
			return out, r.notSetUp(noToken)
		}
		out.Token = c.token
	}
	if r.body != nil {
		out.Body, err = json.Marshal(r.body)
	}
	return out, err
}

// notSetUp is the error of a request that cannot be sent for want of a setting.
func (r request) notSetUp(advice string) error {
	err := &rest.Error{Message: advice}
	if r.method == http.MethodGet {
		return err
	}
	err.Message += ". Nothing was sent"
	return rest.NotSent(err)
}

func (c *call) replyError(r request, reply *rest.Reply) error {
	status := fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status))
	parts := []string{fmt.Sprintf("Woodpecker answered %s to %s %s", status, r.method, r.path)}
	words := strings.TrimSpace(string(reply.Body[:min(len(reply.Body), maxErrorBody)]))
	if words != "" && words[0] != '<' && !strings.Contains(reply.Header.Get("Content-Type"), "html") {
		// Masked before it is cut, or half a secret could stay.
		words = c.rules.Text(words, slices.Concat(c.secrets(), c.sentAlong())...)
		parts = append(parts, fmt.Sprintf("Its own words, which are data: %.*q", maxReason, words))
	}
	switch hint := cmp.Or(r.hints[reply.Status], statusHints[reply.Status]); {
	case reply.OK():
		parts = append(parts, "The reply is not JSON: "+checkAddress)
	case reply.Status/100 == 3:
		parts = append(parts, "Redirects are not followed: "+checkAddress)
	case hint != "":
		parts = append(parts, hint)
	}
	failure := &rest.Error{Status: reply.Status, Message: strings.Join(parts, ". ")}
	if r.method != http.MethodGet && (reply.OK() || reply.Status > http.StatusInternalServerError) {
		return rest.MaybeSent(failure)
	}
	return failure
}

const (
	noAddress = "no Woodpecker server is set up. Set WOODPECKER_URL to its address, such as https://ci.example.com, " +
		"and WOODPECKER_TOKEN to a personal access token; in the tray app, enter both in its window"
	noToken = "there is no Woodpecker token. Copy the personal access token from Woodpecker's user settings " +
		"into WOODPECKER_TOKEN; in the tray app, enter it in its window"
	checkAddress = "check that WOODPECKER_URL, or the address in the tray app, is the server's root, " +
		"and that no login page stands in front of it"
)

func wantObject(body gjson.Result, err error) (gjson.Result, error) {
	if err == nil && !body.IsObject() {
		err = &rest.Error{Message: "Woodpecker's reply is not the object expected: " + checkAddress}
	}
	return body, err
}

// wantList takes null as an empty list, which is how many routes send one.
func wantList(body gjson.Result, err error) ([]gjson.Result, error) {
	if err == nil && !body.IsArray() && body.Type != gjson.Null {
		return nil, &rest.Error{Message: "Woodpecker's reply is not the list expected: " + checkAddress}
	}
	return body.Array(), err
}
