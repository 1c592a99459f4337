package activity

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkAppend compares a record with the same JSON in a plain file.
func BenchmarkAppend(b *testing.B) {
	b.Run("plain", func(b *testing.B) {
		f, err := os.Create(filepath.Join(b.TempDir(), "plain"))
		check(b, err)
		defer f.Close()
		for encoder, r := json.NewEncoder(f), call(1); b.Loop(); {
			check(b, encoder.Encode(r))
		}
	})
	for _, risk := range []string{"read", "write"} {
		b.Run(risk, func(b *testing.B) {
			log, r := Open(tempFile(b)), call(1)
			defer log.Close()
			for r.Risk = risk; b.Loop(); {
				check(b, log.Append(r))
			}
		})
	}
}

// BenchmarkRead compares look-ups in 100,000 records with decoding them all.
func BenchmarkRead(b *testing.B) {
	file := fill(b, tempFile(b), rotateSize, calls(100_000)...)
	run := func(name string, want int, count func() int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				same(b, want, count())
			}
		})
	}
	page := func(f Filter) func() int {
		return func() int {
			records, err := Read(file, f, 200)
			check(b, err)
			return len(records)
		}
	}
	run("decode all", 100_000, func() (n int) {
		for _, name := range append(rotated(file), file) {
			for line := range bytes.Lines(content(b, name)) {
				check(b, json.Unmarshal(line, new(Record)))
				n++
			}
		}
		return n
	})
	run("newest 200", 200, page(Filter{}))
	run("search with no match", 0, page(Filter{Text: "web01"}))
	run("verify", 100_000, func() int { return verified(b, file) })
}
