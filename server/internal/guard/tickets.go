package guard

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"sync"
	"time"
)

const maxTickets = 100

// ticket is a one-time id for one call: a confirm_token, or a Question's state.
type ticket struct {
	id       string
	identity digest
	effect   digest
	elicited bool
	expires  time.Time
	recordID string // of the call that was asked about
}

// tickets are the newest that have not been spent. It is safe for concurrent use.
type tickets struct {
	mu     sync.Mutex
	issued []ticket // oldest first
}

// issue replaces any earlier ticket for the same call, and returns the new one's id.
func (ts *tickets) issue(t ticket, life time.Duration) string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	t.id = hex.EncodeToString(id[:])
	t.expires = wallClock().Add(life)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.issued = slices.DeleteFunc(ts.issued, func(old ticket) bool { return old.identity == t.identity })
	ts.issued = append(ts.issued, t)
	ts.issued = ts.issued[max(0, len(ts.issued)-maxTickets):]
	return t.id
}

// spend uses a ticket up. A wrong guess leaves the right one pending.
func (ts *tickets) spend(id string, want ticket) (_ ticket, valid bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for i, t := range ts.issued {
		sameCall := t.identity == want.identity && t.elicited == want.elicited
		if sameCall && subtle.ConstantTimeCompare([]byte(t.id), []byte(id)) == 1 {
			ts.issued = slices.Delete(ts.issued, i, i+1)
			return t, wallClock().Before(t.expires)
		}
	}
	return ticket{}, false
}
