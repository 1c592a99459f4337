package demo

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
)

var (
	//go:embed data/kinds.yaml
	kindsFile []byte
	//go:embed data/world.yaml
	worldFile []byte
	//go:embed data/everyday.yaml
	everydayFile []byte
)

// world is the demo's data.
type world struct {
	Objects map[string][]object
	History []struct {
		Ago         time.Duration
		User        int
		Post, Patch string
		Body        object
	}
	Unreachable task
	Playbooks   map[string]playbook
	Facts       object
	OddFacts    map[string]object        `yaml:"odd_facts"`
	SlowTasks   map[string]time.Duration `yaml:"slow_tasks"`
	Settings    map[string]object
	Notifiers   map[string]object // each type's settings with their defaults; null marks one that must be given
}

// seed builds the demo as it stands at now. It panics only if the embedded data is wrong.
func seed(now time.Time) *aap {
	a := &aap{rows: map[string][]*row{}, lastID: map[string]int{}, now: now.AddDate(0, -2, 0)}
	err := errors.Join(
		yaml.Unmarshal(kindsFile, &a.kinds), yaml.Unmarshal(worldFile, &a.world), yaml.Unmarshal(everydayFile, &a.world),
	)
	if err != nil {
		panic(err)
	}
	lists := slices.Sorted(maps.Keys(a.kinds))
	for _, list := range lists {
		a.kinds[list].name = list
	}
	for _, list := range lists {
		a.defineRoles(a.kinds[list])
		for _, fields := range a.world.Objects[list] {
			a.insert(list, fields)
		}
	}
	a.addToken(Token, nil)
	for _, list := range lists {
		for _, r := range a.all(list) {
			for name, into := range r.kind.Links {
				ids, _ := r.fields[name].([]any)
				for _, id := range ids {
					r.links[name] = append(r.links[name], a.find(into, id))
				}
				delete(r.fields, name)
			}
		}
	}
	for _, step := range a.world.History {
		r := request{method: http.MethodPost, path: step.Post, body: step.Body}
		if step.Patch != "" {
			r.method, r.path = http.MethodPatch, step.Patch
		}
		for _, definition := range a.all("role_definitions") {
			if definition.name() == r.body["role_definition"] {
				r.body["role_definition"] = definition.id
			}
		}
		if out := a.handle(now.Add(-step.Ago), step.User, r); out.status >= 300 {
			panic(fmt.Sprintf("the demo's history: %s: %d %s", r.path, out.status, out.body))
		}
	}
	a.now = now
	a.began = a.stamp()
	return a
}
