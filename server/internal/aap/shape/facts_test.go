package shape

import (
	"net/url"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

func TestOnlyPlainFactsAreFiltered(t *testing.T) {
	check := func(rules *scrub.Rules, filter string) error {
		return Check(rules, api.Request{Path: api.Controller + "hosts/", Query: url.Values{"host_filter": {filter}}})
	}
	const kernel = "ansible_facts__ansible_kernel"
	for filter, allowed := range map[string]bool{
		kernel + "=5.14": true,
		"(" + kernel + ` = "5.14 lts" or ansible_facts__ansible_memtotal_mb=4096) and groups__name=db`: true,
		"ansible_facts__ansible_selinux__mode=enforcing":                                               true,

		kernel + "__icontains=5":                             false, // AWX would silently match nothing
		kernel + "_secret=a":                                 false,
		"ansible_facts__ansible_local__a__" + kernel + "=a":  false,
		"last_job__" + kernel + "=a":                         false,
		kernel + "=a or ansible_facts__ansible_env__TOKEN=a": false,
		kernel + "=a or variables=a":                         false,
		`name=" ` + kernel + `=" or variables="a"`:           false,
	} {
		if err := check(nil, filter); (err == nil) != allowed {
			t.Errorf("%s: %v", filter, err)
		}
	}
	if check(scrub.NewRules([]string{"ansible_kernel"}, nil), kernel+"=5.14") == nil {
		t.Error("a fact in mask_names can be filtered")
	}
}

func TestFactsGetTheirTypes(t *testing.T) {
	got := TypedFacts(`id=9 and (ansible_facts__ansible_distribution_version=7.9 or ansible_facts__ansible_processor_vcpus="4")`)
	if want := `id=9 and (ansible_facts__ansible_distribution_version="7.9" or ansible_facts__ansible_processor_vcpus=4)`; got != want {
		t.Errorf("got %s", got)
	}
}
