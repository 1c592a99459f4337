package runs

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/testenv"
)

func TestOutput(t *testing.T) {
	c := (&mock{
		detail: with(fields{"extra_vars": "db_password: FAKE-value", "job_env": fields{"SHOP": "FAKE-from-env", "OTHER": "zero"}}),
		output: printing("zero\r\n\x1b[31mone\x1b[0m\nsaid FAKE-value FAKE-from-env\nkey_token: |\n  FAKE-a\n  FAKE-b\nsix\nSEVEN\neight"),
	}).connect(t)
	for args, want := range map[string]string{
		`"tail":2`:                                "SEVEN\neight\n",
		`"end_line":2`:                            "zero\none\n",
		`"start_line":2,"end_line":3`:             "said $masked$ $masked$\n",
		`"start_line":5,"end_line":7`:             "\nsix\n",
		`"start_line":-1`:                         "eight\n",
		`"start_line":99`:                         "",
		`"search":"seven","context":1`:            "6- six\n7: SEVEN\n8- eight\n",
		`"search":"e","context":0,"start_line":7`: "7: SEVEN\n8: eight\n",
		`"search":"FAKE-v"`:                       "",
	} {
		var got runlog.Excerpt
		if text := c.call("job_output", `{"id":1,`+args+`}`, &got); got.Content != want || got.Total != 9 || got.Untrusted == "" {
			t.Errorf("%s gave %s, want %q", args, text, want)
		}
	}
	for _, args := range []string{`"tail":1,"start_line":1`, `"tail":1,"search":"a"`, `"start_line":3,"end_line":3`, `"tail":0`} {
		if _, err := c.try("job_output", `{"id":1,`+args+`}`); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}

func TestCutOutputCanBeContinued(t *testing.T) {
	log := strings.Repeat(`a "line" with \ quotes`+"\n", 4000)
	c := (&mock{output: printing(log)}).connect(t)
	var all string
	for got := (runlog.Excerpt{}); all == "" || got.More != ""; all += got.Content {
		args := fmt.Sprintf(`{"id":1,"start_line":%d}`, got.End)
		got = runlog.Excerpt{}
		if text := c.call("job_output", args, &got); len(text) > 40000 || got.Content == "" {
			t.Fatalf("%s gave %d bytes", args, len(text))
		}
	}
	if all != log {
		t.Errorf("got %d bytes of %d", len(all), len(log))
	}
}

func TestLargeLogInBoundedMemory(t *testing.T) {
	for name, separator := range map[string]string{"lines": "\n", "one line": " "} {
		t.Run(name, func(t *testing.T) {
			live := func() int64 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				return int64(stats.HeapAlloc)
			}
			megabyte := strings.Repeat(strings.Repeat("x", 999)+separator, 1000)
			grown := make(chan int64, 1)
			m := &mock{output: func(w io.Writer) {
				before := live()
				for range 20 {
					fmt.Fprint(w, megabyte)
				}
				fmt.Fprint(w, "the needle", separator, megabyte)
				// The least of a few looks, as garbage counts while the reader is still busy.
				grown <- min(live(), live(), live(), live(), live(), live()) - before
			}}
			var got runlog.Excerpt
			text := m.connect(t).call("job_output", `{"id":1,"search":"NEEDLE"}`, &got)
			if contains(t, text, `"matches":1`, "the needle"); len(text) > 6000 {
				t.Errorf("%d bytes", len(text))
			}
			if n := <-grown; n > 10<<20 {
				t.Errorf("memory grew by %d bytes", n)
			}
		})
	}
}

func TestRecordedOutput(t *testing.T) {
	c := connect(t, testenv.StartReplay(t, "awx").URL)
	var got runlog.Excerpt
	contains(t, c.call("job_output", `{"id":56}`, &got), "PLAY RECAP", "left out")
	contains(t, c.call("job_output", `{"id":56,"search":"catalogue row 12345"}`, &got), "row 12346")
	contains(t, c.call("job_output", `{"id":14,"search":"expired"}`, &got), "web23", `"total_lines":5009`)
	contains(t, c.call("job_output", `{"id":67}`, &got), "ansible-inventory")
	_, err := c.try("job_output", `{"id":37}`)
	contains(t, fmt.Sprint(err), "workflow 37 has no output")
}

// BenchmarkTenTimesTheLog reports 10 when time grows as the log does.
func BenchmarkTenTimesTheLog(b *testing.B) {
	const line = "\x1b[0;32mok: [web01] => {\"msg\": \"all is well\"}\x1b[0m\n"
	search := func(size int) func() float64 {
		c := (&mock{output: printing(strings.Repeat(line, size/len(line)) + "the needle\n")}).connect(b)
		return func() float64 {
			var got runlog.Excerpt
			start := time.Now()
			if text := c.call("job_output", `{"id":1,"search":"needle"}`, &got); !strings.Contains(text, `"matches":1`) {
				b.Fatal(text)
			}
			return time.Since(start).Seconds()
		}
	}
	searchSmall, searchLarge := search(2e6), search(20e6)
	var small, large float64
	for b.Loop() {
		small, large = small+searchSmall(), large+searchLarge()
	}
	b.ReportMetric(large/small, "20MB/2MB")
}

// BenchmarkLogOf200MB gives two rows of packaging/bench.sh. The stand-in AAP's work counts too.
func BenchmarkLogOf200MB(b *testing.B) {
	const line = "ok: [web01] => {\"msg\": \"all is well here today\"}\n"
	megabyte := []byte(strings.Repeat(line, 1e6/len(line)))
	c := (&mock{output: func(w io.Writer) {
		for range 200 {
			if _, err := w.Write(megabyte); err != nil {
				return
			}
		}
	}}).connect(b)
	// timed gives the fastest of some calls, which other work has disturbed least.
	timed := func(args string, calls int) float64 {
		var times []float64
		for range calls {
			var got runlog.Excerpt
			start := time.Now()
			if text := c.call("job_output", args, &got); !strings.Contains(got.Content, line) {
				b.Fatal(text)
			}
			times = append(times, time.Since(start).Seconds()*1000)
		}
		return slices.Min(times)
	}
	for b.Loop() {
		tail, near := math.Inf(1), math.Inf(1)
		var before, after runtime.MemStats
		// The two take turns, so that a busy moment cannot fall on all the calls of one.
		for range 10 {
			runtime.ReadMemStats(&before)
			tail = min(tail, timed(`{"id":1}`, 1))
			runtime.ReadMemStats(&after)
			near = min(near, timed(`{"id":1,"start_line":100,"end_line":110}`, 50))
		}
		b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "tail-MB")
		b.ReportMetric(tail, "tail-ms")
		b.ReportMetric(near, "range-ms")
		b.ReportMetric(near/tail, "range/tail")
	}
}
