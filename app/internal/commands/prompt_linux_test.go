package commands_test

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
)

func TestLoginAtATerminal(t *testing.T) {
	u := newUser(t)
	u.StartKeyring(true)
	aap := apptest.StartAAP(t)

	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	u.check(err)
	defer keyboard.Close()
	u.check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	u.check(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	u.check(err)
	defer terminal.Close()
	echoes := func() bool {
		state, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
		u.check(err)
		return state.Lflag&unix.ECHO != 0
	}

	for _, typed := range []string{"\x03", apptest.Token + "\n"} {
		cmd := u.command(built, "login")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		u.check(cmd.Start())
		fmt.Fprintln(keyboard, aap.URL)
		for deadline := time.Now().Add(time.Minute); echoes(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the prompt never hid the typing")
			}
		}
		fmt.Fprint(keyboard, typed)
		if err := cmd.Wait(); (err == nil) != (len(typed) > 1) || !echoes() {
			t.Fatalf("after %q: %v, and echo is %t", typed, err, echoes())
		}
	}
	fmt.Fprint(terminal, "\x00")
	screen, _ := bufio.NewReader(keyboard).ReadString(0)
	if strings.Contains(screen, apptest.Token) || !strings.Contains(screen, "Token for "+aap.URL) || !strings.Contains(screen, "Logged in") {
		t.Errorf("the screen shows\n%s", screen)
	}
}
