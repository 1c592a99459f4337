package vars

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// plan is what is to happen at one place: it is set, it is unset, or places inside it change.
type plan struct {
	set, unset bool
	value      any

	inside map[string]*plan
	names  []string      // the keys of inside, in the order in which new ones are written
	insert map[int][]any // new items of a list, by the old index that they go before
}

// at gives the plan for a name inside p, and makes one if there is none.
func (p *plan) at(name string) *plan {
	if p.inside == nil {
		p.inside = map[string]*plan{}
	}
	if p.inside[name] == nil {
		p.inside[name] = &plan{}
		p.names = append(p.names, name)
	}
	return p.inside[name]
}

// planChanges checks changes against the data, and leaves out those that unset what is absent.
func planChanges(data any, changes []Change) (*plan, error) {
	if err := checkOverlap(changes); err != nil {
		return nil, err
	}
	root := &plan{}
	for _, change := range changes {
		step := plan{unset: true}
		if !change.Unset {
			value, err := valueToSet(data, change)
			if err != nil {
				return nil, err
			}
			step = plan{set: true, value: value}
		} else if _, found := descend(data, change.Path); !found {
			continue
		}
		place := root
		for _, name := range change.Path {
			place = place.at(name)
		}
		*place = step
	}
	return root, nil
}

func checkOverlap(changes []Change) error {
	sorted := slices.Clone(changes)
	slices.SortFunc(sorted, func(a, b Change) int { return slices.Compare(a.Path, b.Path) })
	for i, change := range sorted {
		if len(change.Path) == 0 {
			return errors.New("a change names no variable")
		}
		if i == 0 {
			continue
		}
		previous := sorted[i-1]
		if slices.Equal(previous.Path, change.Path) {
			if previous.Unset && change.Unset {
				continue
			}
			return fmt.Errorf("%s is changed twice; keep one of the changes", change.Path)
		}
		if change.Path.Within(previous.Path) {
			return fmt.Errorf("%s lies inside %s, and both are changed; keep one of the changes", change.Path, previous.Path)
		}
	}
	return nil
}

// valueToSet checks the place and the value of a change, and gives a copy of the value.
func valueToSet(data any, change Change) (any, error) {
	old := data
	for i, name := range change.Path {
		next, found := child(old, name)
		if !found {
			if err := checkRoom(change.Path[:i], old, name); err != nil {
				return nil, err
			}
		}
		old = next
	}
	encoded, err := json.Marshal(change.Value)
	if err != nil {
		return nil, fmt.Errorf("the value for %s is not JSON", change.Path)
	}
	levels := len(change.Path)
	if !shallow(strings.Repeat("[", levels) + string(encoded)) {
		return nil, fmt.Errorf("%s cannot be set: %w", change.Path, ErrTooComplex)
	}
	value := Decode(string(encoded))
	if contains(value, isTooLarge) {
		return nil, fmt.Errorf("the value for %s has a number too large for AAP; send it as a string", change.Path)
	}
	return keepUnsafe(change.Path, old, value)
}

func isTooLarge(value any) bool {
	number, _ := value.(json.Number)
	_, err := number.Float64()
	return len(number) > maxDigits || isFloat(number) && err != nil
}

// result gives the data that the plan makes of old, which it leaves as it is.
func (p *plan) result(old any) any {
	if p == nil {
		return old
	}
	if p.set {
		return p.value
	}
	if items, ok := old.([]any); ok {
		kept := []any{}
		for i, item := range items {
			if step := p.inside[strconv.Itoa(i)]; step == nil || !step.unset {
				kept = append(kept, step.result(item))
			}
		}
		if appended := p.inside[strconv.Itoa(len(items))]; appended != nil {
			kept = append(kept, appended.result(nil))
		}
		return kept
	}
	oldFields, _ := old.(map[string]any)
	fields := make(map[string]any, len(oldFields))
	maps.Copy(fields, oldFields)
	for name, step := range p.inside {
		if step.unset {
			delete(fields, name)
		} else {
			fields[name] = step.result(fields[name])
		}
	}
	return fields
}
