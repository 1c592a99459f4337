package restore

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

// field is the name under which the checks see a document of variables.
const field = "variables"

// Variables applies changes to stored JSON or YAML, under the rules of Fields:
// a mask in a new value keeps what is stored there, and each secret that stays
// must stay masked, and go where it went.
func Variables(rules *scrub.Rules, text string, changes []vars.Change) (string, error) {
	data, err := vars.Read(text)
	if err != nil {
		return "", fmt.Errorf("the stored variables cannot be read: %w", err)
	}
	e := newEditor(rules)
	e.parsed[text] = data
	root := original{path: vars.Path{field}, stored: data, shown: e.rules.View(data)}

	restored := slices.Clone(changes)
	for i, change := range changes {
		old, path := root.at(change.Path), append(vars.Path{field}, PathAfter(change.Path, data, changes)...)
		if change.Unset && isIndex(change.Path[len(change.Path)-1]) {
			e.dropItem(old)
			continue
		} else if change.Unset {
			e.drop(path, old)
			continue
		}
		restored[i].Value, err = e.value(path, change.Value, old)
		if err != nil {
			return "", err
		}
	}
	edited, err := vars.Edit(text, restored)
	if err != nil {
		return "", err
	}

	for _, path := range e.secretsOf(text, root) {
		replaced := slices.ContainsFunc(changes, func(c vars.Change) bool { return path.Within(c.Path) })
		if !replaced {
			e.kept = append(e.kept, keptSecret{
				from: append(vars.Path{field}, path...),
				to:   append(vars.Path{field}, PathAfter(path, data, changes)...),
			})
		}
	}
	if err := e.check(map[string]any{field: text}, map[string]any{field: edited}); err != nil {
		return "", err
	}
	return edited, nil
}

// secretsOf gives the paths that a read masks, as text or as data.
func (e *editor) secretsOf(text string, root original) []vars.Path {
	var paths []vars.Path
	for _, view := range []any{root.shown, e.parse(e.rules.Text(text))} {
		e.visitMasks(nil, view, func(path vars.Path, _ int) { paths = append(paths, path) })
	}
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// at gives what a document holds at a path.
func (o original) at(path vars.Path) original {
	stored, _ := o.stored.(map[string]any)
	shown, _ := o.shown.(map[string]any)
	found := original{path: slices.Concat(o.path, path)}
	found.stored, _ = vars.At(stored, path)
	found.shown, _ = vars.At(shown, path)
	return found
}

// PathAfter says where a value is after changes that remove items before it in a list.
func PathAfter(path vars.Path, variables map[string]any, changes []vars.Change) vars.Path {
	after := slices.Clone(path)
	for _, change := range changes {
		depth := len(change.Path) - 1
		if !change.Unset || depth >= len(path) || !path.Within(change.Path[:depth]) {
			continue
		}
		parent, _ := vars.At(variables, change.Path[:depth])
		if _, isList := parent.([]any); !isList {
			continue
		}
		removed, _ := strconv.Atoi(change.Path[depth])
		before, _ := strconv.Atoi(path[depth])
		if removed < before {
			now, _ := strconv.Atoi(after[depth])
			after[depth] = strconv.Itoa(now - 1)
		}
	}
	return after
}
