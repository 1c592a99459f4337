// Command report reads the output of "go test -json". It prints a line for each package and the
// output of whatever failed, and ends by saying how many tests were skipped, and why.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

type event struct {
	Action  string
	Package string
	Test    string
	Output  string
	Elapsed float64
}

func main() {
	if err := report(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func report(in io.Reader, out io.Writer) error {
	running := map[[2]string][]string{} // the output so far, by package and test
	skipped := map[string]int{}         // by reason
	ended := map[string]int{}           // by action
	for decoder := json.NewDecoder(in); ; {
		var e event
		err := decoder.Decode(&e)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		key := [2]string{e.Package, e.Test}
		switch e.Action {
		case "build-output":
			fmt.Fprint(out, e.Output)
		case "output":
			running[key] = append(running[key], e.Output)
		case "pass", "fail", "skip":
			if e.Test != "" {
				ended[e.Action]++
			}
			switch {
			case e.Action == "fail":
				printFailure(out, e, running)
			case e.Action == "skip" && e.Test != "":
				skipped[reason(running[key])]++
			case e.Action == "pass" && e.Test == "":
				fmt.Fprintf(out, "ok   %s %.1fs\n", e.Package, e.Elapsed)
			}
			delete(running, key)
		}
	}

	fmt.Fprintf(out, "%d tests passed, %d failed and %d were skipped.\n", ended["pass"], ended["fail"], ended["skip"])
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "%6d skipped: %s\n", skipped[why], why)
	}
	return nil
}

// printFailure prints what a failed test wrote. For a package it also prints the tests that
// never ended, since a panic or a timeout is part of their output.
func printFailure(out io.Writer, failed event, running map[[2]string][]string) {
	for key, lines := range running {
		if key[0] == failed.Package && (key[1] == failed.Test || failed.Test == "") {
			fmt.Fprint(out, strings.Join(lines, ""))
		}
	}
}

var logLine = regexp.MustCompile(`^\s+\S+\.go:\d+: (.*)`)

// reason is the last thing that a skipped test logged.
func reason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if match := logLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return "no reason was given"
}
