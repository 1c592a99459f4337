package scrub

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// masked are texts with each secret between ‹ and ›.
var masked = []string{
	"---\nrelease: 1.4.2 # pinned\n\nplain_password: ‹two words›  # rotate\nport: 80",
	"db:\n  password: \"‹a\\\"b›\"\n  user: app",
	"api_token: '‹it''s›'\nx: 1",
	"password: ‹123›\npin: ‹1234›\nmax_tokens: 40000",
	"password: ‹folded\n  over lines›\nnext: 1",
	"ssh_key_data: |\n  ‹line one\n\n  line two›\nnext: 1",
	"password: !vault |\n  ‹$ANSIBLE_VAULT;1.1;AES256\n  6162›\nnext: 1",
	"password: &pw ‹hunter›\nnext: 1",
	"common: &pw ‹hunter›\npassword: *pw",
	"password:\n  ‹hunter›\nnext: 1",
	"passwords:\n  alice: ‹one›\n  # old\n  bob: \"‹two›\"\nnext: 1",
	"api_keys:\n- ‹one›\n- ‹two›\nnext: 1",
	"secrets:\n  - name: db\n    value: ‹one›\n    url: https://u:‹pw›@h/\nnext: 1",
	"tokens: [‹one›, \"‹two›\"]\nnext: 1",
	"db: {user: app, password: ‹one two›, port: 5}",
	"users:\n  - name: al\n    password: ‹one›\n  - password: ‹two›\n    name: bo",
	"env:\n  - name: DB_PASSWORD\n    value: ‹one›\n  - name: PORT\n    value: eighty",
	"# old_password: ‹one›\na: 1",
	"\"password\": ‹one›\n'token' : ‹two›",
	"password: \"‹{{ x | default('one') }}›\"",
	`{ "a": 1,  "dbPassword": "‹one›", "n": {"API-KEY": "‹two›"} }`,
	`ok: [web] => {"changed": false, "token": "‹one›", "pin": ‹12345›}`,
	`ok => {"stdout": "{\"password\": \"‹on\\\"e›\", \"a\": 1}"}`,
	`ok => {"stdout": "a: 1\npassword: ‹one two›\nb: 2", "msg": "secret: ‹x y›"}`,
	`ok => {"stdout": "A=1\nTOKEN=‹one›\nB=2", "cmd": ["login", "--password", "‹two›"]}`,
	"ok => {\n    \"passwords\": [\n        \"‹one›\",\n        \"‹two›\"\n    ],\n    \"a\": 1\n}",
	`item={'name': 'al', 'password': '‹one›'}`,
	`item={'key': 'db_password', 'value': '‹one›'}`,
	"PGPASSWORD=‹a&b;c› psql -h db; export API_TOKEN='‹x y›'",
	"[db]\npassword = ‹one two›\nuser = app",
	"Server=db;Pwd=‹one›;User=app",
	"login --password ‹one› --token=‹two› --user al:‹three›; sshpass -p ‹four› ssh h",
	`curl -H "Authorization: ‹Bearer abc›" -H 'X-Api-Key: ‹one›' https://h/`,
	"sent Authorization: Basic ‹dXNlcjpwYXNz› to it",
	"http://deploy:‹p@ss›@git.example.com/a.git and postgres://u:‹a/b›@db/x",
	"https://‹0123456789abcdef0123›@git.example.com/a.git",
	"https://h/x?a=1&access_token=‹one›&b=2",
	"posting to ‹https://hooks.slack.com/services/T0/B0/xyz›, then ‹http://chat/hooks/a1b2c3d4e5›",
	"slack_webhook_url: ‹https://example.com/x›",
	"-----BEGIN RSA PRIVATE KEY-----\n‹MIIE\nabc=›\n-----END RSA PRIVATE KEY-----\nnext",
	"saw ‹ghp_" + "0123456789abcdefghijklmnopqrstuvwxyz› and ‹eyJhbGciOiJI.eyJzdWIiOiIx.c2ln›.",
	"the db password is ‹Tr0ub4dor›, and with password: ‹hunter2› it failed",
	"mysql -uroot -p‹one› db; docker login -u al -p ‹two› registry; mkdir -p x; mysql -p‹three›",
	"CREATE USER al WITH PASSWORD '‹one›'; ALTER USER bo IDENTIFIED BY '‹two›'",
	"machine h login al password ‹hunter2›\nenable secret 5 ‹$1$mERr$hx5r›",
	"12:00 INFO db_password: ‹one two›\nvars.yml:3:token: ‹one two›\n> Authorization: ‹Token abc›",
	"PASSWORD=\"‹one\ntwo›\"\nenv[\"TOKEN\"] = \"‹three›\"",
	"<password>‹one›</password>",
	"ldap_bindpw: ‹one›\nrootpw: ‹two›\ndbpwd: ‹one›\nadminpass: ‹two›\nsnmp_community: ‹one›\ngithub_pat: ‹two›",
	"subscription-manager register --activationkey=‹one›; sshpass -p‹two› ssh -p22 h",
	"-----BEGIN PGP PRIVATE KEY BLOCK-----\n‹Version: 2 (Linux)\n\nlQOY›\n-----END PGP PRIVATE KEY BLOCK-----",
	"[web] -----BEGIN PRIVATE KEY-----\n‹[web] MIIE\n[web]› -----END PRIVATE KEY-----",
	"cmd:\n  - ldapsearch\n  - -w\n  - ‹one›\n  - --password\n  - ‹two›\n  - -x\nrc: 0",
	"mount -o user=al,password=‹one›,vers=3; snmp-server user al g v3 auth sha ‹one› priv aes 128 ‹two›",
	"Server=db;Password=‹one two›;User=al and al:‹one›@tcp(db:3306)/shop",
	"env:\n- value: \"‹a - {b›\"\n  name: DB_PASSWORD\n- value: eighty\n  name: project_key\n- value: ‹two›\n  name: TOKEN",
	"- value: ‹" + strings.Repeat("long", 100) + "›\n  note: x\n  name: DB_PASSWORD\n- name: TOKEN\n  key: a\n  value: ‹x›",
	"- default: ‹one›\n  type: password\n- type: password\n  variable: code\n  default: ‹two›\n- default: three",
	"a:\n- &a ‹one›\n- &b shown\nc: &c |\n  ‹two›\nd: &d\n  al: ‹three›\npassword: *a\ndb: {token: *c}\npasswords: *d",
	"a: {b: &b ‹one›, c: 1}\nd: !unsafe &d '‹two›'\ntokens: [*b, *d]\ne: &e {X-Own: ‹three›}\nheaders: *e",
	"uri:\n  headers:\n    X-Own: ‹one›\n    Accept: text/html\n  method: GET\ninputs: {username: al, code: ‹two›}",
	"kind: Secret\ndata:\n  url: ‹b25l›\n  b: \"{{ b | b64encode }}\"\n---\nkind: ConfigMap\ndata:\n  a: shown",
	"- data: {a: shown}\n  kind: ConfigMap\n- data:\n    a: ‹b25l›\n  kind: Secret\n- data: {a: shown}",
	"kind: Secret\nmetadata:\n  ownerReferences:\n  - kind: Deployment\ndata:\n  a: ‹b25l›",
	"stringData:\n  dsn: ‹one›\n  username: al",
	`ok => {"data": {"url": "‹b25l›"}, "kind": "Secret", "next": {"data": {"a": "shown"}}}`,
	`[{"data": {"url": "‹b25l›"}, "kind": "Secret"}, {"kind": "Secret", "data": {"a": "‹b25l›"}}, {"data": {"a": "b"}}]`,
	"password_store:\n  engine: keepass\n  al: ‹Summer2024›\n  passwords:\n    bo: ‹orange›\nnext: Summer2024",
	"cut short by AAP: https://deploy:‹hunt›…",
}

