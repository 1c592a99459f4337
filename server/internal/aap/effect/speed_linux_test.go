package effect_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// BenchmarkLargeWorkflow launches 150 steps over 50,000 hosts, and measures up to the moment when the
// window opens. CPU and memory are the whole process's, with the stand-in AAP and the client.
func BenchmarkLargeWorkflow(b *testing.B) {
	limits := []string{"", "rackN", "webN*", "*N.example.com:!rack1", `~web\d+N\.`}
	mixed := func(step int) string {
		return strings.ReplaceAll(limits[step%len(limits)], "N", fmt.Sprint(step/len(limits)))
	}
	for _, c := range []struct {
		name  string
		limit func(step int) string
		delay time.Duration
	}{
		{"no limits", func(int) string { return "" }, 0},
		{"mixed limits", mixed, 0},
		{"mixed limits at 300 ms", mixed, 300 * time.Millisecond},
	} {
		b.Run(c.name, func(b *testing.B) {
			a := start(b, "", delayed(largeWorkflow(50_000, c.limit), c.delay))
			var began time.Time
			var cpuBefore, cpu, waited time.Duration
			window := &servertest.Window{Answer: func(context.Context, approval.Request) approval.Decision {
				used, _ := usage()
				cpu = max(cpu, used-cpuBefore)
				waited = max(waited, time.Since(began))
				return approval.Decision{Allow: true}
			}}
			_, client := connect(b, a, window, "workflow_job_templates_launch_create")
			client.Listed() // the tools have loaded
			for b.Loop() {
				began = time.Now()
				cpuBefore, _ = usage()
				client.OK("workflow_job_templates_launch_create", `{"id":1}`)
			}
			asked, _ := window.Take()
			_, peak := usage()
			b.ReportMetric(cpu.Seconds(), "CPU-s")
			b.ReportMetric(waited.Seconds(), "s-to-window")
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(float64(len(asked))/float64(b.N), "questions/op")
			b.ReportMetric(float64(len(asked[0].Preview.Unknown)), "unknowns")
		})
	}
}

func delayed(replies map[string]any, delay time.Duration) map[string]any {
	for key, reply := range replies {
		replies[key] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(delay)
			fmt.Fprint(w, reply)
		})
	}
	return replies
}

func usage() (cpu time.Duration, peakMiB float64) {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it fails only for bad arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), float64(used.Maxrss) / 1024
}
