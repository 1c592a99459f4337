package tokens

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"github.com/aap-mcp/aap-mcp/server"
)

// notesFolder has one file for each token that we made. With a file each, the app and a command need no lock.
const notesFolder = "made-tokens"

// note is what only the reply that made a token says about it.
type note struct {
	ID      int       `json:"id"`
	Scope   string    `json:"scope"`
	Expires time.Time `json:"expires"`
}

// noteFile is named by the token's fingerprint, so a note is never taken for another token's.
func (s Store) noteFile(token string) string {
	return filepath.Join(s.Dir, notesFolder, fmt.Sprintf("%x.json", sha256.Sum256([]byte(token))))
}

// Made returns what was noted when we made a token. It is zero for any other, and asks no server.
func (s Store) Made(token string) server.TokenInfo {
	var n note
	data, err := os.ReadFile(s.noteFile(token))
	if err != nil || json.Unmarshal(data, &n) != nil || n.ID <= 0 {
		return server.TokenInfo{}
	}
	return server.TokenInfo{ID: n.ID, Scope: n.Scope, Expires: n.Expires, Made: true}
}

func (s Store) madeAny() bool {
	files, _ := os.ReadDir(filepath.Join(s.Dir, notesFolder))
	return len(files) > 0
}

func (s Store) writeNote(token string, info server.TokenInfo) error {
	data, err := json.Marshal(note{info.ID, info.Scope, info.Expires})
	if err != nil {
		return err
	}
	return atomic.WriteFile(s.noteFile(token), bytes.NewReader(data)) // a new file is owner-only
}

func (s Store) dropNote(token string) {
	_ = os.Remove(s.noteFile(token)) // one that stays does no harm
}
