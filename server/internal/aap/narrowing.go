package aap

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/hosts"
)

// checkNarrowing gives a body's limit and tags the form that Ansible reads, or
// refuses them. AAP stores any text there, and Ansible passes over a part that
// names nothing: hosts or tasks that were to be left out would run.
func checkNarrowing(fields map[string]any) error {
	for _, name := range []string{"limit", "job_tags", "skip_tags"} {
		switch value := fields[name].(type) {
		case string:
			text, err := narrowingText(name, value)
			if err != nil {
				return fmt.Errorf("%s %w. Give plain text with commas between its parts, such as db,web", name, err)
			}
			fields[name] = text
		case []any, map[string]any:
			return fmt.Errorf("%s must be text, with commas between its parts", name)
		}
	}
	jobs, _ := fields["jobs"].([]any) // of a bulk launch
	for i, row := range jobs {
		job, _ := row.(map[string]any)
		if err := checkNarrowing(job); err != nil {
			return fmt.Errorf("jobs[%d].%w", i, err)
		}
	}
	return nil
}

// narrowingText joins a list that came as JSON text, as some clients send one.
// Empty text passes, since it is how a stored value is removed.
func narrowingText(name, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var items []string
	if json.Unmarshal([]byte(text), &items) == nil && items != nil {
		if slices.ContainsFunc(items, hosts.Blank) {
			return "", errors.New("is a list with an empty item")
		}
		text = strings.Join(items, ",")
	}
	if hosts.Blank(text) {
		return "", errors.New("names nothing, so it would not narrow the run")
	}
	readable := isTag
	if name == "limit" {
		readable = isHostPattern
	}
	parts := strings.Split(text, ",")
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if !readable(part) {
			return "", errors.New("has brackets, quotes or other marks that Ansible would take as part of a name")
		}
		// Where there is a comma, Ansible does not split at colons.
		if name == "limit" && len(parts) > 1 && (strings.Contains(part, ":!") || strings.Contains(part, ":&")) {
			return "", errors.New("mixes commas with colons, " +
				"and Ansible would find no host for the part that has a colon")
		}
	}
	return text, nil
}

var (
	// listSyntax is how a list or a quoted word starts in JSON, YAML or Python.
	// The braces of a template are not meant as one.
	listSyntax = regexp.MustCompile("^([[('\"`]|\\{([^{]|$)|-\\s)")
	// classAndMore is a wildcard such as [dw]eb*, or an address such as [fe80::1]:22.
	classAndMore = regexp.MustCompile(`^\[[^][\s'"]+\].`)
)

func isTag(part string) bool {
	return !listSyntax.MatchString(part) && !strings.Contains(part, "\n")
}

func isHostPattern(part string) bool {
	if strings.HasSuffix(part, "!") || strings.HasSuffix(part, "&") {
		return false // the name after it is missing
	}
	part = strings.TrimLeft(part, "!&")
	if !listSyntax.MatchString(part) || classAndMore.MatchString(part) {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(part, "[]"))
	return err == nil && address.Is6()
}
