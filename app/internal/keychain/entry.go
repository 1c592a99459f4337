package keychain

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// Entry names the place of one token. The address is part of it, so an instance
// that moves to another server finds no token there.
type Entry struct {
	Instance string // the name of an added instance; empty for any other
	Address  string
}

// JournalKey is the entry of the key that the journal of changes is encrypted under.
// No instance has a space in its name.
var JournalKey = Entry{Instance: "journal key"}

// EntryOf returns the entry of an instance at its present address.
// The spellings of one name and address give equal entries.
func EntryOf(instance config.Instance) Entry {
	entry := Entry{Address: spell(instance.URL)}
	if instance.Added() {
		entry.Instance = strings.ReplaceAll(strings.ToLower(instance.ID), "-", "_")
	}
	return entry
}

// spell returns an address in its one stored spelling, or "" if it is none.
func spell(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/")
}

// account is the entry's name in the keychain. An address holds no space, so
// none can pass for an added instance's account.
func (e Entry) account() (string, error) {
	address := spell(e.Address)
	switch {
	case e == JournalKey:
		return e.Instance, nil
	case address == "":
		return "", fmt.Errorf("%w: there is no address to store one for", ErrNone)
	case e.Instance == "":
		return address, nil
	}
	return e.Instance + " at " + address, nil
}
