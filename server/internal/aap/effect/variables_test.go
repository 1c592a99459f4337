package effect_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

const commented = `---
# Owned by the web team
port: 80   # public
db:
  host: db1
  password: 'FAKE-db'
  pool: 5
api_token: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  FAKE6231
defaults: &defaults
  retries: 3
worker:
  <<: *defaults
env:
- name: MODE
  value: live
- name: DB_PASSWORD
  value: abc
# old_password: FAKE-old
`

func onHost(arguments string) string { return `{"kind":"host","id":"web01",` + arguments + `}` }

func (s *store) lastPreview(t *testing.T) string {
	t.Helper()
	asked, _ := s.window.Take()
	if len(asked) == 0 {
		t.Fatal("nobody was asked")
	}
	return render(asked[len(asked)-1].Preview)
}

// withoutChangeID takes out the one member that differs from call to call.
func withoutChangeID(reply string) string {
	return regexp.MustCompile(`,"change_id":"[^"]+"`).ReplaceAllString(reply, "")
}

func TestEditVariablesChangesOnlyWhatIsNamed(t *testing.T) {
	s := startStore(t)
	big := bigDocument(5000)
	s.put(commented + big)
	reply := s.OK("edit_variables", onHost(
		`"set":{"port":8080,"db.pool":5,"env.0.value":"test","big":9007199254740993},"unset":["setting_7","absent"]`))

	want := strings.NewReplacer("port: 80 ", "port: 8080 ", "live", "test", "setting_7: value 7 # why\n", "").Replace(commented + big)
	if s.stored() != want+"big: 9007199254740993\n" {
		t.Errorf("stored:\n%.700s", s.stored())
	}
	const wantReply = `{"id":1,"name":"web01","changed":[{"variable":"big","new":9007199254740993},` +
		`{"variable":"env.0.value","old":"live","new":"test"},{"variable":"port","old":80,"new":8080},` +
		`{"variable":"setting_7","old":"value 7"}],"unchanged":["db.pool","absent"]}`
	if withoutChangeID(reply) != wantReply {
		t.Errorf("the reply is %s", reply)
	}
	contains(t, "the preview", s.lastPreview(t), "Edit the variables of a host: web01", "change variables.port: [80] -> [8080]",
		"change variables.setting_7: [value 7] -> []", "!setting_8", "!db1", "!pool")
}

func TestEditVariablesKnowsEachKind(t *testing.T) {
	s := startStore(t)
	for kind, want := range map[string]string{
		"host": "hosts variables", "group": "groups variables", "inventory": "inventories variables",
		"job_template": "job_templates extra_vars", "workflow_job_template": "workflow_job_templates extra_vars",
	} {
		collection, field, _ := strings.Cut(want, " ")
		s.put("")
		s.OK("edit_variables", fmt.Sprintf(`{"kind":%q,"id":1,"set":{"kind":%[1]q}}`, kind))
		s.mu.Lock()
		got := fmt.Sprint(s.patches, strings.TrimSpace(s.object[field].(string)))
		s.mu.Unlock()
		if got != "[v2/"+collection+"/1/]kind: "+kind {
			t.Errorf("%s: %s", kind, got)
		}
	}
}

func TestEditVariablesRefuses(t *testing.T) {
	s := startStore(t)
	s.put(commented)
	for arguments, word := range map[string]string{
		`"set":{"defaults.retries":5}`:                           "alias",
		`"set":{"env.1.name":"NOTE"}`:                            "no longer masked",
		`"unset":["env.0","env.1.name"]`:                         "no longer masked",
		`"set":{"db.host":"other"}`:                              "where that secret goes",
		`"set":{"db":{"host":"other","password":"$masked$"}}`:    "where that secret goes",
		`"set":{"ansible_host":"other"}`:                         "where that secret goes",
		`"set":{"copy_password":"$masked$"}`:                     "no stored value",
		`"set":{"new_password":"$encrypted$"}`:                   "no stored value",
		`"set":{"note":"$ask"}`:                                  "in clear",
		`"set":{"note":"a [... 500 characters left out ...] b"}`: "was cut",
		`"set":{"port.number":1}`:                                "single value",
		`"set":{"port":1},"unset":["port"]`:                      "port",
		`"set":{}`:                                               "give the variables",
		`"set":["port"]`:                                         "set cannot be read",
	} {
		contains(t, arguments, s.Fails("edit_variables", onHost(arguments), word, "Nothing was changed"), "!FAKE")
	}
	if asked, _ := s.window.Take(); len(asked) > 0 || s.stored() != commented {
		t.Errorf("asked %d times, and stored:\n%s", len(asked), s.stored())
	}

	s.OK("edit_variables", onHost(`"set":{"db.host":"other","db.password":"new-one","ntp_server":"a"},"unset":["env.0"]`))
	s.OK("edit_variables", onHost(`"set":{"db":{"host":"other","password":"$masked$","pool":6}}`))
	contains(t, "the variables", s.stored(), "host: other\n  password: 'new-one'\n  pool: 6", "value: abc", "!MODE")
}

