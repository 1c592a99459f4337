package aap_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/aap"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// offered keeps the tools that are listed or on demand by default.
func offered(all []*tool.Tool) []*tool.Tool {
	var names []string
	for _, set := range aap.Sets() {
		names = append(names, set.Tools...)
	}
	return slices.DeleteFunc(slices.Clone(all), func(t *tool.Tool) bool { return !slices.Contains(names, t.ConfigName()) })
}

func TestSearchHasTheRightToolInTheTopFive(t *testing.T) {
	data, err := os.ReadFile("testdata/requests.tsv")
	if err != nil {
		t.Fatal(err)
	}
	requests := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	for name, services := range map[string]func(testing.TB) []config.Service{"built-in": builtIn, "published": published} {
		t.Run(name, func(t *testing.T) {
			tools, found := offered(offline(t, services(t))), 0
			for _, line := range requests {
				request, answers, _ := strings.Cut(line, "\t")
				var best []string
				for _, match := range tool.Search(tools, request, 5) {
					best = append(best, match.Name)
				}
				if slices.ContainsFunc(strings.Fields(answers), func(name string) bool { return slices.Contains(best, name) }) {
					found++
				} else {
					t.Logf("%q wants %s, and got %v", request, answers, best)
				}
			}
			t.Logf("found %d of %d", found, len(requests))
			if found < 36 {
				t.Error("fewer than 36")
			}
		})
	}
}
