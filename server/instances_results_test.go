package server_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestHintsLeadBackToTheirInstance(t *testing.T) {
	p := startPair(t, func(o *server.Options) { o.Approver = &servertest.Window{} })
	first := p.client.OK("hosts_list", `{"aap_instance":"staging","page_size":1}`)
	expectAnswerFrom(t, "Staging", p.client.OK("hosts_list", gjson.Get(first, "next_page").Raw))

	templates := p.client.OK("job_templates_list", `{"aap_instance":"staging"}`)
	var launched servertest.Result
	for _, id := range gjson.Get(templates, "results.#.id").Array() {
		launched = p.client.Call("job_templates_launch_create", `{"aap_instance":"staging","id":`+id.Raw+`}`)
		if !launched.IsError {
			break
		}
	}
	found := p.client.OK("search_tools", `{"query":"labels","aap_instance":"staging"}`)
	for member, result := range map[string]string{"next": launched.Text, "note": found} {
		if !strings.HasSuffix(gjson.Get(result, member).Str, ". Pass aap_instance=Staging.") {
			t.Errorf("%s does not name the instance: %s", member, result)
		}
	}
	expectAnswerFrom(t, "Staging", found)
	expectAnswerFrom(t, "Staging", p.client.OK("discover", `{"aap_instance":"staging"}`))
	expectAnswerFrom(t, "", p.client.OK("search_tools", `{"query":"labels"}`))
}

func TestAWrappedDocumentIsNotStored(t *testing.T) {
	const update = "hosts_variable_data_update"
	gateway := testenv.StartReplay(t, "gateway")
	settings := servertest.Settings(gateway.URL, "controller."+update, "controller.hosts_partial_update")
	settings.Instances = []config.InstanceSettings{{Name: "lab"}}
	tokens := server.Tokens{AAP: testenv.Token}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: tokens, Approver: &servertest.Window{}})
	client := s.Connect("/mcp", servertest.Key)

	const own = `{"result":{"port":80}}`
	const read = `{"aap_instance":"default","result":{"port":80}}`
	for _, arguments := range []string{
		`{"id":1,"requestBody":` + read + `}`,
		`{"id":1,"requestBody":` + own + `}`,
		`{"id":1,"requestBody":{"variables":` + read + `}}`,
		`{"id":1,"added":true,` + read[1:],
	} {
		client.Fails(update, arguments, "only wrap", "Nothing was changed")
	}
	client.Fails("hosts_partial_update", `{"id":1,"variables":`+read+`}`, "only wrap")

	client.Call(update, `{"id":1,"requestBody":{"variables":`+own+`}}`)
	settings.Instances = nil
	if err := s.Apply(settings, tokens); err != nil {
		t.Fatal(err)
	}
	client.Call(update, `{"id":1,"requestBody":`+own+`}`)
	writes := gateway.TakeWrites()
	if len(writes) != 2 || string(writes[0].Body) != own || string(writes[1].Body) != own {
		t.Errorf("a variable named result was sent as %+v", writes)
	}
}

func TestAWriteThatNeverLeftIsNotRun(t *testing.T) {
	p := startPair(t, func(o *server.Options) {
		o.Settings.Instances = append(o.Settings.Instances,
			config.InstanceSettings{Name: "dead", URL: deadAddress(), AllowWrites: true},
			config.InstanceSettings{Name: "tokenless", URL: o.Settings.Instances[0].URL, AllowWrites: true})
	})
	p.SetToken("dead", "token-for-dead")
	const label = `{"name":"new","organization":1,"aap_instance":`
	p.client.Fails("labels_create", label+`"dead"}`, "unreachable", "Nothing was sent")
	p.client.Fails("labels_create", label+`"tokenless"}`, "login --instance tokenless", "Nothing was sent")
	records := auditedCalls(t, p.Server)
	if len(records) != 2 || records[0].Get("outcome").Str != "not_run" || records[1].Get("outcome").Str != "not_run" {
		t.Errorf("recorded %s", records)
	}
}

func TestTheOnlyInstanceIsCalledProductionInAQuestion(t *testing.T) {
	client := startDemo(t, func(o *server.Options) { o.Settings.Production = true }).Connect("/mcp", servertest.Key)
	client.Fails("hosts_partial_update", `{`+renameHost+`}`, "on the production instance?")
}

func TestAWriteIsNotSteeredToAnotherInstance(t *testing.T) {
	settings := servertest.Settings(testenv.StartReplay(t, "awx").URL, "gateway.teams_create")
	settings.Instances = []config.InstanceSettings{
		{Name: "platform", URL: testenv.StartReplay(t, "gateway").URL, AllowWrites: true},
	}
	s := servertest.Start(t, server.Options{Settings: settings, Tokens: server.Tokens{AAP: testenv.Token}})
	s.SetToken("platform", testenv.Token)
	awaitWholeLoad(t, s)
	client := s.Connect("/mcp", servertest.Key)
	client.Fails("teams_create", `{"aap_instance":"default"}`, "offered on platform. Ask the user before")
}
