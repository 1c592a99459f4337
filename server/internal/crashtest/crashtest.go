//go:build unix

// Package crashtest puts code that stores files through kills and a full disk.
package crashtest

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const fileVariable = "CRASHTEST_FILE"

// Kill runs the calling test 200 times as a child that repeats step, and kills
// it at a random moment. After each kill, check gets the number of steps that
// were reported done so far. prepare runs once, first.
func Kill(t *testing.T, prepare func(file string), step func(file string) error, check func(file string, done int)) {
	if file := os.Getenv(fileVariable); file != "" {
		for {
			if err := step(file); err != nil {
				t.Fatal(err)
			}
			fmt.Println("done") // ends the child if its parent is gone
		}
	}
	file := filepath.Join(t.TempDir(), "file")
	prepare(file)
	random, done := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		cmd := child(t, file)
		out, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		delay := time.Duration(random.IntN(2000)) * time.Microsecond
		for lines := bufio.NewScanner(out); lines.Scan(); done++ {
			if lines.Text() != "done" {
				t.Errorf("the child said: %s", lines.Text())
			}
			time.Sleep(delay)
			delay = 0
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
		if check(file, done); t.Failed() {
			return
		}
	}
}

// FullDisk runs the calling test as a child. There, full makes every write fail
// that takes a file past size bytes, for as long as do runs.
func FullDisk(t *testing.T, test func(full func(size int, do func()))) {
	if os.Getenv(fileVariable) != "" {
		test(func(size int, do func()) { limit(t, uint64(size), do) })
		return
	}
	if out, err := child(t, "none").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func child(t *testing.T, file string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), fileVariable+"="+file)
	return cmd
}

func limit(t *testing.T, size uint64, do func()) {
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	signal.Ignore(syscall.SIGXFSZ)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) }()
	do()
}
