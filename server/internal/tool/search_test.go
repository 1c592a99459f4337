package tool

import (
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

func TestSearch(t *testing.T) {
	tools := []*Tool{
		{Service: "controller", Name: "inventories_hosts_list", Description: "List an inventory's hosts.", Risk: approval.Read},
		{Service: "controller", Name: "hosts_destroy", Description: "Delete a host.", Risk: approval.Destructive, Aliases: []string{"hosts_delete"}},
		{Service: "controller", Name: "hosts_list", Description: "List hosts.", Risk: approval.Read},
		{Service: "woodpecker", Name: "get_logs", Description: "Read a step's output.", Keywords: "console", Risk: approval.Read},
	}
	for _, c := range []struct {
		request string
		n       int
		want    []string
	}{
		{"Show my servers", 2, []string{"hosts_list", "inventories_hosts_list"}},
		{"hosts of an inventory", 1, []string{"inventories_hosts_list"}},
		{"removing a machine", 1, []string{"hosts_destroy"}},
		{"hosts_delete", 1, []string{"hosts_destroy"}},
		{"controller.hosts_list", 1, []string{"hosts_list"}},
		{"woodpecker", 5, []string{"get_logs"}},
		{"zebra", 5, nil},
		{"", 5, nil},
		{"hosts", -1, nil},
		{strings.Repeat("console ", 100_000), 5, []string{"get_logs"}},
	} {
		var got []string
		for _, match := range Search(tools, c.request, c.n) {
			got = append(got, match.Name)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%.40q: got %v, want %v", c.request, got, c.want)
		}
	}
}
