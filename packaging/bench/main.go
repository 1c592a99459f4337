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
	if got > target {
		holds, missed = "no", true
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
