package guard

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func TestConfirmToken(t *testing.T) {
	issue := func(t *testing.T, w *world) string {
		return gjson.Get(w.call("a", one).expect(t, "Nobody was asked").Text, "confirm_token").Str
	}
	with := func(id int, token string) string { return fmt.Sprintf(`{"id":%d,"confirm_token":%q}`, id, token) }
	const refused = "wrong, used, expired"

	inWorld(t, "bound to caller and arguments, and used once", false, func(t *testing.T, w *world) {
		token := issue(t, w)
		for _, call := range []*pending{w.call("b", with(1, token)), w.call("a", with(2, token)), w.call("a", with(1, "guess"))} {
			if reply := call.expect(t, refused); gjson.Get(reply.Text, "confirm_token").Exists() {
				t.Fatalf("a refusal gave a new token: %s", reply.Text)
			}
		}
		w.expect(t, 0, 0)
		w.call("a", with(1, token)).expect(t, "")
		w.call("a", with(1, token)).expect(t, refused)
		w.expect(t, 0, 1)
	})
	inWorld(t, "lapses, and is replaced", false, func(t *testing.T, w *world) {
		old, token := issue(t, w), issue(t, w)
		w.call("a", with(1, old)).expect(t, refused)
		time.Sleep(5*time.Minute + time.Second)
		w.call("a", with(1, token)).expect(t, refused)
	})
	inWorld(t, "the oldest of over a hundred is dropped", false, func(t *testing.T, w *world) {
		token := issue(t, w)
		for id := range 100 {
			w.call("b", fmt.Sprintf(`{"id":%d}`, id))
		}
		w.call("a", with(1, token)).expect(t, refused)
	})
	inWorld(t, "a changed effect needs a new one", false, func(t *testing.T, w *world) {
		token := issue(t, w)
		w.locked(func() { w.version++ })
		w.call("a", with(1, token)).expect(t, "has changed")
		w.expect(t, 0, 0)
	})
}

func TestElicitation(t *testing.T) {
	answer := func(w *world, args string, a *Answer) Reply {
		return <-w.call("a", args, func(c *Call) { c.CanElicit, c.Answer = true, a }).reply
	}
	inWorld(t, "only the question that was asked, once", false, func(t *testing.T, w *world) {
		state := answer(w, one, &Answer{Choice: Yes}).Question.State
		answer(w, `{"id":2}`, &Answer{state, Yes})
		w.call("a", fmt.Sprintf(`{"id":1,"confirm_token":%q}`, state)).expect(t, "wrong")
		w.expect(t, 0, 0)
		answer(w, one, &Answer{state, Yes})
		if answer(w, one, &Answer{state, Yes}).Question == nil {
			t.Fatal("a spent answer did not lead to a new question")
		}
		w.expect(t, 0, 1)
	})
	inWorld(t, "a no spends the question", false, func(t *testing.T, w *world) {
		state := answer(w, one, nil).Question.State
		if !answer(w, one, &Answer{state, No}).IsError {
			t.Fatal("a no is not an error")
		}
		answer(w, one, &Answer{state, Yes})
		w.expect(t, 0, 0)
	})
}
