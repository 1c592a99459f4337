//go:build linux

package main

import (
	"os/exec"
	"regexp"
	"strconv"
)

// measureLog runs a benchmark of package runs, since only the process itself can count what it allocates.
func measureLog() {
	const logMB = 200
	benchmark := exec.Command("./runs.test", "-test.run", "^$", "-test.bench", "LogOf200MB", "-test.benchtime", "1x")
	report := string(must(benchmark.Output()))
	metric := func(unit string) float64 {
		return must(strconv.ParseFloat(regexp.MustCompile(`(\S+) ` + unit).FindStringSubmatch(report)[1], 64))
	}
	row("Allocated for the tail of a 200 MB log", " MB", metric("tail-MB"), logMB, logMB/4)
	tail := metric("tail-ms")
	hardRow("Ten lines near the start of that log", " ms", metric("range-ms"), tail, tail/100, tail/50)
}