var untouched = []string{
	"password: \"{{ vault_db_password }}\"\ntoken: \"{{ lookup('env', 'T') }}\"\nsecret: ${SECRET}",
	"password: ''\ntoken:\nsecret: null\nuse_token: true\npin: ASK\napi_key: $encrypted$\npassword: $ask",
	"password_file: /etc/pw\ntoken_url: https://h/t\nsecret_name: db\nssh_key: ~/.ssh/id_rsa\npublic_key: ssh-rsa AAAA",
	"environment:\n  TOKEN:\n    from_secret: deploy_token\n  A: b",
	"AAP answered 401 Unauthorized to GET me/. AAP rejected the token: it is wrong, expired or revoked",
	"cannot check the token: aap.example.com:443 is down; the token is invalid",
	`missing argument "password". Accepted: name, password (required), token.`,
	"password - This field is required; call again with confirm_token=abc123def",
	"TASK [secrets : Write the password file] ***\nsecret-store : ok=3 changed=1\nfatal: [token-01]: FAILED!",
	"--- PASS: TestToken (0.00s)\nPWD=/Home/x\ntoken.go:12: if token == other {",
	"TOKEN=$(cat file) PASSWORD= run --password-stdin x -u 1000:1000 --ask-pass site.yml",
	"ssh://git@example.com:22/a.git https://example.com:8443/@me https://docs.example.com/webhooks/about-them",
	"-----BEGIN CERTIFICATE-----\nMIIE\n-----END CERTIFICATE-----",
	`ok => {"prompt": "Enter the password:", "echo": "no"}`,
	`header("Bearer " + name); the password policy; secret db-creds-2 not found`,
	"inputs:\n  fields:\n  - id: code\n    help_text: Yours\nheaders: [one, two]\nheaders:\n- one",
	"bypass: cache\ncompass: north\ncommunity: general\nfile_pat: x.log\nsee http://example.com:84…",
	"Basic authentication needs a Bearer token; naïve 日本語",
}

