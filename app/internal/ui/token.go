package ui

import (
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/tokens"
)

func (w *window) tokenRow(i instance) object {
	switch {
	case w.snap.Demo:
		return row("Token", "The demo needs none.")
	case !i.HasToken:
		return nil
	}
	origin := "Entered by you"
	if i.Token.Made {
		origin = "Made when you signed in"
	}
	return row("Token", dotted(origin, tokens.Describe(i.Token, time.Now())),
		newButton("Replace…", func() { w.enterToken(i.ID) }),
		newButton("Forget…", func() { w.forgetToken(i) }))
}

func (w *window) forgetToken(i instance) {
	w.confirm("Forget the token for "+i.Label+"?", plain.wrap("Registered clients lose access. "+fateOfToken(i)),
		"Forget", func() { w.slowly(func() error { return w.sup.Forget(i.ID) }) })
}

// fateOfToken says what forgetting a token does with it.
func fateOfToken(i instance) string {
	if i.Token.Made {
		return "The token is removed from the keychain, and revoked if the server allows it."
	}
	return "The token is removed from the keychain. It stays valid until you revoke it in " + i.Kind.Title + "."
}
