//go:build unix

package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/crashtest"
)

func TestKillsLeaveTheFileWhole(t *testing.T) {
	sample := read(t, "../../docs/aap-mcp.sample.yaml")
	other := strings.Replace(sample, "port: 3000", "port: 3001", 1)
	port := 3000
	crashtest.Kill(t, func(file string) {
		if err := os.WriteFile(file, []byte(sample), 0o600); err != nil {
			t.Fatal(err)
		}
	}, func(file string) error {
		port ^= 1
		return Set(file, port, "port")
	}, func(file string, _ int) {
		if got := read(t, file); got != sample {
			same(t, other, got)
		}
	})
}

func TestFullDiskLosesNothing(t *testing.T) {
	crashtest.FullDisk(t, func(full func(int, func())) {
		const text = "# my own note\nport: 1\n"
		file := write(t, text)
		full(5, func() {
			if err := Set(file, 2, "port"); err == nil || !strings.Contains(err.Error(), "unchanged; check its folder's permissions and free space") {
				t.Errorf("got %v", err)
			}
		})
		same(t, text, read(t, file))
		left, _ := filepath.Glob(file + "*")
		same(t, []string{file, file + ".lock"}, left)
	})
}
