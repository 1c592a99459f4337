package rest

import (
	"net/url"
	"strings"
	"testing"
)

func TestWhichProxyARequestTakes(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://variable.example.com:3128")
	t.Setenv("NO_PROXY", ".inside.example.com")
	const named = "http://me:secret@named.example.com:8080"
	for _, c := range []struct{ setting, address, want string }{
		{"", "https://aap.example.com", "variable.example.com:3128"},
		{named, "https://aap.example.com", "named.example.com:8080"},
		{named, "http://aap.example.com", "named.example.com:8080"},
		{named, "https://aap.inside.example.com", ""},
		{named, "http://localhost:8052", ""},
		{named, "http://127.0.0.1:8052", ""},
		{named, "http://[::1]:8052", ""},
	} {
		client, _ := New(Options{Proxy: c.setting})
		if got := client.proxyHost(Request{URL: c.address}); got != c.want {
			t.Errorf("%s with the setting %q goes through %q, want %q", c.address, c.setting, got, c.want)
		}
	}
}

func TestABadProxyIsNotGoneRound(t *testing.T) {
	_, err := chooseProxy("http://me:hunter2 @proxy")(&url.URL{Scheme: "https", Host: "aap.example.com"})
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