func TestEditVariablesRemovesAServerFromAList(t *testing.T) {
	s := startStore(t)
	const second = "- {name: b, host: h2, password: FAKE-b}\n"
	s.put("dbs:\n- {name: a, host: h1, password: FAKE-a}\n" + second)
	s.OK("edit_variables", onHost(`"unset":["dbs.0"]`))
	if s.stored() != "dbs:\n"+second {
		t.Errorf("stored %q", s.stored())
	}
}

func TestAGuessAtASecretLearnsNothing(t *testing.T) {
	s := startStore(t)
	for _, form := range []string{
		`"set":{"db.password":"GUESS"}`,
		`"set":{"db":{"host":"db1","password":"GUESS","pool":5}}`,
		`"set":{"db.password":"GUESS","db.host":"other"}`,
		`"set":{"db.password":"other","note":"GUESS"},"unset":["note2"]`,
	} {
		outcome := func(guess string) string {
			s.put(commented)
			reply := s.OK("edit_variables", onHost(strings.Replace(form, "GUESS", guess, 1)))
			return strings.ReplaceAll(fmt.Sprint(withoutChangeID(reply), s.lastPreview(t), s.patches), guess, "GUESS")
		}
		right, wrong := outcome("FAKE-db"), outcome("FAKE-no")
		if right != wrong || !strings.Contains(right, `"changed":[{"variable":"db`) {
			t.Errorf("%s gave\n%s\nand\n%s", form, right, wrong)
		}
	}
}

func TestEditVariablesAsksForASecret(t *testing.T) {
	s := startStore(t, func(settings *config.Settings) { settings.ShowNames = []string{"shown_*"} })
	for _, secret := range []string{"FAKE-typed", "FAKE: 'a' #b", "FAKE\nlines\n"} {
		s.window.Answer = func(_ context.Context, r approval.Request) approval.Decision {
			typed := map[string]string{}
			for _, field := range r.Secrets {
				typed[field.Name] = secret
			}
			return approval.Decision{Allow: true, Secrets: typed}
		}
		s.put(commented + "# type $ask here\n")
		reply := s.OK("edit_variables", onHost(`"set":{"env.1.value":"$ask","smtp":{"password":"$ask"}}`))
		contains(t, "the reply and the next read", reply+s.read(), "env.1.value", "# type $ask here", "!FAKE")
		contains(t, "the preview", s.lastPreview(t), "variables.env.1.value: [$masked$] -> [$ask]")
		contains(t, "the variables", asJSON(parsed(t, s.stored())), `"value":`+asJSON(secret), `"smtp":{"password":`+asJSON(secret))
	}
	s.Fails("edit_variables", onHost(`"set":{"shown_password":"$ask"}`), "show_names")

	s.OK("edit_variables", onHost(`"set":{"env.1.value":"FAKE-given"}`))
	s.Fails("edit_variables", onHost(`"set":{"env.1.value":"FAKE-refused","defaults.retries":1}`), "alias")
	contains(t, "the audit log", s.audit(t), "env.1.value", "!FAKE")
}

func TestEditVariablesKeepsAnEditMadeMeanwhile(t *testing.T) {
	s := startStore(t)
	s.put("port: 80\nowner: al\n")
	s.window.Answer = func(context.Context, approval.Request) approval.Decision {
		s.put("port: 80\nowner: bo # since today\n")
		return approval.Decision{Allow: true}
	}
	s.OK("edit_variables", onHost(`"set":{"port":81}`))
	if asked, _ := s.window.Take(); len(asked) != 1 || s.stored() != "port: 81\nowner: bo # since today\n" {
		t.Errorf("asked %d times, and stored %q", len(asked), s.stored())
	}
}

func TestCallsSideBySideAllTakeEffect(t *testing.T) {
	s := startStore(t, func(settings *config.Settings) { settings.Confirm = config.ConfirmDestructive })
	const calls = 8
	var running sync.WaitGroup
	for i := range calls {
		running.Go(func() { s.Call("edit_variables", onHost(fmt.Sprintf(`"set":{"v%d":1}`, i))) })
	}
	running.Wait()
	if len(parsed(t, s.stored())) != calls {
		t.Errorf("stored %q", s.stored())
	}
}

func TestEditVariablesNeedsTheEditTool(t *testing.T) {
	s := startStore(t, func(settings *config.Settings) {
		*settings = servertest.Settings(settings.BaseURL, "controller.edit_variables", "controller.groups_partial_update")
	})
	s.Fails("edit_variables", onHost(`"set":{"a":1}`), "hosts_partial_update")
	s.OK("edit_variables", `{"kind":"group","id":1,"set":{"a":1}}`)
}
