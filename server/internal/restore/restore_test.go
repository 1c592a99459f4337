package restore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// restoreValue restores one field.
func restoreValue(sent, stored any) (any, error) {
	fields, err := Fields(nil, map[string]any{"variables": sent}, map[string]any{"variables": stored})
	return fields["variables"], err
}

// example is an edit, with its values in JSON. It has either want or refusal.
type example struct{ sent, stored, want, refusal string }

func checkExamples(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, c := range examples {
		got, err := restoreValue(vars.Decode(c.sent), vars.Decode(c.stored))
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) || scrub.Text(err.Error()) != err.Error() {
				t.Errorf("%s: got %v, %v; want a refusal with %q", name, got, err, c.refusal)
			}
		} else if want := scrub.Marshal(vars.Decode(c.want)); err != nil || string(scrub.Marshal(got)) != string(want) {
			t.Errorf("%s: got %s, %v; want %s", name, scrub.Marshal(got), err, want)
		}
	}
}

var text = scrub.Quote

// editOf is an example in which the model replaces a part of the text that it read.
func editOf(stored, old, new string) example {
	return example{
		sent:   text(strings.Replace(scrub.Text(stored), old, new, 1)),
		stored: text(stored),
		want:   text(strings.Replace(stored, old, new, 1)),
	}
}

func refused(e example, refusal string) example {
	e.refusal = refusal
	return e
}

const hostVariables = "---\n# ours\nrelease: 1.4.2\n\ndb_password: \"a\\\"b\"  # rotate\nansible_host: db1\n# old_token: t0\n"

func TestAMaskKeepsTheStoredValue(t *testing.T) {
	const key = "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAA\nQyNTUxOQAAACBx\n-----END OPENSSH PRIVATE KEY-----"
	checkExamples(t, map[string]example{
		"no mask":             {`{"a":1}`, `null`, `{"a":1}`, ""},
		"whole value":         {`"$masked$"`, `123456`, `123456`, ""},
		"unchanged text":      editOf(strings.ReplaceAll(hostVariables, "\n", "\r\n"), "", ""),
		"layout is kept":      editOf(hostVariables, "1.4.2", "2.0\nport: 9"),
		"comment by a mask":   editOf(hostVariables, "rotate", "rotated"),
		"a number's comment":  editOf("db_password: 0123456 # rotated 2023\n", "2023", "2024"),
		"one of two comments": refused(editOf("a: 1\n# password: one\n# password: two\n", "# password: $masked$\n", ""), "comment"),
		"one line of JSON":    editOf(`{"n": 9007199254740993, "pin": 1234, "port": 80}`, "80", "81"),
		"flow style":          editOf("db: {password: 'a b', port: 80}\n", "80", "81"),
		"vault block":         editOf("a: 1\ntoken: !vault |\n  x\n  y\n", "1", "2"),
		"anchor":              editOf("token: &t hunter\nother_token: *t\nport: 80\n", "80", "81"),
		"pasted key":          editOf("ssh_private_key: \""+key+"\"\nport: 80\n", "80", "81"),
		"YAML sent as map": {
			`{"db_password":"$masked$","ansible_host":"db1"}`, text(hostVariables),
			`{"ansible_host":"db1","db_password":"a\"b"}`, "",
		},
		"keys reordered": {
			text("b_token: $masked$ # b\na_token: $masked$"), text("a_token: one\nb_token: two # b"),
			text("b_token: two # b\na_token: one"), "",
		},
		"vault value": {
			text(`{"token": {"__ansible_vault": "$masked$"}}`), text("token: !vault |\n  $ANSIBLE_VAULT;1\n"),
			text(`{"token": {"__ansible_vault": "$ANSIBLE_VAULT;1\n"}}`), "",
		},
		"URL path": {`"https://u:$masked$@h/new.git"`, `"https://u:pw@h/old.git"`, `"https://u:pw@h/new.git"`, ""},

		"nothing stored":  {`{"new_token":"$masked$"}`, `{"token":"x"}`, "", "no stored value"},
		"renamed in text": refused(editOf(hostVariables, "db_password", "note"), "no stored value"),
		"mark removed":    {`{"name":"NOTE","value":"$masked$"}`, `{"name":"DB_PASSWORD","value":"abc"}`, "", "no longer masked"},
		"mask with more":  {`{"token":"$masked$2"}`, `{"token":"hunter"}`, "", "not certain"},
		"URL user":        {`"https://other:$masked$@h/a"`, `"https://u:pw@h/a"`, "", "not certain"},
		"URL made a path": {`"https://h/u:$masked$@h/a"`, `"https://u:hunter@h/a"`, "", "no longer masked"},
		"lost comment":    refused(editOf(hostVariables, "old_token", "older_token"), "comment"),
		"comment's mark":  refused(editOf("a: 1\n# name: DB_PASSWORD\n# value: hunter\n", "DB_PASSWORD", "NOTE"), "comment"),
		"command changed": {`"mysql -h other --password=$masked$"`, `"mysql -h db --password=pw"`, "", "not certain"},
	})
}

