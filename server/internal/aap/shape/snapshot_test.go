package shape_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

// replayed connects to a server that offers every read of the published
// controller document. It returns the tools' names by route, such as "jobs/{id}/".
func replayed(t *testing.T) (*servertest.Client, *testenv.Replay, map[string]string) {
	table, err := os.Open(testenv.Shared(t, "aap/upstream/operations.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	tools, names := map[string]string{}, []string{}
	for lines := bufio.NewScanner(table); lines.Scan(); {
		cells := strings.Split(lines.Text(), "\t")
		if route, ok := strings.CutPrefix(cells[3], "/api/controller/v2/"); ok && cells[2] == "GET" {
			tools[route], names = cells[1], append(names, cells[0])
		}
	}
	replay := testenv.StartReplay(t, "awx")
	settings := servertest.Settings(replay.URL, names...)
	settings.Services[0].LocalPath = testenv.Shared(t, "aap/openapi/controller.json")
	return servertest.Start(t, server.Options{Settings: settings}).Connect("/mcp", testenv.Token), replay, tools
}

func snapshot(t *testing.T) (objects map[string]json.RawMessage) {
	file, err := os.Open(testenv.Shared(t, "awx/snapshot.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&objects)
	}
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

var idInPath = regexp.MustCompile(`/(\d+)/`)

func TestNoSecretInTheSnapshot(t *testing.T) {
	c, _, tools := replayed(t)
	objects := snapshot(t)
	// A row that has no detail of its own in the snapshot is read as one too.
	for _, rows := range maps.Clone(objects) {
		for _, row := range gjson.GetBytes(rows, "#.{url,type}").Array() {
			if url := row.Get("url").Str; url != "" && objects[url] == nil && !strings.HasSuffix(row.Get("type").Str, "_event") {
				objects[url] = json.RawMessage("{}")
			}
		}
	}
	masks := 0
	for _, path := range slices.Sorted(maps.Keys(objects)) {
		route, ok := strings.CutPrefix(idInPath.ReplaceAllString(path, "/{id}/"), "/api/v2/")
		args := map[string]any{}
		if id := idInPath.FindStringSubmatch(path); id != nil {
			args["id"] = id[1]
		} else if category, ok := strings.CutPrefix(route, "settings/"); ok && category != "" {
			route, args["category_slug"] = "settings/{category_slug}/", strings.Trim(category, "/")
		}
		if !ok || route == "" {
			continue // the API's roots
		}
		for _, selected := range [][]string{nil, {"*"}} {
			args := maps.Clone(args)
			if selected != nil {
				args["select"] = selected
			}
			masks += readAll(t, c, tools[route], args, gjson.ParseBytes(objects[path]))
		}
	}
	if masks < 100 {
		t.Errorf("only %d masks were seen, so the secrets were not reached", masks)
	}
}

// readAll follows next_page to the end, and returns the number of masks that it saw.
func readAll(t *testing.T, c *servertest.Client, name string, args map[string]any, stored gjson.Result) (masks int) {
	t.Helper()
	if stored.IsArray() {
		args["page_size"] = 200
	}
	var ids []string
	for more := true; more; {
		encoded, _ := json.Marshal(args)
		text := c.OK(name, string(encoded))
		if i := strings.Index(text, "FAKE-"); i >= 0 {
			t.Errorf("%s %s shows a secret: %.120s", name, encoded, text[max(i-60, 0):])
		}
		if !json.Valid([]byte(text)) || utf8.RuneCountInString(text) > 40000 || strings.Contains(text, `\u001b`) {
			t.Errorf("%s %s is not clean JSON within the limit: %.200s", name, encoded, text)
		}
		masks += strings.Count(text, "$masked$")
		for _, id := range gjson.Get(text, "results.#.id").Array() {
			ids = append(ids, id.Raw)
		}
		next := gjson.Get(text, "next_page").Map()
		for name, value := range next {
			args[name] = value.Int()
		}
		more = len(next) > 0
	}
	slices.Sort(ids)
	if want := int(stored.Get("#").Int()); stored.IsArray() && stored.Get("0.id").Exists() && (len(ids) != want || len(slices.Compact(ids)) != want) {
		t.Errorf("%s %v gave %d rows of %d, or some twice", name, args, len(ids), want)
	}
	return masks
}

func TestRecordedReads(t *testing.T) {
	c, replay, _ := replayed(t)

	t.Run("rows", func(t *testing.T) {
		for list, want := range map[string]string{
			"jobs": `"inventory":1,"inventory_name":"Production"`, "job_templates": `"project":6,"project_name":"Ops playbooks"`,
			"hosts": `"has_active_failures":true`, "inventories": `"organization_name":"Acme"`, "projects": `deploy:$masked$@`,
		} {
			text := c.OK(list+"_list", `{"page_size":200}`)
			rows := gjson.Get(text, "results")
			average := len(rows.Raw) / len(rows.Array())
			t.Logf("%s: %d bytes a row", list, average)
			if average > 400 || !strings.Contains(text, want) || gjson.Get(text, "count").Int() != rows.Get("#").Int() {
				t.Errorf("%s: %d bytes a row, or no %s: %.600s", list, average, want, text)
			}
		}
	})

	t.Run("one request", func(t *testing.T) {
		replay.Take()
		text := c.OK("jobs_list", `{}`)
		if sent := slices.DeleteFunc(replay.Take(), func(r testenv.Request) bool { return strings.HasSuffix(r.Path, "/me/") }); len(sent) != 1 {
			t.Errorf("sent %v", sent)
		}
		if gjson.Get(text, "next_page").Raw != `{"page":2,"page_size":10}` || len(text) > 4200 {
			t.Error(text)
		}
	})

	for _, call := range []struct{ name, args, want, not string }{
		{"hosts_variable_data_retrieve", `{"id":1}`, `"ansible_become_password":"$masked$"`, "untrusted"},
		{"job_templates_retrieve", `{"id":8}`, `"extra_vars":"---\nrelease: 1.4.2\nplain_password: $masked$"`, `"related"`},
		{"jobs_retrieve", `{"id":3}`, `"deploy_key":"$masked$"`, "total_hosts"},
		{"jobs_retrieve", `{"id":3}`, `"SHOP_PIN":"$masked$"`, "ANSIBLE_BASE"},
		{"jobs_retrieve", `{"id":3,"select":["job_env"]}`, "ANSIBLE_BASE", "job_env_note"},
		{"jobs_retrieve", `{"id":3,"select":["*"]}`, `"related"`, "select_note"},
		{"jobs_retrieve", `{"id":3,"select":["job_env.SHOP_PIN","inventory.name"]}`, `"inventory":{"name":"Staging"},"job_env":{"SHOP_PIN":"$masked$"}`, "status"},
		{"jobs_retrieve", `{"id":3,"select":["stat"]}`, "Nothing matched stat.", "Staging"},
		{"credentials_list", `{"select":["inputs.pin","inputs.url"]}`, `{"pin":"$masked$","url":"https://shop.example.com"}`, "username"},
		{"jobs_job_events_list", `{"id":14,"failed":true}`, "certificate for shop.example.com expired", "event_data"},
		{"jobs_stdout_retrieve", `{"id":14}`, "PLAY RECAP", "DEPRECATION"},
		{"jobs_stdout_retrieve", `{"id":14,"format":"txt"}`, `"end_line":5009`, "DEPRECATION"},
		{"jobs_stdout_retrieve", `{"id":4,"start_line":2,"end_line":3}`, `"content":"feature will be removed`, "disabled"},
		{"jobs_stdout_retrieve", `{"id":56}`, "PLAY RECAP", "too large"},
	} {
		if text := c.OK(call.name, call.args); !strings.Contains(text, call.want) || strings.Contains(text, call.not) {
			t.Errorf("%s %s: want %s and no %s in %.1500s", call.name, call.args, call.want, call.not, text)
		}
	}

	t.Run("refused unsent", func(t *testing.T) {
		replay.Take()
		c.Fails("hosts_list", `{"variables__contains":"FAKE"}`, "masked")
		c.Fails("hosts_list", `{"host_filter":"name=a or ansible_facts__ansible_env__APP_TOKEN=F"}`, "masked")
		c.Fails("jobs_job_events_list", `{"id":15,"search":"FAKE"}`, "job_output")
		c.Fails("activity_stream_list", `{"search":"FAKE"}`, "masked")
		if sent := fmt.Sprint(replay.Take()); strings.Contains(sent, "FAKE]") || strings.Contains(sent, "APP_TOKEN") {
			t.Errorf("sent %s", sent)
		}
	})
}
