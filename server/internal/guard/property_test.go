package guard

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/activity"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// Whatever the order of events, each write spends one Allow that a person gave
// to that caller for exactly that effect, and every call is answered in time.
func TestNoWriteIsUnapprovedDoubledOrDifferent(t *testing.T) {
	total := 0
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) { total += play(t, seed) })
	}
	if total < 300 {
		t.Errorf("only %d writes were made, too few to show anything", total)
	}
}

func play(t *testing.T, seed uint64) (writes int) {
	random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(true)
	defer w.Close()
	type started struct {
		*pending
		caller, args string
		at           time.Time
	}
	var (
		calls     []started
		allows    = map[write]int{}
		off, quit bool
		steps     []string
	)
	start := func(caller, args string) {
		calls = append(calls, started{w.call(caller, args), caller, args, time.Now()})
	}

	for range 60 {
		prompts, mayWrite := w.open(), false
		step := []string{"call", "call", "call", "retry", "retry", "allow", "allow", "allow", "deny", "cancel", "wait", "wait", "change", "switch"}[random.IntN(14)]
		if random.IntN(200) == 0 {
			step = "quit"
		}
		steps = append(steps, step)
		switch {
		case step == "call":
			start([]string{"a", "b"}[random.IntN(2)], fmt.Sprintf(`{"id":%d}`, random.IntN(2)))
			mayWrite = true
		case step == "retry" && len(calls) > 0:
			earlier := calls[random.IntN(len(calls))]
			start(earlier.caller, earlier.args)
			mayWrite = true
		case (step == "allow" || step == "deny") && len(prompts) > 0:
			p := prompts[random.IntN(len(prompts))]
			if mayWrite = step == "allow"; mayWrite {
				allows[write{caller: p.ClientID, effect: p.Preview.Target}]++
			}
			p.answer <- approval.Decision{Allow: mayWrite}
		case step == "cancel" && len(calls) > 0: // a hang-up reaches the guard in the same way
			calls[random.IntN(len(calls))].hangUp()
		case step == "wait":
			time.Sleep([]time.Duration{5, 20, 41, 47, 61, 301}[random.IntN(6)] * time.Second)
		case step == "change":
			w.locked(func() { w.version++ })
		case step == "switch":
			off = !off && random.IntN(2) == 0
			if w.setOff(off); off {
				clear(allows)
			}
		case step == "quit":
			w.Close()
			quit = true
		}

		sent := w.writes()
		waiting := 0
		for _, call := range calls {
			if len(call.reply) == 0 {
				waiting++
				if time.Since(call.at) > 50*time.Second {
					t.Fatalf("seed %d: a call has no answer after 50 s: %v", seed, steps)
				}
			}
		}
		if len(sent) > writes+1 || len(sent) > writes && (!mayWrite || off || quit) {
			t.Fatalf("seed %d: %v was sent by the last of %v", seed, sent[writes:], steps)
		}
		for _, one := range sent[writes:] {
			if allows[one]--; allows[one] < 0 {
				t.Fatalf("seed %d: %+v had no Allow left: %v", seed, one, steps)
			}
		}
		if (off || quit) && len(w.open())+waiting > 0 {
			t.Fatalf("seed %d: something still waits while writes are off: %v", seed, steps)
		}
		writes = len(sent)
	}

	recorded, succeeded := 0, 0
	for _, r := range w.records {
		if r.Outcome == activity.Sending {
			recorded++
		}
	}
	for _, call := range calls {
		if len(call.reply) == 1 && !(<-call.reply).IsError {
			succeeded++
		}
	}
	if recorded != writes || succeeded != writes {
		t.Fatalf("seed %d: %d writes, %d recorded, %d reported to a caller: %v", seed, writes, recorded, succeeded, steps)
	}
	return writes
}
