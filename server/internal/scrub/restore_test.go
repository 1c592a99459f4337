package scrub

import (
	"strings"
	"testing"
)

func TestRestore(t *testing.T) {
	const vars = "---\n# ours\nrelease: 1.4.2\n\ndb_password: \"a\\\"b\"  # rotate\nansible_host: db1\n# old_token: t0\n"
	read := Text(vars)
	text := Quote
	edited := func(s, old, new string) string { return text(strings.Replace(s, old, new, 1)) }
	const users = `{"users":[{"name":"al","password":"pw-al"},{"name":"bo","password":"pw-bo"}]}`
	const hook = `{"url":"https://h/x","headers":{"Authorization":"abcd"},"password":"$encrypted$"}`

	for name, c := range map[string]struct{ sent, stored, want, refusal string }{
		"no mask":          {`{"a":1}`, `null`, `{"a":1}`, ""},
		"whole value":      {`"$masked$"`, `123456`, `123456`, ""},
		"unchanged text":   {text(read), text(strings.ReplaceAll(vars, "\n", "\r\n")), text(strings.ReplaceAll(vars, "\n", "\r\n")), ""},
		"layout is kept":   {edited(read, "1.4.2", "2.0\nport: 9"), text(vars), edited(vars, "1.4.2", "2.0\nport: 9"), ""},
		"YAML sent as map": {`{"db_password":"$masked$","ansible_host":"db1"}`, text(vars), `{"ansible_host":"db1","db_password":"a\"b"}`, ""},
		"keys reordered":   {text("b_token: $masked$\na_token: $masked$"), text("a_token: one\nb_token: two"), text(`{"a_token":"one","b_token":"two"}`), ""},
		"vault value":      {text(`{"token": {"__ansible_vault": "$masked$"}}`), text("token: !vault |\n  $ANSIBLE_VAULT;1\n"), text(`{"token":{"__ansible_vault":"$ANSIBLE_VAULT;1\n"}}`), ""},
		"vault block":      {text("a: 2\ntoken: !vault |\n  $masked$\n"), text("a: 1\ntoken: !vault |\n  x\n  y\n"), text("a: 2\ntoken: !vault |\n  x\n  y\n"), ""},
		"big number":       {text(`{"n": 9007199254740993, "pin": "$masked$"}`), text(`{"pin": 1234}`), text(`{"n": 9007199254740993, "pin": 1234}`), ""},
		"item removed":     {`{"users":[{"name":"bo","password":"$masked$"}]}`, users, `{"users":[{"name":"bo","password":"pw-bo"}]}`, ""},
		"item removed in text": {text("u:\n- name: bo\n  password: $masked$"), text("u:\n- name: al\n  password: one\n- name: bo\n  password: two"),
			text(`{"u":[{"name":"bo","password":"two"}]}`), ""},
		"URL path": {`"https://u:$masked$@h/new.git"`, `"https://u:pw@h/old.git"`, `"https://u:pw@h/new.git"`, ""},

		"nothing stored":   {`{"new_token":"$masked$"}`, `{"token":"x"}`, "", "no stored value"},
		"renamed in text":  {edited(read, "db_password", "note"), text(vars), "", "no stored value"},
		"another's secret": {`{"users":[{"name":"al"},{"name":"eve","password":"$masked$"}]}`, users, "", "no stored value"},
		"mark removed":     {`{"name":"NOTE","value":"$masked$"}`, `{"name":"DB_PASSWORD","value":"hunter"}`, "", "no longer masked"},
		"mask with more":   {`{"token":"$masked$2"}`, `{"token":"hunter"}`, "", "not certain"},
		"URL host":         {`"https://u:$masked$@other/a"`, `"https://u:pw@h/a"`, "", "changes the host"},
		"URL scheme":       {`"http://u:$masked$@h/a"`, `"https://u:pw@h/a"`, "", "changes the host"},
		"URL made a path":  {`"https://h/u:$masked$@h/a"`, `"https://u:hunter@h/a"`, "", "no longer masked"},
		"URL in text":      {text("dsn_1: pg://u:$masked$@other/a"), text("dsn_1: pg://u:pw@h/a"), "", "changes the host"},
		"sibling host":     {edited(read, "db1", "other"), text(vars), "", "ansible_host"},
		"host removed":     {edited(read, "ansible_host: db1\n", ""), text(vars), "", "ansible_host"},
		"url a level up":   {`{"url":"https://other/x","headers":{"Authorization":"$masked$"}}`, hook, "", `"url"`},
		"AAP's own mask":   {`{"url":"https://other/x","password":"$encrypted$"}`, hook, "", `"url"`},
		"lost comment":     {edited(read, "old_token", "older_token"), text(vars), "", "comment"},
		"command changed":  {`"mysql -h other --password=$masked$"`, `"mysql -h db --password=pw"`, "", "not certain"},
	} {
		value := func(s string) any { return parseDocument("[" + s + "]").([]any)[0] }
		got, err := Restore("variables", value(c.sent), value(c.stored))
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) || Text(err.Error()) != err.Error() {
				t.Errorf("%s: got %v, %v; want a refusal with %q", name, got, err, c.refusal)
			}
		} else if err != nil || string(Marshal(got)) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, Marshal(got), err, c.want)
		}
	}
}

func FuzzRestore(f *testing.F) {
	for _, sample := range masked {
		stored, sent := parts(sample)
		f.Add(sent+"\nport: 9", stored)
	}
	f.Fuzz(func(t *testing.T, sent, stored string) {
		got, err := Restore("variables", sent, stored)
		if err == nil && holds(got, Mask) && !strings.Contains(stored, Mask) {
			t.Errorf("%q over %q would write a mask: %q", sent, stored, got)
		}
	})
}
