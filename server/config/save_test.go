package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestSetAltersOnlyItsOwnLines(t *testing.T) {
	for _, c := range []struct {
		name, before string
		value        any
		key, after   string
	}{
		{"empty", "", true, "shell enabled", "shell:\n  enabled: true\n"},
		{"only comments", "# mine", 1, "port", "# mine\nport: 1\n"},
		{"in place", "# head\n\n# about\nport: 1 # why\n\n# next\nshell:\n    enabled:   no\n", 2, "port", "# head\n\n# about\nport: 2 # why\n\n# next\nshell:\n    enabled:   no\n"},
		{"other spelling", "Ignore_Certificate_Errors: true\n", false, "ignore-certificate-errors", "Ignore_Certificate_Errors: false\n"},
		{"added last", "port: 1\n\n# end\n", "off", "toolset_modes essentials", "port: 1\n\n# end\ntoolset_modes:\n  essentials: \"off\"\n"},
		{"nested", "shell: # mine\n  # about\n  enabled: false # why\n  # more\n\nport: 1\n", true, "shell enabled", "shell: # mine\n  # about\n  enabled: true # why\n  # more\n\nport: 1\n"},
		{"empty section", "shell: # mine\nport: 1\n", true, "shell enabled", "shell: # mine\n  enabled: true\nport: 1\n"},
		{"empty value", "ca_file: # none\n", "a.pem", "ca_file", "ca_file: a.pem # none\n"},
		{"list", "skills_disabled:\n  - a # slow\n  - b\n", []string{"a", "c"}, "skills_disabled", "skills_disabled:\n  - a # slow\n  - c\n"},
		{"list for a value", "skills_disabled: [] # none\n", []string{"a"}, "skills_disabled", "skills_disabled: # none\n  - a\n"},
		{"list emptied", "skills_disabled: # some\n  - a\n", []string{}, "skills_disabled", "skills_disabled: [] # some\n"},
		{"Windows", "\ufeff# a\r\nport: 1\r\n", true, "enable_metrics", "# a\r\nport: 1\r\nenable_metrics: true\r\n"},
		{"document marks", "---\nport: 1\n...\n", true, "enable_metrics", "---\nport: 1\nenable_metrics: true\n...\n"},
		{"flow", "{port: 1}\n", true, "enable_metrics", "{port: 1, enable_metrics: true}\n"},
		{"anchor", "enable_metrics: &x false\nallow_write_operations: *x\n", true, "enable_metrics", "enable_metrics: &x true\nallow_write_operations: false\n"},
		{"pasted line separators", "port: 1\u2028\u2029\u0085\nenable_metrics: false\n", true, "enable_metrics", "port: 1\nenable_metrics: true\n"},
		{"text stays text", "", "a\nport: 9", "skills_path", "skills_path: |-\n  a\n  port: 9\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := write(t, c.before)
			if err := Set(file, c.value, strings.Fields(c.key)...); err != nil {
				t.Fatal(err)
			}
			same(t, c.after, read(t, file))
		})
	}
}

func TestSetKeepsEveryCommentOfTheSample(t *testing.T) {
	sample := read(t, "../../docs/aap-mcp.sample.yaml")
	file := write(t, sample)
	for _, on := range []bool{true, false} {
		for _, err := range []error{Set(file, on, "allow_write_operations"), Set(file, on, "shell", "enabled"), Set(file, on, "woodpecker", "enabled"), SetService(file, "lightspeed", on)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		same(t, on, mustLoad(t, file, nil).Shell.Enabled)
	}
	same(t, sample, read(t, file))
}

func TestSetRefusesAndLosesNothing(t *testing.T) {
	for _, c := range []struct{ before, value, key, want string }{
		{"port: 1\nshell: [\n", "2", "port", "mend the settings first"},
		{"port: 1\n", "70000", "port", "from 0 to 65535"},
		{"port: 1\n", "https://me:hunter2@a", "base_url", "user name or password"},
		{"port: 1\n", "hunter2", "token", `no setting "token"`},
	} {
		file := write(t, c.before)
		if err := Set(file, c.value, c.key); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", c.key, err, c.want)
		}
		same(t, c.before, read(t, file))
	}
}

func TestSetServiceKeepsTheOthers(t *testing.T) {
	for _, c := range []struct {
		before, name string
		enabled      bool
		want         string
	}{
		{"", "eda", false, "controller gateway galaxy lightspeed"},
		{"services:\n", "eda", true, "controller gateway eda galaxy lightspeed"},
		{"services: []\n", "eda", true, "eda"},
		{"services:\n- name: controller\n", "galaxy", true, "controller galaxy"},
		{"services:\n- Name: EDA\n  Enabled: yes\n- name: gateway\n", "eda", false, "gateway"},
	} {
		file := write(t, c.before)
		if err := SetService(file, c.name, c.enabled); err != nil {
			t.Fatal(err)
		}
		var on []string
		for _, s := range mustLoad(t, file, nil).Services {
			if s.Enabled {
				on = append(on, s.Name)
			}
		}
		same(t, c.want, strings.Join(on, " "))
	}
	if SetService(write(t, ""), "tower", true) == nil {
		t.Error("an unknown service was saved")
	}
}

func TestConcurrentSetsAllLand(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new", FileName)
	var wg sync.WaitGroup
	for i := range 10 {
		wg.Go(func() {
			if err := Set(file, Off, "toolset_modes", fmt.Sprint("set", i)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	same(t, 10, len(mustLoad(t, file, nil).ToolsetModes))
}

func TestSetKeepsModeAndSymlink(t *testing.T) {
	target, link := write(t, "port: 1\n"), filepath.Join(t.TempDir(), FileName)
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if err := os.Chmod(target, 0o640); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	if err := Set(link, 2, "port"); err != nil {
		t.Fatal(err)
	}
	after, _ := os.Stat(target)
	points, _ := os.Readlink(link)
	same(t, []any{"port: 2\n", before.Mode(), target}, []any{read(t, target), after.Mode(), points})
}
