package scrub

import (
	"strings"
	"testing"
)

func TestAStreamMasksWhatOnlyASecondReadingFinds(t *testing.T) {
	const line = "CREATE USER a IDENTIFIED BY one1;docker run --user app:two2 img\n"
	log := "ok: [web01]\ntoken=abc123\n" + strings.Repeat("ok: [web02]\n", 5) + line + "ok: [web03]\n"
	sc := builtIn.New()
	if once := apply(log, sc.edits(log, open, 0)); !strings.Contains(once, "two2") {
		t.Fatalf("one reading is enough for this log: %s", once)
	}
	var got strings.Builder
	err := builtIn.Stream(strings.NewReader(log), nil, func(piece string) { got.WriteString(piece) })
	if want := Text(log); err != nil || got.String() != want || strings.Contains(want, "two2") {
		t.Errorf("got %q, %v; want %q", got.String(), err, want)
	}
}
