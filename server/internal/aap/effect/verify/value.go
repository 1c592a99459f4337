// Package verify compares what AAP has after a write with what was expected.
// It makes no request. Each difference is a sentence that holds no secret.
package verify

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// same reports whether found is what AAP makes of a value that it is sent. AAP trims text,
// converts types, masks secrets, fills in an object's defaults and gives lists in any order.
func same(sent, found any) bool {
	if isHidden(sent, found) || isEmpty(sent) && isEmpty(found) {
		return true
	}
	foundObject, isObject := found.(map[string]any)
	switch sent := sent.(type) {
	case map[string]any:
		return isObject && len(differingKeys(sent, foundObject)) == 0
	case []any:
		foundItems, _ := found.([]any)
		return sameItems(sent, foundItems)
	}
	if isObject { // an id may come back as the whole object, and nothing as its defaults
		return isEmpty(sent) || sameScalar(sent, foundObject["id"])
	}
	return sameScalar(sent, found)
}

// isHidden reports a secret, which cannot be compared. Only its loss shows.
func isHidden(sent, found any) bool {
	text, _ := found.(string)
	if strings.Contains(text, scrub.Encrypted) {
		return true
	}
	sentText, _ := sent.(string)
	return (sentText == scrub.Encrypted || strings.Contains(sentText, tool.Ask)) && !isEmpty(found)
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil
}

// differingKeys names the members of sent that found lacks, or has with another value.
func differingKeys(sent, found map[string]any) []string {
	keys := slices.Sorted(maps.Keys(sent))
	return slices.DeleteFunc(keys, func(key string) bool { return same(sent[key], found[keyIn(found, key)]) })
}

// keyIn is the name under which found has a key. AAP gives YAML back as JSON, where the key on is "true".
func keyIn(found map[string]any, key string) string {
	if _, has := found[key]; has {
		return key
	}
	switch read, _ := vars.Parse(key); read.(type) {
	case bool, json.Number:
		return model.ValueOf(read).Text()
	}
	return key
}

func sameItems(sent, found []any) bool {
	if len(sent) != len(found) {
		return false
	}
	left := slices.Clone(found)
	for _, item := range sent {
		at := slices.IndexFunc(left, func(other any) bool { return same(item, other) })
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return true
}

func sameScalar(sent, found any) bool {
	if flag, isFlag := found.(bool); isFlag {
		return model.ValueOf(sent).IsTrue() == flag
	}
	a := strings.TrimSpace(model.ValueOf(sent).Text())
	b := strings.TrimSpace(model.ValueOf(found).Text())
	if a == b {
		return true
	}
	if _, isText := found.(string); isText {
		return sameTime(a, b)
	}
	return sameNumber(a, b)
}

func sameNumber(a, b string) bool {
	x, _, errX := big.ParseFloat(a, 10, 128, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b, 10, 128, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

func sameTime(a, b string) bool {
	x, errX := time.Parse(time.RFC3339, a)
	y, errY := time.Parse(time.RFC3339, b)
	return errX == nil && errY == nil && x.Equal(y)
}