// parts returns a marked text as it is stored and as it is to be shown.
func parts(marked string) (raw, shown string) {
	for i, part := range strings.Split(strings.ReplaceAll(marked, "›", "‹"), "‹") {
		raw += part
		if i%2 == 1 {
			part = Mask
		}
		shown += part
	}
	return raw, shown
}

func TestText(t *testing.T) {
	for _, marked := range slices.Concat(masked, untouched) {
		raw, want := parts(marked)
		for _, text := range []string{raw, strings.ReplaceAll(raw, "\n", "\r\n"), "\uFEFF" + raw} {
			if got := Text(text); got != want {
				t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
				break
			}
		}
	}
}

func TestJSON(t *testing.T) {
	for _, marked := range []string{
		`{"z":9007199254740993,"a":1.50,"password":"‹x›","html":"<a&b>"}`,
		`{"passwords_needed_to_start":["ssh_password"],"ask_password":true,"token":"","tokens":12,"secret":null}`,
		`{"related":{"webhook_key":"/api/v2/job_templates/1/webhook_key/"},"webhook_key":"‹x›","host_config_key":"‹1›"}`,
		`{"inputs":{"username":"al","url":"https://h","code":"‹x›","password":"$encrypted$","become_password":"ASK"}}`,
		`{"inputs":{"fields":[{"id":"password","label":"Password","secret":true,"help_text":"Yours"}],"required":["password"],"dependencies":{"become_password":["become"]}}}`,
		`{"job_env":{"JOB_ID":"4","SHOP":"‹x›","ANSIBLE_OTHER":"‹y›","FLAG":"True","TOKEN":"**********"}}`,
		`{"notification_configuration":{"url":"‹https://h/x›","headers":{"X-Own":"‹x›","Content-Type":"text/plain"},"username":"bot"},"url":"/x/"}`,
		`{"changes":{"notification_configuration":["{\"url\": \"‹https://h/a›\"}","{\"url\": \"‹https://h/b›\"}"],"password":["‹a›","‹b›"]}}`,
		`{"changes":{"value":"{\"ANY\": \"‹x›\"}","inputs":"hidden"}}`,
		`[{"recipients":"‹https://h/x›"},{"recipients":"al@example.com"}]`,
		`{"extra_vars":"{\"release\": \"1.4.2\", \"inner\": \"a: 1\\npassword: ‹x›\"}"}`,
		`[{"default":"‹x›","type":"password"},{"variable":"api_key","default":"‹y›"},{"variable":"env","default":"prod"}]`,
		`{"secrets":[{"id":12345,"name":"deploy","value":"‹x›","events":["push"],"images":[],"note":"ours"}]}`,
		`{"client":"id-123456789","additional_options":{"git-username":"al","git-password":"‹x›"},"token":"‹y›"}`,
		`{"stdout_lines":["-----BEGIN PRIVATE KEY-----","‹MIIE›","‹abc=›","-----END PRIVATE KEY-----","done"]}`,
		`{"ansible_env":{"HOME":"/home/al","SHOP":"‹x›"}}`,
		`{"cmd":["login","--token","‹x›","now"]}`,
		`{"properties":{"password":{"type":"string","description":"The password"}}}`,
	} {
		raw, want := parts(marked)
		if got := string(builtIn.JSON([]byte(raw))); got != want {
			t.Errorf("JSON(%s)\n got %s\nwant %s", raw, got, want)
		}
	}
	for raw, want := range map[string]string{
		"{ \"pin\" : 123456 }\n":                  `{"pin":"$masked$"}`,
		`{"pass\u200bword":"x","a":"\u001b[1mb"}`: `{"password":"$masked$","a":"b"}`,
		"password: x":                             `"password: $masked$"`,
		"{\"a\":\"\xff\"}":                        "{\"a\":\"\uFFFD\"}",
	} {
		if got := builtIn.JSON([]byte(raw)); string(got) != want || !json.Valid(got) {
			t.Errorf("JSON(%q) = %s, want %s", raw, got, want)
		}
	}
}

