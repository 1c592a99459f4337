package rest

import (
	"strings"
	"syscall"
	"testing"
)

func TestARefusalOnTheUsualHTTPSPortSuggestsPlainHTTP(t *testing.T) {
	client, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"https://localhost/api/": true, "https://localhost:8443/api/": false, "http://localhost/api/": false,
	} {
		message := client.failure(Request{URL: address}, syscall.ECONNREFUSED, false).Error()
		suggests := strings.Contains(message, "start the address with http://")
		if suggests != want || strings.Contains(message, "VPN") == want {
			t.Errorf("%s: %s", address, message)
		}
	}
}
