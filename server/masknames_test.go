package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// setVariables makes the arguments that replace the variables of the demo's first host.
func setVariables(yaml string) string { return fmt.Sprintf(`{"id":1,"variables":%q}`, yaml) }

func TestMaskNamesAndShowNamesReachRepliesButShowNamesNoRecord(t *testing.T) {
	const door, first, second = "open-sesame", "Zx9FAKEfirst7Lm2", "Zx9FAKEsecond7Lm2"
	settings := servertest.Settings("", "controller.hosts_partial_update", "controller.hosts_retrieve")
	settings.MaskNames, settings.ShowNames = []string{"door_*"}, []string{"sample_token"}
	s := servertest.Start(t, server.Options{Demo: true, Settings: settings, Approver: &servertest.Window{}})
	client := s.Connect("/mcp", servertest.Key)

	for _, token := range []string{first, second} {
		edited := client.OK("hosts_partial_update", setVariables("door_word: "+door+"\nsample_token: "+token))
		for _, reply := range []string{edited, client.OK("hosts_retrieve", `{"id":1}`)} {
			if strings.Contains(reply, door) || !strings.Contains(reply, token) {
				t.Errorf("the reply is %s", reply)
			}
		}
	}
	client.Fails("hosts_retrieve", `{"id":"sample_token: `+first+`"}`, first)
	if reply := client.Fails("hosts_retrieve", `{"id":"door_word: `+door+`"}`); strings.Contains(reply, door) {
		t.Errorf("the error is %s", reply)
	}
	for _, value := range []string{door, first, second} {
		if log := auditText(t, s); strings.Contains(log, value) {
			t.Errorf("%s is in the audit log:\n%s", value, log)
		}
	}

	settings.MaskNames, settings.ShowNames = nil, nil
	if err := s.Apply(settings, server.Tokens{}); err != nil {
		t.Fatal(err)
	}
	if reply := client.OK("hosts_retrieve", `{"id":1}`); !strings.Contains(reply, door) || strings.Contains(reply, second) {
		t.Errorf("with neither setting, the reply is %s", reply)
	}
}
