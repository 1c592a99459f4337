package fit

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const (
	advice = "The result was cut to fit. " +
		"For the rest, ask for less at a time: a smaller page, fewer fields (select), a filter or a line range."
	// maxDepth bounds how often JSON reads the same bytes.
	maxDepth = 10
	// leastShare is the room below which a member is dropped and not shortened.
	leastShare = 200
)

// JSON returns valid JSON of at most limit characters. Long lists lose their
// last items and long strings their middle, and a member "truncated" says so.
func JSON(data []byte, limit int) []byte {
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
	note := scrub.Quote(name) + ":" + scrub.Quote(advice) + "}"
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
	case v.IsArray() && depth < maxDepth:
		return shrinkList(v, room, depth)
	case v.IsObject() && depth < maxDepth:
		return shrinkObject(v, room, depth)
	}
	text := v.Raw
	if v.Type == gjson.String {
		text = v.Str
	}
	var quoted string
	Scale(room-len(`""`), room, func(keep int) int {
		quoted = scrub.Quote(Text(text, keep))
		return len(quoted)
	})
	return quoted
}

func shrinkList(v gjson.Result, room, depth int) string {
	const note = `"[... %d more items left out ...]"`
	var kept []string
	left := 0
	room -= len("[]") + len(note) + len("99999999")
	v.ForEach(func(_, item gjson.Result) bool {
		fitsWhole := len(item.Raw) < room
		firstFitsCut := len(kept) == 0 && room > leastShare
		if left > 0 || !fitsWhole && !firstFitsCut {
			left++
			return true
		}
		text := shrink(item, room-1, depth+1)
		kept = append(kept, text)
		room -= len(text) + 1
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
	var left, needed int
	v.ForEach(func(name, value gjson.Result) bool {
		overhead := len(name.Raw) + len(":,")
		least := min(len(value.Raw), leastShare)
		if needed+overhead+least > room {
			left++
			return true
		}
		names = append(names, name)
		values = append(values, value)
		sizes = append(sizes, len(value.Raw))
		needed += least
		room -= overhead
		return true
	})
	share := fairShare(sizes, room)
	members := make([]string, len(names), len(names)+1)
	for i, name := range names {
		members[i] = name.Raw + ":" + shrink(values[i], share, depth+1)
	}
	if left > 0 && room >= 0 {
		members = append(members, fmt.Sprintf(note, left))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// fairShare is the most that one value may take, when all must fit the room
// and what the small ones leave over goes to the large. It sorts sizes.
func fairShare(sizes []int, room int) int {
	slices.Sort(sizes)
	share := room
	for i, size := range sizes {
		share = room / (len(sizes) - i)
		if size > share {
			break
		}
		room -= size
	}
	return share
}
