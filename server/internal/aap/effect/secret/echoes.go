package secret

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// Echoes knows the stored secrets that a request carries, since AAP's error may repeat them.
// They are not masked by value in a reply: a guess under another name would be masked only if right.
type Echoes struct {
	Kept       []string
	CallerText string // what the caller sent, which it may get back
}

// echoLength is how much of a secret counts as repeating it.
const echoLength = 5

// Withhold keeps the kept and the given secrets out of an error. AAP may quote a
// value cut short or escaped, so a reason that has even a piece of one is dropped whole.
func (e Echoes) Withhold(err error, given []string) error {
	failure, isFailure := errors.AsType[*rest.Error](err)
	if err == nil || isFailure && failure.Status == 0 {
		return err // with no reply, nothing can have been echoed
	}
	message := err.Error()
	repeatsGiven := slices.ContainsFunc(given, func(value string) bool { return hasPieceOf(message, value, "") })
	repeatsKept := slices.ContainsFunc(e.Kept, func(value string) bool {
		return hasPieceOf(message, value, e.CallerText)
	})
	if !repeatsGiven && !repeatsKept {
		return err
	}
	status := rest.Status(err)
	withheld := &rest.Error{
		Status:  status,
		Message: fmt.Sprintf("AAP answered %d. Its reason is withheld, since it may repeat part of a secret", status),
	}
	if rest.IsMaybeSent(err) {
		return rest.MaybeSent(withheld)
	}
	return withheld
}

// hasPieceOf reports whether message has a piece of secret that is not in except.
func hasPieceOf(message, secret, except string) bool {
	length := min(len(secret), echoLength)
	for i := 0; length > 0 && i+length <= len(secret); i++ {
		piece := secret[i : i+length]
		if strings.Contains(message, piece) && !strings.Contains(except, piece) {
			return true
		}
	}
	return false
}
