//go:build linux

// Command bench measures aap-mcp against its baselines. packaging/bench.sh
// builds the programs, and runs this in their folder on a private desktop.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"time"
)

const (
	token = "FAKE-token" // the replay's
	calls = 2000
)

var (
	shared   = flag.String("shared", "", "the folder of reference material")
	instance = flag.String("instance", "", "the address of the gateway replay")
	idle     = flag.Duration("idle", 30*time.Second, "how long the trays are watched; 0 leaves them out")
	missed   bool
)

func main() {
	flag.Parse()
	fmt.Println("| Measure | aap-mcp | Baseline | Target | Holds |\n|---|---|---|---|---|")
	measureServer()
	measureLog()
	if *idle > 0 {
		measureTray()
	}
	if missed {
		os.Exit(1)
	}
}

// row prints one measure. A baseline of 0 is none.
func row(name, unit string, got, baseline, target float64) {
	hardRow(name, unit, got, baseline, target, target)
}

// hardRow prints a measure whose target is out of reach on some machines, for a reason
// that docs/performance.md gives. Only a result past the limit fails the run.
func hardRow(name, unit string, got, baseline, target, limit float64) {
	show := func(v float64) string {
		if v == 0 {
			return ""
		}
		if v >= 100 {
			return fmt.Sprintf("%.0f%s", v, unit)
		}
		return fmt.Sprintf("%.3g%s", v, unit)
	}
	holds := "yes"
	switch {
	case got > limit:
		holds = "no"
		missed = true
	case got > target:
		holds = "no; the limit is " + show(limit)
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", name, show(got), show(baseline), show(target), holds)
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
