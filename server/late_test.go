package server_test

import (
	"context"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// slowPerson allows one question for each value that is sent to allow.
func slowPerson(t *testing.T) (s *servertest.Server, allow chan<- bool) {
	clicks := make(chan bool)
	window := &servertest.Window{Answer: func(ctx context.Context, _ approval.Request) approval.Decision {
		select {
		case <-clicks:
			return approval.Decision{Allow: true}
		case <-ctx.Done():
			return approval.Decision{}
		}
	}}
	settings := servertest.Settings("", "controller.hosts_destroy", "controller.hosts_create", "controller.hosts_list")
	return servertest.Start(t, server.Options{Demo: true, Settings: settings, Approver: window}), clicks
}

// untilEnded repeats a call for as long as its change goes on.
func untilEnded(client *servertest.Client, name, arguments string) servertest.Result {
	for {
		if result := client.Call(name, arguments); !result.IsError || !gjson.Get(result.Text, "state").Exists() {
			return result
		}
	}
}

func TestALateAllowIsSentAndCollected(t *testing.T) {
	for _, generation := range generations {
		s, allow := slowPerson(t)
		client := s.Impatient(servertest.Key, generation)
		for _, c := range []struct {
			tool, arguments string
			hosts           int64
		}{
			{"hosts_create", `{"name":"late01","inventory":1}`, 1}, // its name is then taken
			{"hosts_destroy", `{"id":"late01"}`, 0},                // its object is then gone
		} {
			id := gjson.Get(client.Fails(c.tool, c.arguments, "repeat this exact call"), "change_id").Str
			allow <- true
			eventually(t, "it is sent with no further call", func() bool {
				return gjson.Get(client.OK("hosts_list", `{"name":"late01"}`), "count").Int() == c.hosts
			})
			if c.hosts == 0 {
				other := untilEnded(s.Impatient(servertest.Key+"2", generation), c.tool, c.arguments)
				if !other.IsError || gjson.Get(other.Text, "change_id").Exists() {
					t.Errorf("another client got %s", other.Text)
				}
			}
			result := untilEnded(client, c.tool, c.arguments)
			if result.IsError || gjson.Get(result.Text, "change_id").Str != id {
				t.Errorf("%s: the repeat of %s got %s", c.tool, id, result.Text)
			}
		}
	}
}

func TestACallByNameJoinsOneByID(t *testing.T) {
	s, allow := slowPerson(t)
	client := s.Impatient(servertest.Key, servertest.Modern)
	host := gjson.Get(client.OK("hosts_list", `{"id":1}`), "results.0.name").Raw
	var id string
	eventually(t, "it waits", func() bool {
		reply := gjson.Parse(client.Fails("hosts_destroy", `{"id":1}`))
		id = reply.Get("change_id").Str
		return reply.Get("state").Str == "waiting"
	})
	byName := `{"id":` + host + `}`
	eventually(t, "it is joined", func() bool {
		return gjson.Get(client.Fails("hosts_destroy", byName), "change_id").Str == id
	})
	allow <- true
	if result := untilEnded(client, "hosts_destroy", byName); result.IsError {
		t.Errorf("got %s", result.Text)
	}
}
