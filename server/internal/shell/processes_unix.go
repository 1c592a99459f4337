//go:build unix && !darwin

package shell

import (
	"os"
	"strconv"
)

// processes lists the ids of all processes, or none where there is no /proc.
func processes() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
