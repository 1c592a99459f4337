package scrub

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	fitAdvice = "The result was cut to fit. For the rest, ask for less at a time: a smaller page, fewer fields (select), a filter or a line range."
	// fitDepth bounds how often Fit reads the same bytes.
	fitDepth = 10
	// leastShare is the room below which a member is dropped and not shortened.
	leastShare = 200
)

// FitText returns at most limit characters of s: its start and its end.
func FitText(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count := utf8.RuneCountInString(s)
	if count <= limit {
		return s
	}
	const note = "\n[... %d characters left out ...]\n"
	room := limit - len(fmt.Sprintf(note, count))
	if room <= 0 {
		return fmt.Sprintf("%.*s", max(limit, 0), s)
	}
	tail := len(s)
	for range room - room/2 {
		_, size := utf8.DecodeLastRuneInString(s[:tail])
		tail -= size
	}
	return fmt.Sprintf("%.*s"+note+"%s", room/2, s, count-room, s[tail:])
}

// Fit returns valid JSON of at most limit characters. Long lists lose their
// last items and long strings their middle, and a member "truncated" says so.
// Scrub first: a cut can part a secret from what marks it.
func Fit(data []byte, limit int) []byte {
	if len(data) <= limit || utf8.RuneCount(data) <= limit {
		return data
	}
	doc := gjson.ParseBytes(data)
	if !doc.IsObject() {
		doc = gjson.Parse(`{"result":` + doc.Raw + `}`)
	}
	name := "truncated"
	for doc.Get(name).Exists() && len(name) < 20 {
		name += "_"
	}
	note := Quote(name) + ":" + Quote(fitAdvice) + "}"
	if limit < len(note)+len("{},") {
		return []byte("{}")
	}
	body := strings.TrimSuffix(shrink(doc, limit-len(note), 0), "}")
	if body != "{" {
		body += ","
	}
	return []byte(body + note)
}

// shrink writes v in at most room bytes, where room is at least 4.
func shrink(v gjson.Result, room, depth int) string {
	switch {
	case len(v.Raw) <= room:
		return v.Raw
	case v.IsArray() && depth < fitDepth:
		return shrinkList(v, room, depth)
	case v.IsObject() && depth < fitDepth:
		return shrinkObject(v, room, depth)
	}
	text := v.Raw
	if v.Type == gjson.String {
		text = v.Str
	}
	for keep := room - 2; ; {
		quoted := Quote(FitText(text, keep))
		if len(quoted) <= room {
			return quoted
		}
		keep = min(keep-1, keep*room/len(quoted))
	}
}

func shrinkList(v gjson.Result, room, depth int) string {
	const note = `"[... %d more items left out ...]"`
	var kept []string
	left := 0
	room -= len("[]") + len(note) + len("99999999")
	v.ForEach(func(_, item gjson.Result) bool {
		if left == 0 && (len(item.Raw) < room || len(kept) == 0 && room > leastShare) {
			kept = append(kept, shrink(item, room-1, depth+1))
			room -= len(kept[len(kept)-1]) + 1
		} else {
			left++
		}
		return true
	})
	if left > 0 && room >= 0 {
		kept = append(kept, fmt.Sprintf(note, left))
	}
	return "[" + strings.Join(kept, ",") + "]"
}

// shrinkObject keeps small members whole, and shares the rest among the large.
func shrinkObject(v gjson.Result, room, depth int) string {
	const note = `"...":"%d more fields left out"`
	var names, values []gjson.Result
	var sizes []int
	room -= len("{}") + len(note) + len("99999999")
	left, needed := 0, 0
	v.ForEach(func(name, value gjson.Result) bool {
		overhead := len(name.Raw) + len(":,")
		if need := overhead + min(len(value.Raw), leastShare); needed+need <= room {
			names, values, sizes = append(names, name), append(values, value), append(sizes, len(value.Raw))
			needed += need - overhead
			room -= overhead
		} else {
			left++
		}
		return true
	})
	share := room
	slices.Sort(sizes)
	for i, spare := 0, room; i < len(sizes); i++ {
		if share = spare / (len(sizes) - i); sizes[i] > share {
			break
		}
		spare -= sizes[i]
	}
	members := make([]string, len(names), len(names)+1)
	for i, name := range names {
		members[i] = name.Raw + ":" + shrink(values[i], share, depth+1)
	}
	if left > 0 && room >= 0 {
		members = append(members, fmt.Sprintf(note, left))
	}
	return "{" + strings.Join(members, ",") + "}"
}
