package fit

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryCutLeavesAMarker(t *testing.T) {
	var fields []string
	for i := range 500 {
		fields = append(fields, fmt.Sprintf(`"f%d":1`, i))
	}
	for name, whole := range map[string]string{
		"text":   `{"a":"` + strings.Repeat("x", 5000) + `"}`,
		"list":   `{"a":[` + strings.Repeat("1,", 5000) + `1]}`,
		"object": `{"a":{` + strings.Join(fields, ",") + `}}`,
	} {
		cut := string(JSON([]byte(whole), 1000))
		data, advice, _ := strings.Cut(cut, `"truncated"`)
		if Marker(whole) != "" || Marker(data) == "" || Marker(advice) == "" {
			t.Errorf("%s: a marker is missing from %s", name, cut)
		}
	}
	if found := Marker("Two hosts were left out [...] of the run…"); found != "" {
		t.Errorf("ordinary words were taken for the marker %q", found)
	}
}
