package config

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func write(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustLoad(t *testing.T, file string, env Env) Loaded {
	t.Helper()
	loaded, err := Load(file, env)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func fakeHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func TestStoredFormatOpens(t *testing.T) {
	home := fakeHome(t)
	dir, _ := filepath.Abs("testdata")
	got := mustLoad(t, "testdata/format-1.yaml", nil)
	same(t, Loaded{Fixed: map[string]string{}, Settings: Settings{
		BaseURL: "https://aap.example.com/tower", Port: 3100, AllowWrites: true, Confirm: ConfirmDestructive,
		IgnoreCertificateErrors: true, CAFile: filepath.Join(dir, "certs/ca.pem"), RequestTimeout: 45 * time.Second,
		Metrics: true, PageSize: 25, AllowedOrigins: []string{"https://chat.example.com"},
		AuditLog:      filepath.Join(dir, "logs/audit.jsonl"),
		Notifications: true, // the default, since this file is older than the key
		Services: []Service{
			{Name: "controller", Enabled: true, URL: "https://specs.example.com/schema/?format=json", LocalPath: filepath.Join(dir, "specs/controller.json")},
			{Name: "gateway", Enabled: true}, {Name: "eda"}, {Name: "galaxy"}, {Name: "lightspeed"},
		},
		Toolsets:     []Toolset{{"jobs", []ToolName{{"controller.jobs_list", 28}, {"controller.diagnose_job", 29}}}, {Name: "empty"}},
		ToolsetModes: map[string]Mode{"jobs": OnDemand, "everything": Off, "essentials": Listed},
		OAuth:        Defaults().OAuth,
		Skills:       Skills{Path: filepath.Join(dir, "skills"), URIPrefix: "acme", Disabled: []string{"launch-safely"}},
		Woodpecker:   Woodpecker{Enabled: true, URL: "https://ci.example.com", AllowWrites: true},
		Shell: Shell{Enabled: true, UnaskedCommands: []string{"git status"}, UnaskedFolders: []string{filepath.Join(home, "src")},
			BannedCommands: []string{`git\s+push`, "a{1,2}b"}},
	}}, got)
}

func TestStoredInstancesOpen(t *testing.T) {
	dir, _ := filepath.Abs("testdata")
	want := Defaults()
	want.BaseURL = "https://aap.example.com"
	want.InstanceName = "production"
	want.Production = true
	want.Proxy = "http://proxy.example.com:3128"
	want.Notifications = false
	want.MaskNames = []string{"customer_*"}
	want.ShowNames = []string{"demo_password"}
	want.Instances = []InstanceSettings{
		{Name: "staging", URL: "https://awx.example.com", AllowWrites: true, Confirm: ConfirmDestructive},
		{
			Name: "Plant-2", URL: "https://plant.example.com/awx", Production: true, IgnoreCertificateErrors: true,
			CAFile: filepath.Join(dir, "certs/plant.pem"), Proxy: "socks5://jump.example.com:1080",
		},
	}
	same(t, Loaded{Settings: want, Fixed: map[string]string{}}, mustLoad(t, "testdata/instances.yaml", nil))
}

// Users' files and deployments depend on these names. The snapshot may only grow.
func TestKeysAndVariables(t *testing.T) {
	all := append(options(new(Settings), ""), addedInstanceOptions(&InstanceSettings{Name: "NAME"}, "")...)
	for _, key := range structured() {
		all = append(all, option{key: key})
	}
	var got []string
	manual := read(t, "../../docs/settings.md")
	for _, o := range append(all, serviceOptions(new(Service), "")...) {
		got = append(got, cmp.Or(o.key, "-")+" "+cmp.Or(o.variable, "-")+"\n")
		for _, name := range []string{o.key, o.variable} {
			if name != "" && !strings.Contains(manual, "`"+name+"`") {
				t.Errorf("docs/settings.md does not describe %s", name)
			}
		}
	}
	same(t, slices.Sorted(strings.Lines(read(t, "testdata/names.txt"))), slices.Sorted(slices.Values(got)))
}

func TestNothingGivesDefaults(t *testing.T) {
	for _, file := range []string{"", filepath.Join(t.TempDir(), "absent.yaml"), write(t, ""), write(t, "# a note\n"), write(t, "---\n"), write(t, "port:\nservices:\ntoolsets:\nshell:\n")} {
		same(t, Loaded{Settings: Defaults(), Fixed: map[string]string{}}, mustLoad(t, file, nil))
	}
}

func TestSampleLoads(t *testing.T) {
	got := mustLoad(t, "../../docs/aap-mcp.sample.yaml", nil)
	if got.BaseURL != "https://aap.example.com" || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestUpstreamConfigLoads(t *testing.T) {
	got := mustLoad(t, testenv.Shared(t, "aap/aap-mcp.yaml"), nil)
	if len(got.Toolsets) != 7 || got.Toolsets[0].Name != "job_management" || len(got.Toolsets[0].Tools) != 48 || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
	for _, s := range got.Services {
		if _, err := os.Stat(s.LocalPath); err != nil || !s.Enabled {
			t.Errorf("%+v: %v", s, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "base_url: https://aap.example.com\nallow_write_operations: false\nenable_metrics: true\ndefault-page-size: 20\nservices:\n  - name: eda\ntoolset_modes:\n  essentials: on_demand\n"
	want := mustLoad(t, write(t, clean), nil)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":         "\ufeff" + clean,
		"UTF-16":      utf16,
		"capitals":    strings.ToUpper(clean),
		"quoted":      strings.NewReplacer("false", `"false"`, "true", `'True'`, "20", `"20"`).Replace(clean),
		"yes and no":  strings.NewReplacer("false", "no", "true", "yes").Replace(clean),
		"separators":  strings.NewReplacer("_", "-", "-page-", "_page_").Replace(clean),
		"marks":       "---\n" + clean + "---\n",
		"final slash": strings.Replace(clean, ".com", ".com//", 1),
		"merge":       "<<: {enable_metrics: false, base_url: 'https://aap.example.com'}\n" + strings.TrimPrefix(clean, "base_url: https://aap.example.com\n"),
	} {
		t.Run(name, func(t *testing.T) { same(t, want, mustLoad(t, write(t, text), nil)) })
	}
}

func TestBadFilesNameLineAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"\nallow_write_operations: maybe":                       "line 2: allow_write_operations must be true or false",
		"default-page-size: 201":                                "line 1: default-page-size must be a whole number from 1 to 200",
		"port: [1]":                                             "line 1: port takes one value",
		"request_timeout: 0":                                    "line 1: request_timeout must be a time above zero",
		"confirm: never":                                        `line 1: confirm must be one of ["writes" "destructive"]`,
		"base_url: aap.example.com":                             "line 1: base_url must be an address that starts with https://",
		"base_url: https://a/#/login":                           "line 1: base_url must be the server's address alone",
		"base_url: https://me:hunter2@a":                        "line 1: base_url must not hold a user name or password",
		"base_url: https://me:hunter2/x@a":                      "line 1: base_url must be an address",
		"base_url: https://me:12/hunter2@a":                     "line 1: base_url must be the server's address alone",
		"allowed_origins:\n- https://a\n- '*'":                  "line 3: allowed_origins must name each origin in full",
		"port: 1\nport: 2":                                      "line 2: mapping key \"port\" already defined at line 1; keep one",
		"enable_metrics: no\nEnable-Metrics: yes":               "line 2: \"Enable-Metrics\" is already set at line 1",
		"port: 1\n---\nport: 2":                                 "line 2: a second YAML document",
		"shell:\n\tenabled: true":                               "line 2: found character that cannot start any token; indent with spaces",
		"port: 1\n\n# caf\xe9 noir\n":                           "line 3: invalid trailing UTF-8 octet; save the file as UTF-8",
		"woodpecker:\n\u00a0\u00a0allow_write_operations: true": "line 2: pasted text left a no-break space",
		"port:\u00a01":                                          "line 1: pasted text",
		"```yaml\nport: 1\n```":                                 "line 1: pasted text",
		"port: a: b\n":                                          "line 1: mapping values are not allowed",
		"port: 1\nca_file: *nothing\n":                          "line 2: unknown anchor",
		"a: &a\n  <<: *a\n":                                     "contains itself",
		`ca_file: "C:\Users\me"`:                                "put a value with backslashes in single quotes",
		"base_url=https://a":                                    "line 1: the file must hold lines such as",
		"shell: true":                                           `line 1: shell must hold lines such as "enabled: true"`,
		"shell.enabled: true":                                   `line 1: write shell.enabled as "shell:"`,
		"shell:\n  banned_commands:\n  - ok\n  - '(a'":          "line 4: shell.banned_commands must hold regular expressions",
		"shell:\n  banned_commands:\n  - a: b":                  "line 3: shell.banned_commands must be a list",
		"shell:\n  unasked_folders: [.]":                        "line 2: shell.unasked_folders must hold full paths",
		"services: controller":                                  "line 1: services must be a list",
		"services:\n- eda":                                      "line 2: this service has no name",
		"services:\n- name: eda\n- name: EDA":                   "line 3: service eda is already set at line 2",
		"toolsets:\n  all: []":                                  `line 2: a toolset cannot be named "all"`,
		"toolsets:\n  Discover: []":                             `line 2: a toolset cannot be named "Discover"`,
		"toolsets:\n  a/b: []":                                  "line 2: the toolset name",
		"toolset_modes:\n  jobs: hidden":                        "line 2: toolset_modes.jobs must be one of",
		strings.Repeat("# x\n", 300_000):                        "over the limit of 1 MiB",
	} {
		file := write(t, text)
		_, err := Load(file, nil)
		if err == nil || !strings.HasPrefix(err.Error(), file) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestUnknownNamesWarn(t *testing.T) {
	file := write(t, "allow_writes_operation: true\ntimeout: 5\nshell:\n  enable: true\nservices:\n  - name: controler\n  - name: eda\n    localpath: x\nskills_instructions: perhaps\n")
	got := mustLoad(t, file, Env{"base_url": "https://a"})
	same(t, []string{
		file + ` line 1: unknown key "allow_writes_operation" is ignored; the nearest is "allow_write_operations"`,
		file + ` line 2: unknown key "timeout" is ignored; the nearest is "request_timeout"`,
		file + ` line 4: unknown key "shell.enable" is ignored; the nearest is "shell.enabled"`,
		file + ` line 6: unknown service "controler" is ignored; the nearest is "controller"`,
		file + ` line 8: unknown key "localpath" is ignored; the nearest is "local_path"`,
		file + ` line 9: skills_instructions must be true or false (or on or off), not "perhaps"; it is ignored`,
		"environment: base_url is ignored; the variable is spelled BASE_URL",
	}, got.Warnings)
	if got.AllowWrites || got.Shell.Enabled || !got.Skills.Instructions || got.BaseURL != "" {
		t.Errorf("an ignored name took effect: %+v", got.Settings)
	}
}

func TestModeFindsItsToolsetInAnySpelling(t *testing.T) {
	got := mustLoad(t, write(t, "toolset_modes: {my_jobs: off, Job-Management: off}\ntoolsets: {My-Jobs: []}"), nil)
	same(t, map[string]Mode{"My-Jobs": Off, "job_management": Off}, got.ToolsetModes)
}

func TestEnvironmentBeatsFile(t *testing.T) {
	file := write(t, "base_url: https://file\nport: 1\nskills_path: /skills\nallowed_origins: [https://file]\nconfirm: writes\nca_file: ca.pem")
	got := mustLoad(t, file, Env{
		"BASE_URL": "HTTP://Env:8052/", "MCP_PORT": "2", "SKILLS_PATH": "", "CONFIRM": "", "ELICITATION": " False ",
		"ALLOWED_ORIGINS": "https://A.example:443/, http://b:81,", "NODE_EXTRA_CA_CERTS": "/node.pem", "REQUEST_TIMEOUT": "1.5",
		"OAUTH2_ENABLED": "TRUE", "MCP_SERVER_URL": "https://mcp/", "OAUTH2_DISCOVERY_TIMEOUT": "3", "OAUTH2_DISCOVERY_MAX_RETRIES": "0",
		"OAUTH2_DISCOVERY_RETRY_DELAY_MS": "40", "OAUTH2_DISCOVERY_MAX_RETRY_DELAY_MS": "2m",
		"BEARER_TOKEN_OAUTH2_AUTHENTICATION": "hunter2", "REQUEST_STATE_SECRET": "hunter2", "ANALYTICS_KEY": "hunter2", "TELEMETRY_HMAC_KEY": "hunter2",
	})
	want := Defaults()
	want.BaseURL, want.Port, want.Confirm, want.Elicitation = "http://env:8052", 2, ConfirmWrites, false
	want.AllowedOrigins = []string{"https://a.example", "http://b:81"}
	want.CAFile, want.RequestTimeout = filepath.Join(filepath.Dir(file), "ca.pem"), 1500*time.Millisecond
	want.OAuth = OAuth{true, "https://mcp", 3 * time.Second, 0, 40 * time.Millisecond, 2 * time.Minute}
	same(t, Loaded{Settings: want, Fixed: map[string]string{
		"base_url": "BASE_URL", "port": "MCP_PORT", "skills_path": "SKILLS_PATH", "elicitation": "ELICITATION",
		"allowed_origins": "ALLOWED_ORIGINS", "request_timeout": "REQUEST_TIMEOUT",
	}}, got)

	node := filepath.Join(t.TempDir(), "node.pem")
	same(t, node, mustLoad(t, "", Env{"NODE_EXTRA_CA_CERTS": node}).CAFile)
}

func TestOnlyTrueTurnsAVariableOn(t *testing.T) {
	file := write(t, "allow_write_operations: true\nignore-certificate-errors: true\nenable_metrics: true")
	for _, name := range []string{"ALLOW_WRITE_OPERATIONS", "IGNORE_CERTIFICATE_ERRORS", "ENABLE_METRICS", "OAUTH2_ENABLED"} {
		for value, want := range map[string]string{
			"true": "on", "True": "on", "false": "off", "0": "off", "no": "off", "": "off",
			"1": "warned", "yes": "warned", "on": "warned", "true\r": "warned", `"true"`: "error", "maybe": "error",
		} {
			s, err := Load(file, Env{name: value})
			on := map[string]bool{"ALLOW_WRITE_OPERATIONS": s.AllowWrites, "IGNORE_CERTIFICATE_ERRORS": s.IgnoreCertificateErrors, "ENABLE_METRICS": s.Metrics, "OAUTH2_ENABLED": s.OAuth.Enabled}[name]
			if on != (want == "on") || (err != nil) != (want == "error") || (len(s.Warnings) > 0) != (want == "warned") {
				t.Errorf("%s=%q: on %v, %v, %v; want %s", name, value, on, s.Warnings, err, want)
			}
		}
	}
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	env := Env{"MCP_PORT": "http", "DEFAULT_PAGE_SIZE": "0", "ELICITATION": "never", "BASE_URL": "https://me:hunter2@a"}
	_, err := Load("", env)
	for name := range env {
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDotEnv(t *testing.T) {
	const text = `# a note
PLAIN=one two  # why
export SPACED = "two words" # why

EMPTY=
NOTED= # nothing
SECRET=a$BCD#e\f
HASH=#1
SINGLE='a\n"b"'
BANS="git\s+push\nkubectl\s+delete \"x\""
LINES='one
two'
LAST=1`
	want := Env{"PLAIN": "one two", "SPACED": "two words", "EMPTY": "", "NOTED": "", "SECRET": `a$BCD#e\f`, "HASH": "#1", "SINGLE": `a\n"b"`,
		"BANS": "git\\s+push\nkubectl\\s+delete \"x\"", "LINES": "one\ntwo", "LAST": "1"}
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r"), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
		got, err := ReadDotEnv(write(t, saved))
		if err != nil {
			t.Fatal(err)
		}
		same(t, want, got)
	}
	for _, absent := range []string{filepath.Join(t.TempDir(), ".env"), t.TempDir()} {
		if got, err := ReadDotEnv(absent); err != nil || !reflect.DeepEqual(got, Env{}) {
			t.Errorf("%s: got %v, %v", absent, got, err)
		}
	}
	for _, bad := range []string{"A='x\ny'\nhunter2\n", "A=1\n\nB=\"hunter2\n", "\n\nB='a' hunter2"} {
		if _, err := ReadDotEnv(write(t, bad)); err == nil || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func FuzzLoadAndEdit(f *testing.F) {
	f.Add("# a\nport: 1 # b\nshell:\n  enabled: &x true\nenable_metrics: *x\n")
	f.Add("{services: [{name: eda}], toolsets: {a: [b]}}")
	f.Add("# a\u2028\u2028\u2028\nport: 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		want, err := load("f", text, nil)
		if err != nil {
			return
		}
		file := write(t, text)
		if Set(file, 7, "port") != nil {
			same(t, text, read(t, file))
			return
		}
		got := mustLoad(t, file, nil)
		if got.Port != 7 || got.AllowWrites != want.AllowWrites || !reflect.DeepEqual(got.Shell, want.Shell) || len(got.Toolsets) != len(want.Toolsets) {
			t.Errorf("%q became %q", text, read(t, file))
		}
	})
}

// Any text loads or is refused by line, and any value survives in double quotes.
func FuzzDotEnv(f *testing.F) {
	f.Add("export A = \"b\\n\" # c\r\nD='e\nf'\n\nG: #h")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseDotEnv("f", text); err != nil && !strings.HasPrefix(err.Error(), "f line ") {
			t.Errorf("%q: %v", text, err)
		}
		value := strings.ReplaceAll(text, "\r", "")
		got, err := parseDotEnv("f", `A="`+escape.Replace(value)+"\"\nB=1")
		if err != nil {
			t.Fatal(err)
		}
		same(t, Env{"A": value, "B": "1"}, got)
	})
}