func TestItemsArePairedByWhatIsVisible(t *testing.T) {
	const users = `[{"login":"a","shell":"sh","password":"A"},{"login":"b","shell":"zsh","password":"B"}]`
	const unnamed = `[{"who":"a","zone":1,"token":"A"},{"who":"b","zone":2,"token":"B"}]`
	const uncertain = "not certain which stored item"
	masks := strings.NewReplacer(`"A"`, `"$masked$"`, `"B"`, `"$masked$"`)
	kept := func(stored, want string) example { return example{masks.Replace(want), stored, want, ""} }
	checkExamples(t, map[string]example{
		"one goes, one comes": kept(users, `[{"login":"b","shell":"zsh","password":"B"},{"login":"c","password":"C"}]`),
		"reversed":            kept(users, `[{"login":"b","shell":"zsh","password":"B"},{"login":"a","shell":"sh","password":"A"}]`),
		"traits swapped":      kept(users, `[{"login":"a","shell":"zsh","password":"A"},{"login":"b","shell":"sh","password":"B"}]`),
		"unnamed, moved":      kept(unnamed, `[{"who":"b","zone":3,"token":"B"},{"who":"a","zone":1,"token":"A"}]`),
		"namesakes": kept(`[{"name":"a","db":"x","password":"A"},{"name":"a","db":"y","password":"B"}]`,
			`[{"name":"a","db":"y","n":1,"password":"B"}]`),
		"the only item": kept(`[{"port":1,"password":"A"}]`, `[{"port":2,"password":"A"}]`),
		"a server goes": kept(`[{"name":"a","host":"h1","password":"A"},{"name":"b","host":"h2","password":"B"}]`,
			`[{"name":"b","host":"h2","password":"B"}]`),
		"alike, all back": kept(`{"tokens":["A","B"]}`, `{"tokens":["A","B","C"]}`),
		"in text": {
			text("u:\n- name: bo # second\n  password: $masked$"), text("u:\n- name: al\n  password: one\n- name: bo # second\n  password: two"),
			text("u:\n- name: bo # second\n  password: two"), "",
		},
		"reordered in text": {
			text("u:\n- name: bo\n  password: $masked$\n- name: al\n  password: $masked$"),
			text("u:\n- name: al\n  password: one\n- name: bo\n  password: two"),
			text("u:\n- name: bo\n  password: two\n- name: al\n  password: one"), "",
		},

		"a new name":      refused(kept(users, `[{"login":"c","shell":"sh","password":"A"}]`), uncertain),
		"a new login":     refused(kept(`[{"login":"a","name":"Admin","password":"A"}]`, `[{"login":"c","name":"Admin","password":"A"}]`), uncertain),
		"two claims":      refused(kept(users, `[{"login":"a","n":1,"password":"A"},{"login":"a","n":2,"password":"A"}]`), uncertain),
		"unnamed, mixed":  refused(kept(unnamed, `[{"who":"a","zone":2,"token":"A"}]`), uncertain),
		"alike, one less": refused(kept(`{"tokens":["A","B"]}`, `{"tokens":["B","C"]}`), uncertain),
	})
}

