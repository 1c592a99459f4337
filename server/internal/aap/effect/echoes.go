package effect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// echoes knows the stored secrets that a request carries, since AAP's error may repeat them.
// They are not masked by value in a reply: a guess under another name would be masked only if right.
type echoes struct {
	kept []string
	own  string // what the caller sent, which it may get back
}

// echoLength is how much of a secret counts as repeating it.
const echoLength = 5

// withhold keeps the kept and the given secrets out of an error. AAP may quote a
// value cut short or escaped, so a reason that has even a piece of one is dropped whole.
func (e echoes) withhold(err error, given []string) error {
	failure, ok := errors.AsType[*rest.Error](err)
	if err == nil || ok && failure.Status == 0 {
		return err // with no reply, nothing can have been echoed
	}
	message := err.Error()
	repeatsGiven := slices.ContainsFunc(given, func(secret string) bool { return hasPieceOf(message, secret, "") })
	repeatsKept := slices.ContainsFunc(e.kept, func(secret string) bool { return hasPieceOf(message, secret, e.own) })
	if !repeatsGiven && !repeatsKept {
		return err
	}
	withheld := fmt.Sprintf("AAP answered %d. Its reason is withheld, since it may repeat part of a secret", rest.Status(err))
	failure = &rest.Error{Status: rest.Status(err), Message: withheld}
	if rest.IsMaybeSent(err) {
		return rest.MaybeSent(failure)
	}
	return failure
}

// hasPieceOf reports whether message has a piece of secret that is not in except.
func hasPieceOf(message, secret, except string) bool {
	length := min(len(secret), echoLength)
	for i := 0; length > 0 && i+length <= len(secret); i++ {
		if piece := secret[i : i+length]; strings.Contains(message, piece) && !strings.Contains(except, piece) {
			return true
		}
	}
	return false
}
