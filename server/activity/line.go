package activity

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// formatVersion is the "v" of every line.
const formatVersion = 1

// A line is one JSON object: the chain's fields, the record's, and last the
// SHA-256 of all the bytes before that last field.
const (
	lineStart = `{"v":`
	hashField = `,"hash":"`
	sealSize  = len(hashField) + 2*sha256.Size + len(`"}`)
)

// link is a line's place in the chain.
type link struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// encode returns a record's fields and its opening brace.
func encode(r Record) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false) // so that grep finds "a && b"
	if err := encoder.Encode(r); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("}\n")), nil
}

// seal makes the line that follows prev. A file's first line says so, which is
// what lets a chain be checked once its oldest files are gone.
func seal(record []byte, prev link, first bool) ([]byte, link) {
	line := make([]byte, 0, len(record)+3*sealSize)
	line = fmt.Appendf(line, `%s%d,"seq":%d,"prev":"%s",`, lineStart, formatVersion, prev.Seq+1, prev.Hash)
	if first {
		line = append(line, `"first":true,`...)
	}
	line = append(line, record[1:]...)
	next := link{Seq: prev.Seq + 1, Hash: fmt.Sprintf("%x", sha256.Sum256(line))}
	return append(line, hashField+next.Hash+"\"}\n"...), next
}

// unseal returns a line's link, if the line is just as it was written.
func unseal(line []byte) (link, bool) {
	if len(line) < sealSize {
		return link{}, false
	}
	body := line[:len(line)-sealSize]
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	return link{Seq: gjson.GetBytes(body, "seq").Int(), Hash: hash}, string(line[len(body):]) == hashField+hash+`"}`
}

// isTorn reports whether the bytes after a file's last newline are what a crash
// leaves: the start of a line, or the zeros of a block that was never written.
func isTorn(tail []byte) bool {
	text := bytes.TrimRight(tail, "\x00")
	closed := len(text) >= sealSize && bytes.HasPrefix(text[len(text)-sealSize:], []byte(hashField)) && json.Valid(text)
	n := min(len(text), len(lineStart))
	return len(tail) > 0 && (!closed || len(text) < len(tail)) && string(text[:n]) == lineStart[:n]
}
