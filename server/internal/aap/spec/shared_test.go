package spec_test

import (
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
)

func TestEqualDocumentsShareTheirOperationsWhileInUse(t *testing.T) {
	var shared spec.Shared
	load := func(name string) *spec.Operation {
		t.Helper()
		document := `{"openapi":"3.0.3","paths":{"/api/eda/v1/things/":{"get":{"operationId":"` + name + `"}}}}`
		operations, err := shared.Load("eda", strings.NewReader(document), "")
		if err != nil || len(operations) != 1 {
			t.Fatalf("got %v, %v", operations, err)
		}
		return &operations[0]
	}
	first := load("things_list")
	if load("things_list") != first {
		t.Error("an equal document was compiled again")
	}
	if load("others_list") == first {
		t.Error("another document got the same operations")
	}

	unused := weak.Make(first)
	runtime.GC()
	if unused.Value() != nil {
		t.Error("operations that no tool uses are kept")
	}
	if name := load("things_list").Name; name != "things_list" {
		t.Errorf("loaded again as %q", name)
	}
}
