package shell

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func captured(pieces ...string) *output {
	o := &output{}
	c := &o.stdout
	for _, piece := range pieces {
		for ; len(piece) > 0; piece = piece[min(len(piece), 4099):] {
			_, _ = c.Write([]byte(piece[:min(len(piece), 4099)]))
		}
	}
	return o
}

func TestResultFitsAndKeepsBothEnds(t *testing.T) {
	for _, unit := range []string{"a", "y\n", `"`, "é", "😀", "\xff"} {
		for _, n := range []int{0, 9_000, 39_000, 41_000, 300_000} {
			output := "START" + strings.Repeat(unit, n) + "END"
			data := captured(output).result()
			var got printed
			if err := json.Unmarshal(data, &got); err != nil {
				t.Fatal(err)
			}
			size, cut := utf8.RuneCount(data), strings.Contains(got.Stdout, "left out")
			if size > maxResult || cut && size < maxResult-500 || !strings.HasPrefix(got.Stdout, "START") || !strings.HasSuffix(got.Stdout, "END") {
				t.Errorf("%d times %q: %d characters, %.30q", n, unit, size, got.Stdout)
			}
			if !cut && utf8.ValidString(unit) && got.Stdout != output {
				t.Errorf("%d times %q changed with no note", n, unit)
			}
		}
	}
}

func TestEndlessOutputTakesNoMoreMemory(t *testing.T) {
	c := &captured(strings.Repeat("y\n", 3*keptBytes)).stdout
	block := make([]byte, 32<<10)
	for range 10 {
		_, _ = c.Write(block)
	}
	if allocations := testing.AllocsPerRun(1000, func() { _, _ = c.Write(block) }); allocations > 0 || cap(c.head)+cap(c.tail) > 5*keptBytes {
		t.Errorf("%v allocations a write, %d bytes held", allocations, cap(c.head)+cap(c.tail))
	}
}

// Colour codes shrink to nothing, which brings the gap's edges into the result.
func TestSecretCutByTheGapIsNotShown(t *testing.T) {
	const secret = "Zq8Zq8Zq8Zq8Zq8Zq8Zq8Zq8"
	filler := func(n int) string { return strings.Repeat("\x1b[0m", n/4-25) + strings.Repeat(".", 100) }
	o := &output{secrets: []string{secret}, stdout: capture{
		head: []byte(filler(keptBytes) + secret[:12]), tail: []byte(secret[12:] + filler(keptBytes)), total: 1 << 30,
	}}
	if got := string(o.result()) + o.ofFailure(true) + string(o.soFar()); strings.Contains(got, "Zq8") {
		t.Errorf("got %s", got)
	}
}
