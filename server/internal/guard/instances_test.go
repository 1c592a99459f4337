package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

var allowRepeats = approval.Decision{Allow: true, Grant: true}

func withToken(issued Reply) string {
	return fmt.Sprintf(`{"id":1,"confirm_token":%q}`, gjson.Get(issued.Text, "confirm_token").Str)
}

func eliciting(answer *Answer) func(*Call) {
	return func(c *Call) {
		c.CanElicit = true
		c.Answer = answer
	}
}

func TestProduction(t *testing.T) {
	inWorld(t, "asks whatever confirm says, and grants nothing", true, func(t *testing.T, w *world) {
		staging, production := twoSites()
		staging.askFrom = approval.Destructive
		production.askFrom = approval.Destructive
		w.call("a", one, w.at(staging)).expect(t, "")
		call := w.call("a", one, w.at(production))
		w.expect(t, 1, 1)
		if asked := w.open()[0]; asked.Instance != "live" || !asked.Production || asked.CanGrant {
			t.Fatalf("asked %+v", asked.Request)
		}
		w.open()[0].answer <- allowRepeats
		call.expect(t, "")
		if grants, last := w.Grants(), w.records[len(w.records)-1]; len(grants) > 0 || last.InstanceName != "live" {
			t.Fatalf("grants %+v, record %+v", grants, last)
		}
	})
	inWorld(t, "asks through the client where there is no window", false, func(t *testing.T, w *world) {
		_, production := twoSites()
		production.askFrom = approval.Destructive
		const question = `Run change (write) on the production instance "live"? host 1, version 0`
		elicited := <-w.call("a", one, w.at(production), eliciting(nil)).reply
		if elicited.Question == nil || elicited.Question.Message != question {
			t.Fatalf("got %+v", elicited)
		}
		if got := elicited.Question.Failure(errors.New("no answer")).Text; !strings.Contains(got, `"aap_instance":"live"`) {
			t.Errorf("an unanswered question ends in %s", got)
		}
		issued := w.call("a", one, w.at(production)).expect(t, `"aap_instance":"live"`)
		w.expect(t, 0, 0)
		w.call("a", withToken(issued), w.at(production)).expect(t, "")
	})
	inWorld(t, "honours no grant from before the mark", true, func(t *testing.T, w *world) {
		staging, _ := twoSites()
		call := w.call("a", one, w.at(staging))
		w.open()[0].answer <- allowRepeats
		call.expect(t, "")
		if grants := w.Grants(); len(grants) != 1 || grants[0].Instance != "staging" {
			t.Fatalf("grants: %+v", grants)
		}
		w.locked(func() { staging.Production = true })
		w.call("a", one, w.at(staging))
		w.expect(t, 1, 1)
		w.Review()
		if grants := w.Grants(); len(grants) > 0 {
			t.Fatalf("still listed: %+v", grants)
		}
	})
	inWorld(t, "honours no question that did not show the mark", true, func(t *testing.T, w *world) {
		staging, _ := twoSites()
		call := w.call("a", one, w.at(staging))
		w.locked(func() { staging.Production = true })
		w.open()[0].answer <- allow
		call.expect(t, "the settings changed")
		w.expect(t, 0, 0)
	})
	inWorld(t, "stops an unasked write that is still being planned", true, func(t *testing.T, w *world) {
		staging, _ := twoSites()
		staging.askFrom = approval.Destructive
		w.planWith(func(context.Context, *tool.Step) { w.locked(func() { staging.Production = true }) })
		w.call("a", one, w.at(staging)).expect(t, "the settings changed")
		w.expect(t, 0, 0)
	})
}

func TestNothingCrossesToAnotherInstance(t *testing.T) {
	// They differ in nothing but the ID.
	twins := func() (first, second *site) {
		first, _ = twoSites()
		second = new(*first)
		second.ID = "twin"
		return first, second
	}
	inWorld(t, "a grant", true, func(t *testing.T, w *world) {
		first, second := twins()
		call := w.call("a", one, w.at(first))
		w.open()[0].answer <- allowRepeats
		call.expect(t, "")
		w.call("a", one, w.at(second))
		w.expect(t, 1, 1)
	})
	inWorld(t, "a waiting question and its late answer", true, func(t *testing.T, w *world) {
		first, second := twins()
		w.call("a", one, w.at(first)).expect(t, "has not answered yet")
		joiner := w.call("a", one, w.at(second))
		w.expect(t, 2, 0)
		joiner.hangUp()
		w.open()[0].answer <- allow
		w.expect(t, 0, 1)
		w.call("a", one, w.at(second))
		w.expect(t, 1, 1)
		w.call("a", one, w.at(first)).expect(t, "")
		w.expect(t, 1, 1)
	})
	inWorld(t, "a confirm_token", false, func(t *testing.T, w *world) {
		first, second := twins()
		issued := w.call("a", one, w.at(first)).expect(t, `on the instance \"staging\"?`)
		w.call("a", withToken(issued), w.at(second)).expect(t, "wrong, used, expired")
		w.call("a", withToken(issued), w.at(first)).expect(t, "")
		w.expect(t, 0, 1)
	})
	inWorld(t, "an answer through the client", false, func(t *testing.T, w *world) {
		first, second := twins()
		asked := <-w.call("a", one, w.at(first), eliciting(nil)).reply
		<-w.call("a", one, w.at(second), eliciting(&Answer{asked.Question.State, Yes})).reply
		w.expect(t, 0, 0)
	})
	inWorld(t, "a question whose name now leads elsewhere", true, func(t *testing.T, w *world) {
		first, _ := twins()
		call := w.call("a", one, w.at(first))
		w.locked(func() { first.ID = "twin" })
		w.open()[0].answer <- allow
		call.expect(t, "the settings changed")
		w.expect(t, 0, 0)
	})
}

