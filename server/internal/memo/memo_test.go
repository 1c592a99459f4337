package memo_test

import (
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/memo"
)

func TestKeysThatShareASlotKeepTheirOwnResults(t *testing.T) {
	computed := 0
	upper := memo.Of(1, func(key string) string {
		computed++
		return strings.ToUpper(key)
	})
	if got := upper("a") + upper("a") + upper("b") + upper("a"); got != "AABA" || computed != 3 {
		t.Errorf("got %q from %d computations", got, computed)
	}
}

func TestAnErrorIsRememberedToo(t *testing.T) {
	decode := memo.JSON[[]int]()
	for range 2 {
		if _, err := decode([]byte("[1,")); err == nil {
			t.Error("half a list was decoded")
		}
	}
}
