package fit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func TestJSONSharesTheRoom(t *testing.T) {
	var rows []string
	for i := range 500 {
		rows = append(rows, fmt.Sprintf(`{"id":%d}`, 9007199254740993+i))
	}
	doc := `{"count":500,"log":"start` + strings.Repeat(`é\"`, 5000) + `end","results":[` + strings.Join(rows, ",") + `],"last":true}`
	got := string(JSON([]byte(doc), 2000))
	for _, want := range []string{`{"count":500,"log":"start`, `end","results":[{"id":9007199254740993},`, "more items left out", `"last":true,"truncated":"`} {
		if !strings.Contains(got, want) || !json.Valid([]byte(got)) || len(got) > 2000 || len(got) < 1700 {
			t.Errorf("no %s in %d bytes of %s", want, len(got), got)
		}
	}
	if got := JSON([]byte(doc), utf8.RuneCountInString(doc)); string(got) != doc {
		t.Error("a document at the limit was cut")
	}
}

func TestText(t *testing.T) {
	long := strings.Repeat("é", 100) + strings.Repeat("z", 100)
	for _, c := range []struct{ got, want string }{
		{Text(long, 200), long},
		{Text(long, 40), "éé\n[... 195 characters left out ...]\nzzz"},
		{Text(long, 3), "ééé"},
		{Phrase(long, 200), long},
		{Phrase(long, 5), "éé … zz"},
		{Start(long, 190), long},
		{Start(long, 2), "éé…[... 198 characters left out ...]"},
		{Lines("one\ntwo\nthree", 10, Head), "one\ntwo"},
		{Lines("one\ntwo\nthree", 11, Tail), "two\nthree"},
		{Lines(long, 5, Head), "éé"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestTightenEndsAtWhatFitsOrAtZero(t *testing.T) {
	var tried []int
	try := func(limit int) func(int) bool {
		return func(size int) bool {
			tried = append(tried, size)
			return size <= limit
		}
	}
	Tighten(16, try(10))
	Halve(5, try(-1))
	if want := []int{16, 12, 9, 5, 2, 1, 0}; !slices.Equal(tried, want) {
		t.Errorf("tried %v, want %v", tried, want)
	}
}

// keepsToLimit holds for any scrubbed input, as text and as JSON.
func keepsToLimit(t *testing.T, input string, limit int) {
	t.Helper()
	var rules *scrub.Rules
	text := rules.Text(input)
	if cut := Text(text, limit); utf8.RuneCountInString(cut) > limit || !utf8.ValidString(cut) {
		t.Fatalf("Text(%q, %d) = %q", text, limit, cut)
	}
	if input == "" {
		return
	}
	doc := rules.JSON([]byte(input))
	if cut := JSON(doc, limit); !json.Valid(cut) || utf8.RuneCount(cut) > limit {
		t.Fatalf("JSON(%s, %d) = %s", doc, limit, cut)
	}
}

func randomText(random *rand.Rand) string {
	pieces := []string{"a", "é", "🚀", `"`, `\`, "\n", "\t", "<", "\u2028", "truncated"}
	var text strings.Builder
	for range 1 + random.IntN(4) {
		text.WriteString(strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(1<<random.IntN(9))))
	}
	return text.String()
}

func randomTree(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth > 0 && kind == 0:
		items := make([]any, random.IntN(8))
		for i := range items {
			items[i] = randomTree(random, depth-1)
		}
		return items
	case depth > 0 && kind < 3:
		fields := map[string]any{}
		for range random.IntN(6) {
			fields[randomText(random)] = randomTree(random, depth-1)
		}
		return fields
	case kind == 1:
		return random.Int64()
	}
	return randomText(random)
}

func TestAnyInputKeepsToItsLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 2))
	for range 500 {
		keepsToLimit(t, randomText(random), 2+random.IntN(900))
		keepsToLimit(t, string(scrub.Marshal(randomTree(random, 3))), 2+random.IntN(2000))
	}
}

func FuzzFit(f *testing.F) {
	f.Add(`{"a":["`+strings.Repeat("é", 400)+`",{"truncated":1}]}`, uint16(300))
	f.Fuzz(func(t *testing.T, input string, limit uint16) { keepsToLimit(t, input, 2+int(limit)) })
}
