package lookup

import "github.com/aap-mcp/aap-mcp/server/internal/parallel"

// atOnce keeps one call from flooding AAP.
const atOnce = 8

// SideBySide does the reads numbered 0 to n-1, a few at a time.
func SideBySide(n int, read func(i int)) { parallel.Each(n, atOnce, read) }
