package vars

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// bigDocuments gives flat documents with a number of keys, and changes to one key in a hundred.
func bigDocuments(keys int) (texts map[string]string, changes []Change) {
	var block, flow strings.Builder
	for i := range keys {
		fmt.Fprintf(&block, "# about é%d\nk%[1]d: value %[1]d # why\n", i)
		fmt.Fprintf(&flow, `"k%d": "é %[1]d", `, i)
		if i%100 == 0 {
			changes = append(changes, Change{Path: Path{fmt.Sprint("k", i)}, Value: "new", Unset: i%200 == 0})
		}
	}
	return map[string]string{
		"block": block.String(),
		"flow":  "{" + flow.String() + "z: 1}",
		"JSON":  "{" + flow.String() + `"z": 1}`,
	}, changes
}

func TestABigDocumentCanBeEdited(t *testing.T) {
	texts, changes := bigDocuments(10000)
	for name, text := range texts {
		edited, err := Edit(text, changes)
		if err != nil || strings.Count(edited, "new") != 50 || strings.Contains(edited, "k9800") {
			t.Errorf("%s: got %d bytes, %v", name, len(edited), err)
		}
	}
}

// Ten times the keys and the changes should take about ten times as long.
func BenchmarkEdit(b *testing.B) {
	for _, keys := range []int{10000, 100000} {
		texts, changes := bigDocuments(keys)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			b.Run(fmt.Sprint(name, "/", keys), func(b *testing.B) {
				b.SetBytes(int64(len(texts[name])))
				for b.Loop() {
					if _, err := Edit(texts[name], changes); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
