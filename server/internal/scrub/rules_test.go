package scrub

import (
	"slices"
	"strings"
	"testing"
)

func checkText(t *testing.T, rules *Rules, marked string, known ...string) {
	t.Helper()
	raw, want := parts(marked)
	if got := rules.Text(raw, known...); got != want {
		t.Errorf("Text(%q)\n got %q\nwant %q", raw, got, want)
	}
}

func checkJSON(t *testing.T, rules *Rules, marked string, known ...string) {
	t.Helper()
	raw, want := parts(marked)
	if got := string(rules.JSON([]byte(raw), known...)); got != want {
		t.Errorf("JSON(%s)\n got %s\nwant %s", raw, got, want)
	}
}

func TestMaskNames(t *testing.T) {
	rules := NewRules([]string{"Shop_*", "*_site_*code", "both"}, []string{"both"})
	for _, marked := range []string{
		"shop_dir: ‹/srv/shop›\nSHOP_URL: \"‹https://h/x›\"\nshop_on: ‹true›\nworkshop_dir: /srv\nboth: ‹1›",
		"shop_db:\n  host: ‹db1›\n  ports: [‹1›, ‹2›]\nnext: 1",
		"shop_db: {host: ‹db1›}\nshop_none: ''\nshop_new: $ask",
		"our_site_zip_code: ‹12›\nour_site_code_page: 12",
		`ok: [web] => {"shop_dir": "‹/srv›", "dir": "/srv"}`,
		"12:00 INFO shop_dir: ‹north gate›\nrun SHOP_DIR=‹/srv› --shop-dir ‹/srv› app.shop_dir=‹x›",
		"item={'key': 'shop_dir', 'value': '‹/srv›'} <shop_dir>‹/srv›</shop_dir>",
	} {
		checkText(t, rules, marked)
	}
	checkJSON(t, rules, `{"shop_dir":"‹/srv›","shop_db":{"host":"‹db1›","all":["‹a›"]},"env":[{"value":"‹/x›","name":"SHOP_DIR"}],"dir":"/srv"}`)

	got := rules.Secrets([]byte(`{"extra_vars":"shop_word: north\nshop_on: true\nword: south"}`))
	if !slices.Equal(got, []string{"north"}) {
		t.Errorf("Secrets = %q", got)
	}
}

func TestShowNames(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1", 18)
	rules := NewRules(nil, []string{"DEMO_*"})
	checkText(t, rules, "demo_password: abc123\ndemo_token: "+token+"\npassword: ‹abc›\npasswords:\n  demo_al: one\n  bo: ‹two›")
	checkJSON(t, rules, `{"demo_token":"`+token+`","password":"‹x›","env":[{"name":"demo_password","value":"x"}]}`)
	checkJSON(t, rules, `{"id":1,"variables":"demo_password: x","extra_data":{"id":2,"demo_password":"x"}}`)
	checkText(t, rules.ForAudit(), "demo_password: ‹abc123›")
	if !rules.Shows("demo_password") || rules.Shows("password") || rules.Shows("demo_private_key") || rules.SecretKey("demo_password") {
		t.Error("Shows and SecretKey disagree with the masks")
	}
}

func TestShowNamesHasLimits(t *testing.T) {
	rules := NewRules(nil, []string{"*"})
	ours := "aapmcp_" + strings.Repeat("a1", 16)
	for _, marked := range []string{
		`{"inputs":{"password":"‹x›","code":"‹y›","more":"‹z›"},"password":"x"}`,
		`{"changes":{"inputs":"{\"password\": \"‹x›\"}","value":"{\"ANY\": \"‹x›\"}","variables":"password: x"}}`,
		`{"variables":"a: &a ‹x›\ninputs:\n  password: ‹y›\n  code: *a\nheaders: {Authorization: ‹z›}\npassword: x"}`,
		`{"wg_private_keys":{"al":"‹x›"},"variables":"wg_private_key:\n  al: ‹x›\nwebhook_key: ‹x›"}`,
		`{"job_env":{"SHOP":"‹x›"},"notification_configuration":{"url":"‹https://h/x›","token":"‹x›"}}`,
		`{"spec":[{"variable":"code","type":"password","default":"‹x›"}]}`,
		`{"id":3,"token":"‹x›","scm_url":"https://al:‹x›@h/"}`,
		`{"webhook_key":"‹x›","name":"deploy","value":"‹x›","events":["push"]}`,
		`{"pem":"-----BEGIN PRIVATE KEY-----\n‹MIIE›\n-----END PRIVATE KEY-----","wg_private_key":"‹x›"}`,
		`{"pem":["-----BEGIN PRIVATE KEY-----","‹MIIE›","-----END PRIVATE KEY-----"]}`,
		`{"client_token":"‹` + ours + `›","token":"‹the-aap-token›","text":"token: ‹` + ours + `›"}`,
	} {
		checkJSON(t, rules, marked, "the-aap-token")
	}
}

func TestRulesTravelInAContext(t *testing.T) {
	ctx := WithRules(t.Context(), NewRules([]string{"code"}, nil))
	if !RulesOf(ctx).SecretKey("CODE") || RulesOf(t.Context()).SecretKey("CODE") {
		t.Error("the rules of one context reached another, or were lost")
	}
}
