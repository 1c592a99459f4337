//go:build linux && cgo

package e2e

import (
	"os/exec"
	"testing"

	"github.com/aap-mcp/aap-mcp/server"
)

func TestACommandPrintsOnlyItsAnswerInTheCLocale(t *testing.T) {
	path, err := binary()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), path, "version")
	cmd.Env = []string{"LANG=C.UTF-8", "HOME=" + t.TempDir()}
	out, err := cmd.CombinedOutput()
	check(t, err)
	if want := "aap-mcp " + server.Version + "\n"; string(out) != want {
		t.Errorf("got %q, want %q", out, want)
	}
}
