package aap_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// pagedList serves rows at every list's path, by page or by offset, at most maxSize at a time.
func pagedList(t *testing.T, rows []string, maxSize int) string {
	rest := record(t)
	list := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if !query.Has("page_size") && !query.Has("limit") {
			rest.Config.Handler.ServeHTTP(w, r)
			return
		}
		if query.Has("max_page_size") {
			t.Errorf("AAP would refuse %s", r.URL)
		}
		number := func(name string) int {
			n, _ := strconv.Atoi(query.Get(name))
			return n
		}
		page, size := max(number("page"), 1), min(number("page_size")+number("limit"), maxSize)
		start := number("offset") + (page-1)*size
		end := min(start+size, len(rows))
		next := "null"
		if end < len(rows) && query.Has("limit") {
			next = fmt.Sprintf(`"/?limit=%d&offset=%d"`, size, end)
		} else if end < len(rows) {
			next = fmt.Sprintf(`"/?page=%d&page_size=%s"`, page+1, query.Get("page_size"))
		}
		fmt.Fprintf(w, `{"count": %d, "next": %s, "results": [%s]}`, len(rows), next, strings.Join(rows[start:end], ","))
	}))
	t.Cleanup(list.Close)
	return list.URL
}

// templates makes rows of job templates whose names have the given lengths.
func templates(count int, nameLength func(i int) int) (rows []string) {
	for i := range count {
		rows = append(rows, fmt.Sprintf(`{"id": %d, "type": "job_template", "name": %q, "playbook": "site.yml", "project": 3,
			"inventory": 2, "organization": 1, "status": "successful", "last_job_run": "2026-01-31T12:00:00Z", "survey_enabled": false,
			"summary_fields": {"project": {"name": "Shop"}, "inventory": {"name": "Production"}, "organization": {"name": "Acme"}}}`,
			i+1, strings.Repeat("n", nameLength(i))))
	}
	return rows
}

// follow pages through a list to its end, and fails if a row is lost or repeated.
// It does not pass on the ignored arguments of next_page.
func follow(t *testing.T, client *servertest.Client, tool, first string, count int, ignored ...string) (calls int) {
	t.Helper()
	args, _ := vars.Decode(first).(map[string]any)
	seen := 0
	for more := args; more != nil; calls++ {
		maps.Copy(args, more)
		encoded, _ := json.Marshal(args)
		page := gjson.Parse(client.OK(tool, string(encoded)))
		for _, row := range page.Get("results").Array() {
			seen++
			if row.Get("id").Int() != int64(seen) {
				t.Fatalf("row %d of %s is %.80s", seen, encoded, row.Raw)
			}
		}
		more, _ = vars.Decode(page.Get("next_page").Raw).(map[string]any)
		for _, name := range ignored {
			delete(more, name)
		}
	}
	if seen != count {
		t.Errorf("saw %d of %d rows", seen, count)
	}
	return calls
}

func TestPagingTakesFewCalls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	usual := func(int) int { return 5 + random.IntN(20) }
	longAtFirst := func(i int) int {
		if i < 20 {
			return 9000
		}
		return usual(i)
	}
	for _, c := range []struct {
		name, tool, first string
		services          func(testing.TB) []config.Service
		nameLength        func(int) int
		maxSize, maxCalls int
	}{
		{"rows of much the same size", "job_templates_list", `{"page_size": 200}`, builtIn, usual, 200, 42},
		{"pages grow after long rows", "job_templates_list", `{"page_size": 200}`, builtIn, longAtFirst, 200, 52},
		{"a server with a lower cap", "job_templates_list", `{"page_size": 200}`, builtIn, longAtFirst, 100, 62},
		{"EDA", "activation_instances_list", `{"page_size": 200}`, published, longAtFirst, 200, 52},
		{"the hub, by offset", "namespaces_get_namespaces", `{"limit": 200}`, published, longAtFirst, 200, 46},
	} {
		t.Run(c.name, func(t *testing.T) {
			client := connect(t, pagedList(t, templates(5000, c.nameLength), c.maxSize), c.services(t))
			calls := follow(t, client, c.tool, c.first, 5000)
			t.Logf("%d calls", calls)
			if calls > c.maxCalls {
				t.Errorf("it took %d calls, want at most %d", calls, c.maxCalls)
			}
		})
	}
}

func TestPagingByPageAndSizeAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	client := connect(t, pagedList(t, templates(5000, func(int) int { return 5 + random.IntN(20) }), 200), builtIn(t))
	calls := follow(t, client, "job_templates_list", `{"page_size": 200}`, 5000, "max_page_size")
	t.Logf("%d calls", calls)
	if calls > 44 {
		t.Errorf("it took %d calls", calls)
	}
}

func TestPagingLosesAndRepeatsNoRow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		count, size := 1+random.IntN(150), 5+random.IntN(196)
		rows := templates(count, func(int) int { return 1 << random.IntN(15) })
		client := connect(t, pagedList(t, rows, 20+random.IntN(181)), builtIn(t))
		follow(t, client, "job_templates_list", fmt.Sprintf(`{"page_size": %d}`, size), count)
	}
}

func TestAPageSizeThatFitsIsKept(t *testing.T) {
	client := connect(t, pagedList(t, templates(100, func(int) int { return 10 }), 200), builtIn(t))
	if calls := follow(t, client, "job_templates_list", `{"page_size": 10}`, 100); calls != 10 {
		t.Errorf("it took %d calls", calls)
	}
}
