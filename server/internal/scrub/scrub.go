// Package scrub keeps secrets and control characters out of results, and holds
// them to a size.
package scrub

import "strings"

// Mask stands where a secret was.
const Mask = "$masked$"

// Text masks the known secrets in s.
func Text(s string, known ...string) string {
	for _, secret := range known {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, Mask)
		}
	}
	return s
}