// read has the world's tool return result, at s.
func (w *world) read(t *testing.T, s *site, result tool.Result) Reply {
	w.tool.Risk = approval.Read
	w.tool.OutputSchema = json.RawMessage(`{"type":"object"}`)
	w.tool.Plan = tool.Reading(func(context.Context, *tool.Call) (tool.Result, error) { return result, nil })
	return w.call("a", one, w.at(s)).expect(t, "")
}

func TestAResultNamesItsInstance(t *testing.T) {
	const named = `{"aap_instance":"staging"`
	for name, c := range map[string]struct {
		result       tool.Result
		alone, among string
	}{
		"an object":       {tool.Result{Data: []byte(`{"id":1}`)}, `{"id":1}`, named + `,"id":1}`},
		"an empty object": {tool.Result{Data: []byte(` { } `), Verbatim: true}, ` { } `, named + `}`},
		"a list":          {tool.Result{Data: []byte(`[1,2]`)}, `[1,2]`, named + `,"result":[1,2]}`},
		"nothing":         {tool.Result{}, ``, named + `}`},
		"text":            {tool.Result{Text: "ok", Warning: "Mind."}, "Mind.\nok", "Mind.\naap_instance: staging\nok"},
		"a document":      {tool.Result{Data: []byte(`{"a":1}`), Document: true}, `{"a":1}`, named + `,"result":{"a":1}}`},
		"a name of the server's own": {
			tool.Result{Data: []byte(`{"aap_instance":"live"}`)},
			`{"aap_instance":"live"}`, named + `,"result":{"aap_instance":"live"}}`,
		},
	} {
		inWorld(t, name, true, func(t *testing.T, w *world) {
			staging, _ := twoSites()
			reply := w.read(t, staging, c.result)
			if reply.Text != c.among || !strings.HasPrefix(string(reply.Structured), named) {
				t.Errorf("among several: %q and %s", reply.Text, reply.Structured)
			}
			w.locked(func() { staging.Named = false })
			reply = w.read(t, staging, c.result)
			if reply.Text != c.alone || string(reply.Structured) != string(c.result.Data) {
				t.Errorf("alone: %q and %s", reply.Text, reply.Structured)
			}
		})
	}
}

func TestTheNameIsWithinTheBudget(t *testing.T) {
	inWorld(t, "around the point of the cut", true, func(t *testing.T, w *world) {
		staging, _ := twoSites()
		w.tool.Budget = 1000
		for length := 940; length < 1020; length += 3 {
			text := strings.Repeat("é ", length/2)
			for _, result := range []tool.Result{
				{Text: text}, {Data: []byte(`{"a":"` + text + `"}`)}, {Data: []byte(`["` + text + `"]`)},
			} {
				reply := w.read(t, staging, result)
				size := utf8.RuneCountInString(reply.Text)
				valid := result.Text != "" || json.Valid([]byte(reply.Text))
				if size > w.tool.Budget || !valid || !strings.Contains(reply.Text[:30], "staging") {
					t.Fatalf("%d characters: %s", size, reply.Text)
				}
			}
		}
	})
}

func TestARefusalNamesItsInstance(t *testing.T) {
	inWorld(t, "wherever it comes from", true, func(t *testing.T, w *world) {
		staging, _ := twoSites()
		const named = `{"aap_instance":"staging","error":`
		w.call("a", `{}`, w.at(staging)).expect(t, named+`"missing argument`)
		w.call("a", one, func(c *Call) {
			c.Resolve = func() (Target, error) { return Target{Instance: staging.Instance}, errors.New("not there") }
		}).expect(t, named+`"not there`)
		w.Pause("a", true)
		w.call("a", one, w.at(staging)).expect(t, named+`"the user has paused`)
		w.locked(func() { staging.Named = false })
		w.call("a", one, w.at(staging)).expect(t, `{"error":"the user has paused`)
	})
}
