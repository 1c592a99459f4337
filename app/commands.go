package app

import (
	"io"

	"github.com/aap-mcp/aap-mcp/app/internal/keychain"
)

// KeychainCommand names the hidden command that must call ServeKeychain.
const KeychainCommand = keychain.ChildCommand

// ServeKeychain makes one keychain call for the process that started this one.
func ServeKeychain(in io.Reader, out io.Writer) error { return keychain.Serve(in, out) }
