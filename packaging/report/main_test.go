package main

import (
	"strings"
	"testing"
)

func TestFailuresAreShownAndSkipsAreCountedByReason(t *testing.T) {
	const events = `
{"Action":"output","Package":"a","Test":"TestQuiet","Output":"    a_test.go:3: chatter\n"}
{"Action":"pass","Package":"a","Test":"TestQuiet"}
{"Action":"output","Package":"a","Test":"TestOne","Output":"    a_test.go:5: no display\n"}
{"Action":"skip","Package":"a","Test":"TestOne"}
{"Action":"output","Package":"a","Test":"TestTwo","Output":"    a_test.go:9: no display\n"}
{"Action":"skip","Package":"a","Test":"TestTwo"}
{"Action":"pass","Package":"a","Elapsed":1.5}
{"Action":"output","Package":"b","Test":"TestWrong","Output":"    b_test.go:4: got 2\n"}
{"Action":"fail","Package":"b","Test":"TestWrong"}
{"Action":"output","Package":"b","Test":"TestStuck","Output":"panic: test timed out\n"}
{"Action":"fail","Package":"b"}`
	const want = `ok   a 1.5s
    b_test.go:4: got 2
panic: test timed out
1 tests passed, 1 failed and 2 were skipped.
     2 skipped: no display
`
	var got strings.Builder
	if err := report(strings.NewReader(events), &got); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
}