func TestKnownValues(t *testing.T) {
	got := Text(`a p"w d/1 b p\"w d/1 c p%22w+d%2F1 d 1 mask`, `p"w d/1`, "1", "", "mask")
	if want := "a $masked$ b $masked$ c $masked$ d 1 mask"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	secrets := builtIn.Secrets([]byte(`{"extra_vars":"release: 1.4.2\npassword: \"a\\\"b\"\ntoken: $encrypted$","artifacts":{"deploy_key":"k1"}}`))
	if want := []string{`a"b`, "k1"}; !slices.Equal(secrets, want) {
		t.Errorf("Secrets = %q, want %q", secrets, want)
	}
}

// AAP cuts an event's output at about 1 KB, wherever that falls.
func TestKnownValueThatWasCut(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[31msaid correct-hor…\x1b[0m": "said $masked$…",
		`said a\"quo…`:                     "said $masked$…",
		"said cor…":                        "said cor…",
		"said correct-hor":                 "said correct-hor",
		"said correct-cow…":                "said correct-cow…",
	} {
		if got := Text(raw, "correct-horse", `a"quote`); got != want {
			t.Errorf("Text(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestClean(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[0;31mred\x1b[0m\r\nnext":             "red\nnext",
		"a\n10%\r50%\rdone\r\x1b[K\nb":             "a\ndone\nb",
		"\x1b]0;title\aa\x1b]8;;http://x\x1b\\b":   "ab",
		"\x1b]never closed\nnext\x1b(B\x1b":        "never closed\nnext",
		"a\x00\x7f\u0085\u202e\u200b\U000e0041\tb": "a\tb",
		"caf\xe9": "caf\uFFFD",
	} {
		if got := Clean(raw); got != want {
			t.Errorf("Clean(%q) = %q, want %q", raw, got, want)
		}
	}
}
