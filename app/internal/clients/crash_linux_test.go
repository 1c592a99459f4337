package clients

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/keys"
)

const churnVariable = "CLIENTS_TEST_CHURN"

// TestMain lets the test binary be a process that saves keys and a config until it is killed.
func TestMain(m *testing.M) {
	if home := os.Getenv(churnVariable); home != "" {
		s := system{goos: "linux", home: home, program: "/aap-mcp", getenv: func(string) string { return "" }}
		for {
			for _, action := range []func(system, *keys.Store, client) (string, error){system.register, system.unregister} {
				fmt.Println("saving")
				if _, err := action(s, keys.Open(home), table[0]); err != nil {
					panic(err)
				}
			}
		}
	}
	m.Run()
}

var crowded = `{"mcpServers":{"other":{"command":"x"}},"history":"` + strings.Repeat("x", 20_000) + `"}`

func TestAKillLeavesEveryFileWhole(t *testing.T) {
	m := newMachine(t, "linux")
	m.program, m.store = "/aap-mcp", keys.Open(m.home)
	other, err := m.store.Create("other")
	check(t, err)
	m.put(desktopFile, crowded)
	began := time.Now()
	m.do(system.register, "claude-desktop", Stale)
	cycle, registered := 2*time.Since(began), m.get(desktopFile)

	program, _ := os.Executable()
	random := rand.New(rand.NewPCG(1, 1))
	seen := map[string]int{}
	for range 200 {
		cmd := exec.CommandContext(t.Context(), program)
		cmd.Env = []string{churnVariable + "=" + m.home}
		out, _ := cmd.StdoutPipe()
		check(t, cmd.Start())
		_, err := bufio.NewReader(out).ReadString('\n')
		check(t, err)
		time.Sleep(time.Duration(random.Int64N(int64(min(cycle, 30*time.Millisecond)))))
		check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		if cmd.ProcessState.Exited() {
			t.Fatal("the process could not go on from the files that the last one left")
		}

		for _, file := range []string{desktopFile, desktopFile + backupSuffix} {
			if got := m.get(file); got != crowded && got != registered {
				t.Fatalf("%s is neither old nor new: %d bytes", file, len(got))
			}
		}
		seen[m.get(desktopFile)]++
		if _, _, ok := m.store.Lookup(other.Secret); !ok {
			t.Fatal("another client's key was lost")
		}
	}
	t.Logf("%d kills left the old config, and %d the new", seen[crowded], seen[registered])
}

// A limit on the size of files fails a write as a full disk does: part way through.
func TestAFullDiskLosesNothing(t *testing.T) {
	for limit, reason := range map[uint64]string{
		10:                       "cannot save the client keys, which are unchanged",
		1000:                     "claude_desktop_config.json, which is unchanged", // in the backup
		uint64(len(crowded)) + 1: "claude_desktop_config.json, which is unchanged",
	} {
		m := newMachine(t, "linux")
		other, err := m.store.Create("other")
		check(t, err)
		path := m.put(desktopFile, crowded)

		var usual syscall.Rlimit
		check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
		_, err = m.register(m.store, table[0])
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

		if err == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), syscall.EFBIG.Error()) {
			t.Errorf("got %v, want %q and the cause", err, reason)
		}
		same(t, m.get(desktopFile), crowded)
		_, _, ok := m.store.Lookup(other.Secret)
		same(t, ok, true)
		halves, _ := filepath.Glob(path + "*[0-9]")
		same(t, halves, nil)
		m.do(system.register, "claude-desktop", Registered)
	}
}
