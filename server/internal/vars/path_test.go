package vars

import (
	"slices"
	"strings"
	"testing"
)

const located = `
sysctl: {net.ipv4.ip_forward: 1}
users: [{name: a}]
a.b: 1
a: {b: 2, c: 3}
example.com.: {ttl: 1}
odd[0]: 1
C:\dir: 1
nothing:
key: !vault SECRET
`

func TestLocateFindsThePlace(t *testing.T) {
	variables, err := Read(located)
	if err != nil {
		t.Fatal(err)
	}
	for dotted, want := range map[string]Path{
		`sysctl.net.ipv4.ip_forward`:  {"sysctl", "net.ipv4.ip_forward"},
		`sysctl.vm\.swappiness`:       {"sysctl", "vm.swappiness"},
		`sysctl["net.core.rmem_max"]`: {"sysctl", "net.core.rmem_max"},
		`sysctl[net][core]`:           {"sysctl", "net", "core"},
		`users.0.name`:                {"users", "0", "name"},
		`users[0].shell`:              {"users", "0", "shell"},
		`users[1].name`:               {"users", "1", "name"},
		`a\.b`:                        {"a.b"},
		`a[b]`:                        {"a", "b"},
		`a.c`:                         {"a", "c"},
		`example.com..ttl`:            {"example.com.", "ttl"},
		`odd[0]`:                      {"odd[0]"},
		`C:\dir`:                      {`C:\dir`},
		`new.deep.er`:                 {"new", "deep", "er"},
		`nothing.yet`:                 {"nothing", "yet"},
	} {
		if got, err := Locate(variables, dotted); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", dotted, []string(got), err, []string(want))
		}
	}
	for dotted, want := range map[string]string{
		`a.b`:                      `write a[b] or a\.b`,
		`sysctl.net.core.rmem_max`: `write sysctl[net.core.rmem_max] or sysctl[net][core][rmem_max]`,
		`users.2`:                  "or set users.1 to add one",
		`users.-1`:                 "users is a list",
		`users.00`:                 "users is a list",
		`users.name`:               "users is a list",
		`users[0].name.first`:      "users.0.name is a single value",
		`key.__ansible_vault`:      "key is a single value",
		`groups[0]`:                "a list that does not exist",
		``:                         "empty part",
		`a..x`:                     "empty part",
		strings.Repeat("a.", 501):  "at most 1000 bytes",
	} {
		if got, err := Locate(variables, dotted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, %v; want an error with %q", dotted, got, err, want)
		}
	}
}

func TestAtTellsNullFromAbsent(t *testing.T) {
	variables := map[string]any{"list": []any{nil, "x"}}
	if value, found := At(variables, Path{"list", "0"}); value != nil || !found {
		t.Errorf("a null gave %v, %v", value, found)
	}
	if value, found := At(variables, Path{"list", "1"}); value != "x" || !found {
		t.Errorf("an item gave %v, %v", value, found)
	}
	if value, found := At(variables, Path{"list", "2"}); found {
		t.Errorf("an absent item gave %v", value)
	}
}
