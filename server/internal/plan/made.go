package plan

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// IDPrefix starts a value that stands for the id of what a named step makes.
const IDPrefix = "$id:"

type madeKey struct{}

type madeFunc func(name string) (tool.Ref, error)

// Made gives what an earlier part of that name makes. It is for Part.Plan, under
// whose context it works. Until that part is sent, the id is a placeholder.
func Made(ctx context.Context, name string) (tool.Ref, error) {
	made, inPlan := ctx.Value(madeKey{}).(madeFunc)
	if !inPlan {
		return tool.Ref{}, errors.New(IDPrefix + "NAME works only in a step of " + ToolName)
	}
	return made(name)
}

// InPlan reports whether ctx is that of a Part.Plan.
func InPlan(ctx context.Context) bool { return ctx.Value(madeKey{}) != nil }

func withMade(ctx context.Context, s *sequence, n int) context.Context {
	return context.WithValue(ctx, madeKey{}, madeFunc(func(name string) (tool.Ref, error) {
		ref, err := s.madeBy(name, n)
		if err != nil {
			err = fmt.Errorf("%.80q %w", IDPrefix+name, err)
		}
		return ref, err
	}))
}

func (s *sequence) madeBy(name string, asker int) (tool.Ref, error) {
	n := slices.IndexFunc(s.plan.Parts[:asker], func(p Part) bool { return p.Name == name })
	if n < 0 || name == "" {
		return tool.Ref{}, errors.New("names no earlier step")
	}
	part := s.parts[n]
	refs := part.makes
	if part.sent {
		refs = part.made
	}
	switch {
	case part.Repeat > 0:
		return tool.Ref{}, errors.New(`names a step with "each", which makes several objects; give the name of one`)
	case !part.sent && part.step == nil:
		return tool.Ref{}, fmt.Errorf("names step %s, which has an error", part.Label())
	case len(refs) != 1:
		return tool.Ref{}, fmt.Errorf("names step %s, which makes %d objects and not one", part.Label(), len(refs))
	}
	return refs[0], nil
}

// A placeholder is a number, so that it passes wherever an id does. It is far above any real id and still
// exact as a float. After its fixed start come the number of the part, and that of the object in the part.
var placeholder = regexp.MustCompile(`887766(\d{5})(\d{5})`)

// IsPlaceholder reports the id of an object that exists only on a Stage.
func IsPlaceholder(id string) bool { return id != "" && placeholder.FindString(id) == id }

// placeholders gives the same ids in each rehearsal of a part, so that two rehearsals can be compared.
func placeholders(n int) (next func() string) {
	count := 0
	return func() string {
		count++
		return fmt.Sprintf("887766%05d%05d", n, count)
	}
}

// replaceIDs replaces the placeholders in a text. A number that only looks like one stays.
func (s *sequence) replaceIDs(text string, with func(part *rehearsed, object int) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(id string) string {
		n, _ := strconv.Atoi(placeholder.FindStringSubmatch(id)[1]) // five digits
		if n >= len(s.parts) {
			return id
		}
		object := slices.IndexFunc(s.parts[n].makes, func(ref tool.Ref) bool { return ref.ID == id })
		if object < 0 {
			return id
		}
		return with(&s.parts[n], object)
	})
}

// forPeople puts words in place of placeholders.
func (s *sequence) forPeople(text string) string {
	return s.replaceIDs(text, func(part *rehearsed, _ int) string { return "<new in step " + part.Label() + ">" })
}

// withRealIDs puts in the ids that the objects have got. Of several, each is known by its name.
func (s *sequence) withRealIDs(text string) string {
	return s.replaceIDs(text, func(part *rehearsed, object int) string {
		planned := part.makes[object]
		for _, made := range part.made {
			if made.Name == planned.Name || len(part.made) == 1 && len(part.makes) == 1 {
				return made.ID
			}
		}
		return planned.ID
	})
}