func TestWhatAReadDropsComesBack(t *testing.T) {
	const script = "{\"motd\": \"\\u001b[1mHi\\u001b[0m\", \"script\": \"a\\r\\nb\\u200b\\r\\nc\", \"po\\u200brt\": 80}"
	checkExamples(t, map[string]example{
		"CRLF":               editOf("a: 1\r\nb: 2\r\n", "2", "3"),
		"mixed line ends":    editOf("a: 1\r\n\r\nb: 2\n\nc: 4\r\n", "2", "3"),
		"byte-order mark":    editOf("\ufeffa: 1\nb: 2\n", "1", "3"),
		"joiner":             editOf("team: 👩\u200d💻 # \u200fours\nb: 2\n", "2", "3"),
		"escapes in JSON":    editOf(script, "80", "81"),
		"a line of a script": {`{"s":"a\nb\nd"}`, `{"s":"a\r\nb\u0007\r\nc"}`, `{"s":"a\r\nb\u0007\r\nd"}`, ""},
		"YAML read as data":  {`{"a":"x","b":3}`, text(`{a: "\e[0mx", b: 2}`), `{"a":"\u001b[0mx","b":3}`, ""},
		"an escape is fixed": editOf(`{a: "x\r\n", token: abcd}`, `\r`, ""),
		"a new text":         {`"new\ntext"`, `"old\r\nwords"`, `"new\ntext"`, ""},

		"moved":       {`{"banner":"Hi"}`, `{"motd":"\u001b[1mHi"}`, "", "would lose them"},
		"names alike": {`{"ab":1}`, `{"ab":1,"a\u200bb":2}`, "", "look the same"},
	})
}

func TestAAPsOwnMaskNeverReplacesAValue(t *testing.T) {
	checkExamples(t, map[string]example{
		"a placeholder": {`{"password":"$encrypted$"}`, `{"password":"$encrypted$"}`, `{"password":"$encrypted$"}`, ""},
		"a variable":    {text("db_password: $encrypted$\na: 2"), text("db_password: real\na: 1"), text("db_password: real\na: 2"), ""},
		"a URL":         {`"https://u:$encrypted$@h/b"`, `"https://u:pw@h/a"`, `"https://u:pw@h/b"`, ""},
		"prose":         {`"AAP shows $encrypted$ here"`, `"old"`, `"AAP shows $encrypted$ here"`, ""},
		"not stored":    {text("db_password: $encrypted$"), text("a: 1"), "", "no stored value"},
	})
}

