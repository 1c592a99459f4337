//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// process is a program under measurement.
type process struct {
	*exec.Cmd
	out *bufio.Reader
}

func start(env []string, args ...string) process {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	return process{cmd, bufio.NewReader(out)}
}

// url is the address on the program's first line.
func (p process) url() string {
	return regexp.MustCompile(`http://\S+`).FindString(must(p.out.ReadString('\n')))
}

func (p process) stop() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// cpu is the user and system time of all its threads so far.
func (p process) cpu() time.Duration {
	var t unix.Timespec
	check(unix.ClockGettime(int32(^p.Process.Pid<<3|2), &t)) // the clock id that clock_getcpuclockid gives
	return time.Duration(t.Nano())
}

// residentMiB counts mapped files too, the program itself among them.
func (p process) residentMiB() float64 {
	var size, resident int
	must(fmt.Sscan(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.Process.Pid)))), &size, &resident))
	return float64(resident*os.Getpagesize()) / (1 << 20)
}
