package questions_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var (
	ansibleInventory = flag.String("ansible-inventory", "", "the program to hold describe_host against")
	inventories      = flag.Int("inventories", 20, "how many random inventories it is given")
	update           = flag.Bool("update", false, "keep its answers for the first few")
)

const (
	keptFile = "testdata/inventories.jsonl"
	kept     = 5
)

var unsafeText = regexp.MustCompile(`\{\s*"__ansible_unsafe":\s*("[^"]*")\s*\}`)

// resolved is an inventory in AWX's form, and the variables that Ansible gives each of its hosts.
type resolved struct {
	Script fields            `json:"script"`
	Want   map[string]fields `json:"want"`
}

// randomInventory has groups with several parents, names whose order depends on case and digits, and priorities.
func randomInventory(seed uint64) fields {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(names []string, most int) (picked []string) {
		for _, i := range random.Perm(len(names))[:random.IntN(min(most, len(names))+1)] {
			picked = append(picked, names[i])
		}
		return picked
	}
	variables := func(owner string, most int) fields {
		values := fields{}
		for _, name := range pick([]string{"a", "b", "c", "d", "e"}, most) {
			values[name] = []any{owner, owner, owner, fields{owner: 1}, []string{owner}, nil}[random.IntN(6)]
		}
		if random.IntN(3) == 0 {
			values["ansible_group_priority"] = []any{0, 1, 2, 10, -3, "5", 2.7}[random.IntN(7)]
		}
		return values
	}
	names := strings.Fields("web Web web10 web2 web_eu _base Zone app db db1 eu prod canary edge émigré ungrouped")
	random.Shuffle(len(names)-1, func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:len(names)-random.IntN(2)]

	hostvars := fields{}
	var hosts []string
	for i := range 16 {
		hosts = append(hosts, fmt.Sprint("h", i))
		hostvars[hosts[i]] = variables(hosts[i], 1)
	}
	script := fields{"_meta": fields{"hostvars": hostvars}}
	grouped := map[string]bool{}
	for i, name := range names {
		members := pick(hosts, 5)
		children := pick(names[min(i+1, 15):15], 2)
		for _, host := range members {
			grouped[host] = true
		}
		script[name] = fields{"hosts": append([]string{}, members...), "children": append([]string{}, children...),
			"vars": variables(name, 4)}
	}
	loose := []string{}
	for _, host := range hosts {
		if !grouped[host] {
			loose = append(loose, host)
		}
	}
	script["all"] = fields{"hosts": loose, "children": names, "vars": variables("all", 5)}
	return script
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](data []byte) (value T) { return must(value, json.Unmarshal(data, &value)) }

// askAnsible takes all hosts from --list, since it is slow to start, and one from --host.
func askAnsible(t *testing.T, script fields) resolved {
	dir := t.TempDir()
	source := filepath.Join(dir, "inventory")
	program := fmt.Sprintf("#!/bin/sh\ncat <<'END'\n%s\nEND\n", must(json.Marshal(script)))
	must(0, os.WriteFile(source, []byte(program), 0o700))
	run := func(args ...string) []byte {
		cmd := exec.CommandContext(t.Context(), *ansibleInventory, append([]string{"-i", source}, args...)...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir, "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", "ANSIBLE_INVENTORY_UNPARSED_FAILED=true"}
		// Since 2.19 it marks a script's text as not to be templated.
		return unsafeText.ReplaceAll(must(cmd.Output()), []byte("$1"))
	}
	found := resolved{Script: script, Want: map[string]fields{}}
	listed := gjson.GetBytes(run("--list"), "_meta.hostvars")
	for i := range 16 {
		host := fmt.Sprint("h", i)
		found.Want[host] = fields{}
		if own := listed.Get(host); own.Exists() {
			found.Want[host] = decode[fields]([]byte(own.Raw))
		}
	}
	if alone := decode[fields](run("--host", "h3")); !reflect.DeepEqual(alone, found.Want["h3"]) {
		t.Errorf("--host gives %v, and --list %v", alone, found.Want["h3"])
	}
	return found
}

func TestVariablesAreThoseThatAnsibleGives(t *testing.T) {
	var lines [][]byte
	for seed := 0; *ansibleInventory != "" && seed < *inventories; seed++ {
		lines = append(lines, append(must(json.Marshal(askAnsible(t, randomInventory(uint64(seed))))), '\n'))
	}
	if *update {
		must(0, os.WriteFile(keptFile, bytes.Join(lines[:kept], nil), 0o600))
	}
	for line := range bytes.Lines(must(os.ReadFile(keptFile))) {
		lines = append(lines, line)
	}

	m := newMock()
	var wants []fields
	for inventory, line := range lines {
		c := decode[resolved](line)
		m.objects[fmt.Sprintf("inventories/%d/script/", inventory)] = c.Script
		for host, want := range c.Want {
			wants = append(wants, want)
			m.host(len(wants), inventory, host, gjson.GetBytes(line, "script._meta.hostvars."+host).Raw)
		}
	}
	c := m.connect(t)
	for i, want := range wants {
		text := c.OK("describe_host", fmt.Sprintf(`{"id":%d}`, i+1))
		if got := decode[fields]([]byte(gjson.Get(text, "variables.#.values|@join").Raw)); !reflect.DeepEqual(got, want) {
			t.Errorf("Ansible gives %v\n%s", want, text)
		}
	}
	if len(wants) < kept*16 {
		t.Errorf("only %d hosts were compared", len(wants))
	}
}

func (m *mock) host(id, inventory int, name, variables string) {
	m.objects[fmt.Sprintf("hosts/%d/", id)] = fields{"id": id, "name": name, "inventory": inventory,
		"variables": variables}
	m.objects[fmt.Sprintf("hosts/%d/ansible_facts/", id)] = fields{}
}

func TestAHugeHostFitsAndShowsNoSecret(t *testing.T) {
	m := newMock()
	many := fields{"port": 80, "db_password": "hunter-group", "motd": strings.Repeat("é", 20000)}
	for i := range 3000 {
		many[fmt.Sprint("setting_", i)] = i
	}
	m.objects["inventories/1/script/"] = fields{"web": fields{"hosts": []string{"web01"}, "vars": many}}
	m.host(1, 1, "web01", "port: 8080\ndb_password: hunter-host\nnote: was hunter-group\n")
	m.objects["hosts/1/ansible_facts/"] = fields{"ansible_distribution": "CentOS",
		"ansible_env": fields{"KEY": "hunter-fact"}}
	c := m.connect(t)
	got := c.ask("describe_host", `{"id":1}`)
	got.is("variables.0.overrides",
		`[{"name":"db_password","value":"$masked$","source":"group web"},{"name":"port","value":80,"source":"group web"}]`)
	got.is("facts", `{"distribution":"CentOS"}`)
	got.says("notes", "groups_variable_data_retrieve")
	if strings.Contains(got.Raw, "hunter") || got.Get("variables.1.left_out").Int() < 2000 {
		t.Errorf("got %s", got.Raw)
	}

	m.refused = "script"
	c.ask("describe_host", `{"id":1}`).says("summary", "could not be read")
}
