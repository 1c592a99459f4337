package supervisor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/apptest"
	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
	"github.com/aap-mcp/aap-mcp/server/config"
)

// startAccepting starts the app with a yes to all of its settings.
func startAccepting(t *testing.T, settings string, env config.Env) *supervisortest.Rig {
	t.Helper()
	r := supervisortest.New(t, settings)
	r.Start(env)
	check(t, r.Answer(r.Snapshot().Held.ID, true))
	return r
}

// instancesInForce sums the AAP instances up, as in "default, lab writes production".
func instancesInForce(s snapshot) string {
	var all []string
	for _, instance := range s.Settings.AllInstances() {
		if !instance.Kind.Several {
			continue
		}
		text := instance.Name
		if instance.AllowWrites {
			text += " writes"
		}
		if instance.Production {
			text += " production"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func TestAnEditOfTheInstancesWaitsForAYes(t *testing.T) {
	first := apptest.StartAAP(t).URL
	second := apptest.StartAAP(t).URL
	addresses := strings.NewReplacer("FIRST", "'"+first+"'", "SECOND", "'"+second+"'")
	const lab = "base_url: FIRST\ninstances: {lab: {url: SECOND, allow_write_operations: true}}"
	const marker = "instances: {admin: {url: FIRST, production: true}}"
	for name, c := range map[string]struct {
		from, to          string
		env               config.Env
		meanwhile, ifYes  string
		ifUndone, mention string
	}{
		"added": {
			from: "base_url: FIRST", to: lab, mention: `"lab" is added`,
			meanwhile: "default", ifYes: "default, lab writes", ifUndone: "default",
		},
		"moved": {
			from: lab, to: strings.Replace(lab, "SECOND", "FIRST", 1), mention: `address of the instance "lab"`,
			meanwhile: "default, lab", ifYes: "default, lab writes", ifUndone: "default, lab writes",
		},
		"renamed": {
			from: lab, to: strings.Replace(lab, "lab", "test", 1), mention: `"lab" is removed`,
			meanwhile: "default, lab", ifYes: "default, test writes", ifUndone: "default, lab writes",
		},
		"its name taken": {
			from: lab, to: "base_url: FIRST\ninstance_name: lab", mention: `is named "lab"`,
			meanwhile: "default, lab", ifYes: "lab", ifUndone: "default, lab writes",
		},
		"renamed and moved": {
			from: lab, to: "base_url: FIRST\ninstances: {test: {url: FIRST}}", mention: `"lab" is removed`,
			meanwhile: "default, lab", ifYes: "default, test", ifUndone: "default, lab writes",
		},
		"swapped": {
			from:    "base_url: FIRST\ninstance_name: live\nallow_write_operations: true",
			to:      "base_url: SECOND\ninstance_name: lab\nallow_write_operations: true\ninstances: {live: {url: FIRST}}",
			mention: `is named "lab"`, meanwhile: "live", ifYes: "lab writes, live", ifUndone: "live writes",
		},
		"the default one moved under instances": {
			from: "base_url: FIRST\nallow_write_operations: true", to: marker, mention: `"default" is removed`,
			meanwhile: "default", ifYes: "default, admin production", ifUndone: "default writes",
		},
		"an added one moved to the top": {
			from: marker, to: "base_url: FIRST", mention: `production instance "admin" is removed`,
			meanwhile: "default, admin production", ifYes: "default", ifUndone: "default, admin production",
		},
		"a marking one added": {
			from: "base_url: FIRST", to: "base_url: FIRST\n" + marker, mention: `"admin" is added`,
			meanwhile: "default production", ifYes: "default production, admin production", ifUndone: "default production",
		},
		"unmarked": {
			from: marker, to: "instances: {admin: {url: FIRST}}", mention: `taken off the instance "admin"`,
			meanwhile: "default, admin production", ifYes: "default, admin", ifUndone: "default, admin production",
		},
		"the marking one removed": {
			from: "base_url: FIRST\n" + marker, to: "base_url: FIRST", mention: "taken off AAP",
			meanwhile: "default production", ifYes: "default", ifUndone: "default production",
		},
		"the marking one removed, with the address in a variable": {
			from: marker, to: "", env: config.Env{"BASE_URL": first}, mention: "taken off",
			meanwhile: "default production", ifYes: "default", ifUndone: "default production",
		},
		"the marking one's address cleared": {
			from: "base_url: FIRST\nproduction: true\ninstances: {reader: {url: FIRST}}",
			to:   "production: true\ninstances: {reader: {url: FIRST}}", mention: `taken off the instance "reader"`,
			meanwhile: "default production, reader production", ifYes: "default production, reader",
			ifUndone: "default production, reader production",
		},
	} {
		for yes, after := range map[bool]string{true: c.ifYes, false: c.ifUndone} {
			t.Run(fmt.Sprint(name, "/", yes), func(t *testing.T) {
				r := startAccepting(t, addresses.Replace(c.from), c.env)
				r.Close()
				r.Write(addresses.Replace(c.to))
				for range 2 { // the question outlasts a restart
					r.Start(c.env)
					s := r.Snapshot()
					if instancesInForce(s) != c.meanwhile || !strings.Contains(strings.Join(s.Held.Changes, " "), c.mention) {
						t.Fatalf("before the answer: %s; held %q", instancesInForce(s), s.Held.Changes)
					}
				}
				check(t, r.Answer(r.Snapshot().Held.ID, yes))
				if s := r.Snapshot(); instancesInForce(s) != after || held(s) {
					t.Errorf("after the answer: %s; held %q; the file:\n%s", instancesInForce(s), s.Held.Changes, r.Read())
				}
			})
		}
	}
}

func TestARemovedInstanceNeedsANewYes(t *testing.T) {
	lab := "instances: {lab: {url: '" + apptest.StartAAP(t).URL + "'}}"
	r := startAccepting(t, lab, nil)
	r.Write("")
	if s := r.Wait(func(s snapshot) bool { return instancesInForce(s) == "default" }); held(s) {
		t.Errorf("removing it waits: %q", s.Held.Changes)
	}
	r.Write(lab)
	if s := r.Wait(held); instancesInForce(s) != "default" {
		t.Errorf("it came back with no yes: %s", instancesInForce(s))
	}
}

func TestUndoKeepsACopyOfWhatItDeletes(t *testing.T) {
	lab := "instances:\n  lab:\n    url: " + apptest.StartAAP(t).URL + " # the rack upstairs\n"
	r := supervisortest.New(t, lab)
	r.Start(nil)
	check(t, r.Answer(r.Snapshot().Held.ID, false))
	kept, err := os.ReadFile(filepath.Join(r.Dir, "undone.yaml"))
	if strings.Contains(r.Read(), "lab") || !strings.Contains(string(kept), lab) {
		t.Errorf("the file has %q, and its copy %q (%v)", r.Read(), kept, err)
	}
}
