package shape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

const factPrefix = "ansible_facts__"

// The facts that describe a machine and are plainly no secret, by the type of their value.
var (
	textFacts = strings.Fields(`ansible_distribution ansible_distribution_version ansible_distribution_major_version
		ansible_distribution_release ansible_os_family ansible_system ansible_kernel ansible_architecture ansible_machine
		ansible_userspace_bits ansible_pkg_mgr ansible_service_mgr ansible_python_version ansible_virtualization_type
		ansible_virtualization_role ansible_system_vendor ansible_product_name ansible_bios_version ansible_hostname
		ansible_fqdn ansible_domain ansible_selinux__status ansible_selinux__mode ansible_default_ipv4__address`)
	numberFacts = strings.Fields(`ansible_processor_vcpus ansible_processor_cores ansible_processor_count
		ansible_processor_nproc ansible_memtotal_mb ansible_swaptotal_mb`)

	// factTerm matches a host_filter's comparison of a fact, and its parts: what is before it, the fact and the value.
	factTerm = regexp.MustCompile(`(^|[\s(])` + factPrefix + `(\w+)\s*=\s*("[^"]*"|[^\s()="]+)`)
	digits   = regexp.MustCompile(`^\d+$`)
)

// factAdvice goes with the refusal of any other filter on facts.
var factAdvice = `In host_filter, hosts_list matches these facts, and only exactly, as in ` +
	factPrefix + `ansible_distribution="CentOS" (join alternatives with or): ` +
	strings.Join(slices.Concat(textFacts, numberFacts), ", ") +
	". For any other, call hosts_ansible_facts_retrieve on each host, and name the fact in select"

// withoutPlainFacts gives the rest of a host_filter, which must pass the usual check.
func withoutPlainFacts(rules *scrub.Rules, filter string) string {
	return factTerm.ReplaceAllStringFunc(filter, func(term string) string {
		parts := factTerm.FindStringSubmatch(term)
		fact, value := parts[2], parts[3]
		listed := slices.Contains(textFacts, fact) || slices.Contains(numberFacts, fact)
		if !listed || slices.ContainsFunc(strings.Split(fact, "__"), rules.SecretKey) {
			return term
		}
		return " " + value // still checked, in case AAP reads the quotes otherwise
	})
}

// TypedFacts writes each value in a host_filter with the type of its fact. To AAP an unquoted
// 9 is a number, which silently matches no host whose version is the text "9".
func TypedFacts(filter string) string {
	return factTerm.ReplaceAllStringFunc(filter, func(term string) string {
		parts := factTerm.FindStringSubmatch(term)
		before, fact, value := parts[1], parts[2], strings.Trim(parts[3], `"`)
		switch {
		case slices.Contains(textFacts, fact):
			return before + factPrefix + fact + `="` + value + `"`
		case slices.Contains(numberFacts, fact) && digits.MatchString(value):
			return before + factPrefix + fact + "=" + value
		}
		return term
	})
}
