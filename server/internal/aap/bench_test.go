package aap_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/spec"
)

// BenchmarkSecondStart compares loading the five documents' tools from the
// cache with only parsing those documents.
func BenchmarkSecondStart(b *testing.B) {
	services := published(b)
	offline(b, services)
	var cached, parsed time.Duration
	for b.Loop() {
		start := time.Now()
		for _, service := range services {
			if _, err := openapi3.NewLoader().LoadFromFile(service.LocalPath); err != nil {
				b.Fatal(err)
			}
		}
		parsed += time.Since(start)
		start = time.Now()
		offline(b, services)
		cached += time.Since(start)
	}
	b.ReportMetric(float64(cached)/float64(parsed), "cached/parsed")
}

// BenchmarkTenTimesTheOperations reports 10 when time grows as the input does.
func BenchmarkTenTimesTheOperations(b *testing.B) {
	compile := func(operations int) time.Duration {
		var document strings.Builder
		document.WriteString("openapi: 3.0.3\ncomponents: {schemas: {S: {properties: {name: {type: string}, project: {type: integer}}}}}\npaths:\n")
		for i := range operations / 2 {
			fmt.Fprintf(&document, "  /api/v2/things%d/{id}/:\n    get: {operationId: get, parameters: [{name: page_size, in: query}]}\n"+
				"    put: {operationId: put%[1]d, requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/S'}}}}}\n", i)
		}
		start := time.Now()
		if got, err := spec.Load("controller", strings.NewReader(document.String()), ""); err != nil || len(got) != operations {
			b.Fatal(len(got), err)
		}
		return time.Since(start)
	}
	var small, large time.Duration
	for b.Loop() {
		small += compile(1000)
		large += compile(10_000)
	}
	b.ReportMetric(float64(large)/float64(small), "10000/1000")
}