func TestOnlyASecretsOwnDestinationCounts(t *testing.T) {
	for _, c := range []struct {
		document string // OLD is the value that changes
		refused  bool
	}{
		{"ntp_server: OLD\ndb_password: hunter", false},
		{"ntp_servers: [OLD]\npassword: hunter", false},
		{"dns_domain: OLD\nansible_become_password: hunter", false},
		{"backup_host: OLD\ndb_password: hunter", false},
		{"app: {url: OLD}\ndb: {password: hunter}", false},
		{"servers:\n- {name: a, host: OLD}\n- {name: b, host: b, password: hunter}", false},
		{"server: {port: OLD, password: hunter}", false},
		{"admin_email_address: OLD\npassword: hunter", false},
		{"no_proxy: OLD\npassword: hunter", false},
		{"db_url: https://db/OLD\ndb_password: hunter", false},

		{"db_host: OLD\ndb_password: hunter", true},
		{"postgres_hosts: [a, OLD]\nvault_db_password: hunter", true},
		{"db: {host: OLD}\ndb_password: hunter", true},
		{"ldapServer: OLD\nbind_password: hunter", true},
		{"backup_host: OLD\npassword: hunter", true},
		{"url: https://OLD/x\nheaders: {Authorization: hunter}", true},
		{"ansible_host: OLD\ndb_password: hunter", true},
		{"ansible_ssh_common_args: -J OLD\nansible_password: hunter", true},
		{"https_proxy: http://OLD\ngithub_token: hunter", true},
		{"servers:\n- {name: b, host: OLD, password: hunter}", true},
		{"ansible_host: !unsafe OLD\nansible_password: hunter", true},
		{"dns_api_url: https://OLD\napi_token: hunter", true},
		{"proxy_env: {https_proxy: OLD}\napi_token: hunter", true},
		{"db_hosts: {primary: OLD}\ndb_password: hunter", true},
		{"ldap_server1: OLD\nldap_password: hunter", true},
		{"pghost: OLD\ndb_password: hunter", true},
		{"db_host_name: OLD\ndb_password: hunter", true},
		{"AUTOMATION_ANALYTICS_URL: https://OLD\nREDHAT_PASSWORD: hunter", true},
	} {
		e := editOf(c.document, "OLD", "other")
		if c.refused {
			e.refusal = "goes"
		}
		checkExamples(t, map[string]example{c.document: e})
	}
	const hook = `{"url":"https://h/x","password":"$encrypted$"}`
	checkExamples(t, map[string]example{
		"host removed":     refused(editOf(hostVariables, "ansible_host: db1\n", ""), "ansible_host"),
		"host as a number": refused(editOf("a: 1\nansible_password: hunter", "a: 1", "ansible_host: 3405803777"), "ansible_host"),
		"a number stays":   editOf("a: 1\nhost: 7\npassword: hunter", "a: 1", "a: 2"),
		"URL in text":      refused(editOf("dsn_1: pg://u:pw@h/a", "@h", "@other"), "changes the host"),
		"URL query":        refused(editOf("pg://u:pw@h/a", "/a", "/a?host=other"), "the query"),
		"URL scheme":       {`"http://u:$masked$@h/a"`, `"https://u:pw@h/a"`, "", "changes the host"},
		"AAP's own mask":   {strings.Replace(hook, "//h", "//other", 1), hook, "", "url"},
	})
}

func TestACutDocumentIsRefusedWithoutItsMarker(t *testing.T) {
	var lines []string
	for i := range 4000 {
		lines = append(lines, fmt.Sprintf("setting_%d: on", i))
	}
	whole := strings.Join(lines, "\n")
	checkExamples(t, map[string]example{
		"both ends":           {text(strings.Join(slices.Concat(lines[:900], lines[3100:]), "\n")), text(whole), "", "would drop the rest"},
		"both ends, and more": {text(strings.Join(lines[:900], "\n") + strings.Repeat("\n# more", 6000)), text(whole), "", "would drop the rest"},
		"a big secret":        editOf("token: "+strings.Repeat("x", 33_000)+"\n"+strings.Join(lines[:800], "\n"), "setting_7: on", "setting_7: off"),
		"whole":               editOf(whole, "setting_7: on", "setting_7: off"),
		"something else":      {text("a: 1"), text(whole), text("a: 1"), ""},
	})
}

func FuzzFields(f *testing.F) {
	f.Add(scrub.Text(hostVariables)+"port: 9", hostVariables)
	f.Add("u:\n- {name: b, token: $masked$}\n- x", "u:\r\n- {name: b, token: 'a b'}\r\n")
	f.Add(`["https://u:$masked$@h/b", "a"]`, `["https://u:pw@h/a", "\u001b[0ma"]`)
	f.Fuzz(func(t *testing.T, sent, stored string) {
		got, err := restoreValue(sent, stored)
		if result := string(scrub.Marshal(got)); err == nil && strings.Contains(result, scrub.Mask) && !strings.Contains(stored, scrub.Mask) {
			t.Errorf("%q over %q would write a mask: %q", sent, stored, got)
		}
		stored = strings.ToValidUTF8(stored, "?") // as it is after JSON
		if len(stored) > repeatLimit/2 || strings.TrimSpace(stored) == "" {
			return
		}
		if got, err := restoreValue(scrub.Text(stored), stored); err != nil || got != stored {
			t.Errorf("%q, sent back as it was read, became %q, %v", stored, got, err)
		}
	})
}
