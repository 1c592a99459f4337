package demo_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/demo"
)

// A model may edit and delete in any order, and the demo runs inside the app.
func TestNoOrderOfRequestsBreaksIt(t *testing.T) {
	ops := operations(t)
	slices.SortFunc(ops, func(a, b operation) int { return strings.Compare(a.OperationID, b.OperationID) })
	for seed := range uint64(2) {
		synctest.Test(t, func(t *testing.T) {
			random, h := rand.New(rand.NewPCG(seed, 0)), demo.Handler()
			values := map[string][]any{
				"integer": {1, 1, 2, 3, 8, nil}, "boolean": {true, false}, "array": {[]int{1, 2}, []any{}},
				"object": {map[string]any{}, map[string]any{"password": "ASK"}},
				"string": {"", "web", "deploy.yml", "ping", "a: 1", "DTSTART:20200101T000000Z RRULE:FREQ=DAILY"},
			}
			for range 600 {
				op, shape, body := ops[random.IntN(len(ops))], fields{}, map[string]any{}
				shape.addBody(op.Operation)
				for _, name := range slices.Sorted(maps.Keys(shape)) {
					if choices := values[shape[name][0]]; random.IntN(len(shape)+1) < 5 || name == "name" {
						body[name] = choices[random.IntN(len(choices))]
					}
				}
				data, _ := json.Marshal(body)
				path := strings.Replace(strings.TrimPrefix(op.path, "/api/v2/"), "{id}", fmt.Sprint(1+random.IntN(1+random.IntN(12))), 1)
				if w := send(h, op.method, path, string(data)); w.Code >= 500 || op.method == http.MethodGet && w.Code == http.StatusBadRequest {
					t.Fatalf("seed %d: %s %s %s: %d %s", seed, op.method, path, data, w.Code, w.Body)
				}
				time.Sleep(200 * time.Millisecond)
			}
		})
	}
}
