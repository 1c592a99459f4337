package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestOnlyAnOptionalReadThatTimesOutGetsItsEarlierReply(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "web01") }))
	defer server.Close()
	client, _ := New(Options{})
	hosts := Request{URL: server.URL + "/hosts/", Token: "one"}
	write := Request{Method: http.MethodPost, URL: hosts.URL, Token: "one"}
	earlier := NewLookups(nil)
	if _, err := client.Do(Optional(WithLookups(t.Context(), earlier)), hosts); err != nil {
		t.Fatal(err)
	}

	expired, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx     context.Context
		request Request
		want    error
	}{
		"the same read":   {Optional(expired), hosts, nil},
		"a required read": {expired, hosts, context.DeadlineExceeded},
		"a canceled read": {Optional(canceled), hosts, context.Canceled},
		"a write":         {Optional(expired), write, context.DeadlineExceeded},
		"another address": {Optional(expired), Request{URL: server.URL, Token: "one"}, context.DeadlineExceeded},
		"another token":   {Optional(expired), Request{URL: hosts.URL, Token: "two"}, context.DeadlineExceeded},
	} {
		later := NewLookups(earlier)
		reply, err := client.Do(WithLookups(c.ctx, later), c.request)
		if !errors.Is(err, c.want) || later.Reused() != (c.want == nil) || err == nil && string(reply.Body) != "web01" {
			t.Errorf("%s: got %v, %v", name, reply, err)
		}
	}
}

func TestCostlyWorkIsDoneAgainOnlyIfItWasDoneBefore(t *testing.T) {
	expired, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	first := NewLookups(nil)
	if !InTime(Optional(WithLookups(t.Context(), first)), "early") || InTime(Optional(WithLookups(expired, first)), "late") {
		t.Fatal("the first preview did not keep to its deadline")
	}
	for _, ctx := range []context.Context{t.Context(), expired} {
		ctx = Optional(WithLookups(ctx, NewLookups(first)))
		if !InTime(ctx, "early") || InTime(ctx, "late") {
			t.Error("the second preview did other work than the first")
		}
	}
}
