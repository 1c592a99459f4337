package questions

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/fit"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

const (
	maxAnswer = 8000 // bytes
	// reserved is for what the guard adds, such as the instance's name.
	reserved = 150
	// fullSize is the size at which an answer is tried first.
	fullSize = 400
)

// A question finds out what a call asks.
type question func(context.Context, *reader, *tool.Call) (answer, error)

// An answer can be given at any size: about as many items as its main list may have.
// The smaller the size, the shorter its other lists and its texts too.
type answer func(size int) any

// fitted writes the largest form of an answer that is within maxAnswer.
func fitted(rules *scrub.Rules, found answer) (data []byte) {
	fit.Scale(fullSize, maxAnswer-reserved, func(size int) int {
		data = scrub.Marshal(found(size))
		if len(data) <= maxAnswer {
			data = rules.JSON(data) // a mask can be longer than its secret
		}
		return len(data)
	})
	return data
}

// width is the most characters of a text, in an answer of some size.
func width(size int) int { return min(max(10*size, 80), 400) }

// lead begins every answer.
type lead struct {
	Summary   string `json:"summary"`
	Untrusted string `json:"untrusted"`
}

func leadWith(sentences ...string) lead {
	sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
	return lead{Summary: strings.Join(sentences, " "), Untrusted: runlog.Untrusted}
}

// notes end every answer. They say what it left out or could not see, and how to go on.
type notes []string

func (n *notes) add(format string, args ...any) {
	*n = append(slices.Clip(*n), fmt.Sprintf(format, args...))
}

// first keeps n items. If there are more, it adds a note, whose format takes their number.
func first[T any](items []T, n int, to *notes, format string) []T {
	if len(items) > n {
		to.add(format, len(items)-n)
	}
	return fit.Items(items, n, fit.Head)
}

// some keeps n names, and counts the rest in a last item.
func some(names []string, n int) []string {
	if len(names) <= n+1 {
		return names
	}
	return append(slices.Clone(names[:n]), fmt.Sprintf("and %d more", len(names)-n))
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// seconds are rounded to tenths.
func seconds(d time.Duration) float64 { return math.Round(d.Seconds()*10) / 10 }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// spoken writes a duration for a sentence.
func spoken(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%v s", seconds(d))
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f h", d.Hours())
}
