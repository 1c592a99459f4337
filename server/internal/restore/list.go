package restore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// list pairs each item with the stored one that it was read from. An item's
// position says nothing, since removing one moves the rest.
func (e *editor) list(path vars.Path, sent []any, old original) ([]any, error) {
	if _, isList := old.stored.([]any); !isList {
		e.drop(path, old)
	}
	stored := old.items()
	p := pairing{sent: sent, stored: stored, sourceOf: map[int]int{}, taken: map[int]bool{}}
	p.pairUnchanged()
	p.pairChanged()
	if len(sent) == 1 && len(stored) == 1 && nameOf(sent[0]) == nameOf(stored[0].shown) {
		p.pair(0, 0)
	}

	result := make([]any, len(sent))
	for i, item := range sent {
		itemPath := path.With(strconv.Itoa(i))
		var source original
		if j, paired := p.sourceOf[i]; paired {
			source = stored[j]
		} else if len(stored) > 0 && standsForStored(item) {
			return nil, refusal(itemPath, "has a mask, but it is not certain which stored item of the list it belongs to")
		}
		value, err := e.value(itemPath, item, source)
		if err != nil {
			return nil, err
		}
		result[i] = value
	}
	for j, item := range stored {
		if !p.taken[j] {
			e.dropItem(item)
		}
	}
	return result, nil
}

func standsForStored(item any) bool {
	text := string(scrub.Marshal(item))
	return strings.Contains(text, scrub.Mask) || strings.Contains(text, `"`+scrub.Encrypted+`"`)
}

type pairing struct {
	sent     []any
	stored   []original
	sourceOf map[int]int  // an index of stored, by one of sent
	taken    map[int]bool // by index of stored
}

func (p *pairing) pair(i, j int) {
	p.sourceOf[i] = j
	p.taken[j] = true
}

// pairUnchanged pairs the items that are exactly as a read shows them. Stored
// items that look alike are paired in order, and only if all of them came back.
func (p *pairing) pairUnchanged() {
	sentAt, storedAt := map[string][]int{}, map[string][]int{}
	for i, item := range p.sent {
		look := string(scrub.Marshal(item))
		sentAt[look] = append(sentAt[look], i)
	}
	for j, item := range p.stored {
		look := string(scrub.Marshal(item.shown))
		storedAt[look] = append(storedAt[look], j)
	}
	for look, sent := range sentAt {
		stored := storedAt[look]
		hidesSomething := slices.ContainsFunc(stored, func(j int) bool {
			return !vars.Equal(p.stored[j].stored, p.stored[j].shown)
		})
		if len(sent) != len(stored) && hidesSomething {
			continue
		}
		for n := range min(len(sent), len(stored)) {
			p.pair(sent[n], stored[n])
		}
	}
}

// pairChanged pairs the other items by their traits. A sent item must have the
// same name as its stored one. Among namesakes, or where items have no name, the
// traits that only one stored item has must all point to the same one.
func (p *pairing) pairChanged() {
	type trait struct{ name, value string }
	owners := map[trait][]int{}
	for j, item := range p.stored {
		if p.taken[j] {
			continue
		}
		name := nameOf(item.shown)
		for _, value := range traits(item.shown) {
			owners[trait{name, value}] = append(owners[trait{name, value}], j)
		}
	}

	claims := map[int][]int{} // indexes of sent, by one of stored
	for i, item := range p.sent {
		if _, paired := p.sourceOf[i]; paired {
			continue
		}
		var candidates []int
		name := nameOf(item)
		for _, value := range traits(item) {
			if holders := owners[trait{name, value}]; len(holders) == 1 {
				candidates = append(candidates, holders[0])
			}
		}
		candidates = slices.Compact(candidates)
		if len(candidates) == 1 {
			claims[candidates[0]] = append(claims[candidates[0]], i)
		}
	}
	for j, claimants := range claims {
		if len(claimants) == 1 {
			p.pair(claimants[0], j)
		}
	}
}

// namingWords end the fields that say who or what an item is, the surest first.
var namingWords = strings.Fields("variable login username user account name email id uid key alias label host hostname")

// nameOf gives the field that names an item, with its value, or "".
func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	best, bestRank := "", 2*len(namingWords)
	for field, value := range fields {
		words := scrub.Words(field)
		if len(words) == 0 || !isVisibleScalar(value) {
			continue
		}
		rank := slices.Index(namingWords, words[len(words)-1])
		if rank < 0 {
			continue
		}
		if len(words) > 1 { // db_user says less than a field that is just "host"
			rank += len(namingWords)
		}
		name := field + "=" + string(scrub.Marshal(value))
		if rank < bestRank || rank == bestRank && name < best {
			best, bestRank = name, rank
		}
	}
	return best
}

func isVisibleScalar(value any) bool {
	switch value := value.(type) {
	case map[string]any, []any, nil:
		return false
	case string:
		return !hasPlaceholder(value)
	}
	return true
}

// traits are an item's visible values, each with its path. Of a text with a
// mask, what comes before the mask is visible.
func traits(item any) []string {
	var found []string
	for path, leaf := range jsontree.Leaves(item) {
		if text, isText := leaf.(string); isText && hasPlaceholder(text) {
			visible, _, _ := strings.Cut(strings.ReplaceAll(text, scrub.Encrypted, scrub.Mask), scrub.Mask)
			if visible == "" {
				continue
			}
			leaf = visible
		}
		found = append(found, path.String()+"="+string(scrub.Marshal(leaf)))
	}
	return found
}
