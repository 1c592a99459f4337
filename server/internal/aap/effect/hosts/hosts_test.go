package hosts

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var sample = map[string]Group{
	"all":    {Hosts: []string{"lone", "db", "fe80::1"}, Children: []string{"web", "db", "empty"}},
	"web":    {Hosts: []string{"web1", "web2"}, Children: []string{"canary"}},
	"canary": {Hosts: []string{"web3.example.com"}, Children: []string{"web"}},
	"db":     {Hosts: []string{"db1", "web2"}},
}

func TestMatch(t *testing.T) {
	const everything = "db db1 fe80::1 lone web1 web2 web3.example.com"
	for pattern, want := range map[string]string{
		"":               everything,
		" , ":            everything,
		"all":            everything,
		"*":              everything,
		"a*":             everything, // it matches the group "all"
		"web":            "web1 web2 web3.example.com",
		"web1":           "web1",
		"WEB1":           "",
		"empty":          "",
		"db":             "db", // a host wins over a group of its name
		"web:&db":        "web2",
		"ungrouped":      "db1 fe80::1 lone web2", // as Ansible has it, when a host and a group share a name
		"web1, db1":      "db1 web1",
		"web1:db1 lone":  "db1 lone web1",
		"web1:db1,lone":  "lone", // with a comma, a colon parts nothing
		"!web1:web":      "web2 web3.example.com",
		"!web,!*n*":      "db",
		"web?":           "web1 web2",
		"*.example.com":  "web3.example.com",
		"w*b*.*m":        "web3.example.com",
		"web1*1":         "",
		"web[!1]":        "web2",
		"web[12]*":       "web1 web2",
		"can*":           "web1 web2 web3.example.com",
		`~(web|db)\d$`:   "db1 web1 web2",
		"~(?i)WEB1":      "web1",
		"~x?web1|db1":    "db1 web1",
		"~eb":            "",
		"fe80::1":        "fe80::1",
		"fe80::1:web":    "up to " + everything,
		"web1:22":        "",
		"localhost":      "up to localhost",
		"web[0]":         "up to web1 web2 web3.example.com",
		"web[0:1]:!web1": "up to web2 web3.example.com",
		"web:!web[0]":    "up to web1 web2 web3.example.com",
		"~(?!web)":       "up to " + everything,
		"web1,&~(?=w)":   "up to web1",
		"@retry":         "up to " + everything,
		"{{ target }},":  "up to " + everything,
		"!":              "up to " + everything,
	} {
		names, exact := New(sample).Match(pattern)
		got := strings.Join(names, " ")
		if !exact {
			got = "up to " + got
		}
		if got != want {
			t.Errorf("%q picks %q, want %q", pattern, got, want)
		}
	}
}

func TestTheNamesOfLocalhostStandForEachOther(t *testing.T) {
	for _, c := range []struct{ hosts, pattern, want string }{
		{"localhost web1", "127.0.0.1", "localhost"},
		{"localhost web1", "::1", "localhost"},
		{"localhost web1", "all:!127.0.0.1", "web1"},
		{"127.0.0.1 web1", "all:&localhost", "127.0.0.1"},
		{"127.0.0.1 localhost", "localhost", "localhost"},
		{"127.0.0.1 localhost web1", "::1", "up to 127.0.0.1 localhost"},
		{"web1", "web1,127.0.0.1", "up to 127.0.0.1 web1"},
		{"web1", "127.0.0.1,localhost", "up to localhost"},
		{"web1", "localhost,!127.0.0.1", ""},
		{"web1", "localhost,&all", ""},
	} {
		names, exact := New(map[string]Group{"all": {Hosts: strings.Fields(c.hosts)}}).Match(c.pattern)
		got := strings.Join(names, " ")
		if !exact {
			got = "up to " + got
		}
		if got != c.want {
			t.Errorf("among %s, %q picks %q, want %q", c.hosts, c.pattern, got, c.want)
		}
	}
}

func TestASearchIsMadeOnceAndOnlyIfItMay(t *testing.T) {
	in := New(sample)
	var asked []string
	in.MaySearch = func(term string) bool {
		asked = append(asked, term)
		return term == "web*"
	}
	in.Match("web*")
	names, exact := in.Match("web*,!*1,!web2")
	if got := strings.Join(names, " "); got != "web1 web3.example.com" || exact || len(asked) != 2 {
		t.Errorf("picked %q, exact %v, after asking for %q", got, exact, asked)
	}
}

func TestManyTerms(t *testing.T) {
	var names, wildcards []string
	for i := range 5000 {
		names = append(names, fmt.Sprint("h", i))
		wildcards = append(wildcards, fmt.Sprint("x", i, "*"))
	}
	in := New(map[string]Group{"all": {Hosts: names}})
	if got, exact := in.Match(strings.Join(names[1:], ",")); len(got) != 4999 || !exact {
		t.Errorf("names pick %d hosts, exact %v", len(got), exact)
	}
	if got, exact := in.Match(strings.Join(wildcards, ",")); len(got) != 5000 || exact {
		t.Errorf("wildcards pick %d hosts, exact %v", len(got), exact)
	}
}

// Whatever a pattern is, the preview names no stranger, and an exclusion is kept or marked inexact.
func FuzzMatch(f *testing.F) {
	for _, pattern := range []string{"web:&db:!web1", `~(web|db)\d$`, "web[0:1],@retry", "fe80::1", "w[!]e]b*"} {
		f.Add(pattern)
	}
	in := New(sample)
	f.Fuzz(func(t *testing.T, pattern string) {
		names, _ := in.Match(pattern)
		for _, name := range names {
			if !slices.Contains(in.names, name) && !slices.Contains(localNames, name) {
				t.Errorf("%q picks %q, which is in no group", pattern, name)
			}
		}
		if names, exact := in.Match(pattern + ",!web1"); exact && slices.Contains(names, "web1") {
			t.Errorf("%q picks web1 in spite of !web1", pattern)
		}
	})
}
