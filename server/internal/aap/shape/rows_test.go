package shape

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func TestEveryShortenedCellIsMarked(t *testing.T) {
	long := strings.Repeat("word ", 500)
	row := gjson.Get(shown("schedules/", `[{"id":1,"description":"`+long+`","message":"`+long+`",
		"list":["`+long+`"],"extra_data":{"id":4,"name":"a","more":"`+long+`"}}]`), "results.0")
	for _, field := range []string{"description", "message", "list", "extra_data"} {
		if cell := row.Get(field).Raw; fit.Marker(cell) == "" {
			t.Errorf("%s could be sent back as %.200s", field, cell)
		}
	}
}

func TestRowsAndSelectionsFollowTheUsersNames(t *testing.T) {
	rules := scrub.NewRules([]string{"door_code"}, []string{"cache_token"})
	object := `{"id":1,"description":"` + strings.Repeat("x", 200) + `","extra_data":{"door_code":{"north":"hunter22"},"cache_token":"gatherer7"}}`
	s := session(t, map[string]string{"schedules/": "[" + object + "]", "schedules/1/": object})
	for _, c := range []struct{ target, selected string }{
		{"schedules/", ""},
		{"schedules/", "extra_data.door_code.north extra_data.cache_token"},
		{"schedules/1/", "extra_data.door_code.north extra_data.cache_token"},
	} {
		result, err := Read(scrub.WithRules(t.Context(), rules), s, request(c.target), strings.Fields(c.selected))
		if got := string(result.Data); err != nil || strings.Contains(got, "hunter22") || !strings.Contains(got, "gatherer7") {
			t.Errorf("%s %s: got %s, %v", c.target, c.selected, got, err)
		}
	}
}
