package shape

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

var (
	// guarded fields can hold a masked value, though their names are no secret's.
	guarded = strings.Fields(`variables ansible_facts facts extra_vars extra_var extra_data source_vars artifacts
		artifact_data survey_spec survey_passwords inputs injectors configuration notification_configuration messages
		recipients body error changes value scm_url proxy_url job_env job_args start_args module_args host_filter
		headers payload`)
	// output fields hold what a playbook printed.
	output = strings.Fields(`stdout event_data result_stdout result_stdout_text result_traceback log`)
	// searchesText matches the lists and relations whose search reaches such fields.
	searchesText = regexp.MustCompile(`events(/|$)|activity_?stream|notifications(/|$)`)
	// filterName matches the names in a host_filter: what has a lookup, or stands before "=".
	filterName = regexp.MustCompile(`\w*__\w*|\w+[^\w=]*=`)
	word       = regexp.MustCompile(`\w+`)
)

// Check refuses filters, ordering and search that could give a masked value
// away a letter at a time. A filter names fields, which show_names does not reach.
func Check(rules *scrub.Rules, r api.Request) error {
	if eda.WantsExcerpt(r) { // none of its query is sent
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(r.Query)) {
		names := []string{key}
		switch values := strings.Join(r.Query[key], " "); key {
		case "order", "order_by", "ordering", "sort", "sort_by":
			names = word.FindAllString(values, -1)
		case "host_filter":
			if len(r.Query[key]) == 1 {
				values = withoutPlainFacts(rules.ForAudit(), values)
			}
			names = word.FindAllString(strings.Join(filterName.FindAllString(values, -1), " "), -1)
		}
		for _, name := range names {
			if err := checkName(rules.ForAudit(), r, name); err != nil {
				return fmt.Errorf("%.80q is refused, since %w", key, err)
			}
		}
	}
	return nil
}

func checkName(rules *scrub.Rules, r api.Request, name string) error {
	const leak = "which can hold a masked value, and matching or sorting would give that away"
	within := cmp.Or(r.Path, r.Route)
	for part := range strings.SplitSeq(strings.ToLower(strings.TrimSpace(name)), "__") {
		switch {
		case part == "search" && searchesText.MatchString(within):
			return fmt.Errorf("here it reads output or changes, %s. "+
				"Search a run's output with job_output, or filter by other fields", leak)
		case slices.Contains(output, part):
			return fmt.Errorf("it reads %s, %s. Search a run's output with job_output", part, leak)
		case part == "ansible_facts":
			return fmt.Errorf("it reads facts, %s. %s", leak, factAdvice)
		case slices.Contains(guarded, part), rules.SecretKey(part), part == "url" && r.Service != "controller":
			return fmt.Errorf("it reads %.80s, %s. Filter by other fields, and name this one in select to see it", part, leak)
		case part != "or" && part != "not" && part != "chain":
			within = part
		}
	}
	return nil
}
