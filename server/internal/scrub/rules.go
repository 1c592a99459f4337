package scrub

import (
	"context"
	"slices"
	"strings"
)

// Rules are the built-in rules as the settings mask_names and show_names change
// them. They never change once made. A nil *Rules is the built-in rules alone.
type Rules struct {
	mask, show []pattern
}

// NewRules takes lists of variable names, in which * stands for any text.
// Letter case does not matter, and a name in both lists is masked.
func NewRules(maskNames, showNames []string) *Rules {
	mask, show := parsePatterns(maskNames), parsePatterns(showNames)
	if len(mask) == 0 && len(show) == 0 {
		return nil
	}
	return &Rules{mask: mask, show: show}
}

// ForAudit returns the rules without show_names.
func (r *Rules) ForAudit() *Rules {
	switch {
	case r == nil || len(r.show) == 0:
		return r
	case len(r.mask) == 0:
		return nil
	}
	return &Rules{mask: r.mask}
}

// Shows reports whether show_names unmasks a variable of this name.
func (r *Rules) Shows(name string) bool {
	return r != nil && matchAny(r.show, strings.ToLower(name)) && !r.masks(name) && !neverShown(snake(name))
}

// SecretKey reports whether a field or variable of this name holds a secret.
func (r *Rules) SecretKey(name string) bool { return r.level(name) > maybe }

// masks reports whether mask_names has this name. The name db_code also stands
// for the option --db-code and the path app.db_code.
func (r *Rules) masks(name string) bool {
	if r == nil || len(r.mask) == 0 {
		return false
	}
	name = strings.ToLower(name)
	if matchAny(r.mask, name) {
		return true
	}
	variable := strings.TrimLeft(name[strings.LastIndexByte(name, '.')+1:], "-")
	variable = strings.ReplaceAll(variable, "-", "_")
	return variable != name && matchAny(r.mask, variable)
}

// level judges a name as it was written.
func (r *Rules) level(name string) secrecy { return r.levelOf(name, fieldNamed(name).level) }

// levelOf is level for a caller that knows what the built-in rules say.
func (r *Rules) levelOf(name string, level secrecy) secrecy {
	if r.masks(name) {
		return chosen
	}
	if level != public && r.Shows(name) {
		return public
	}
	return level
}

// secretFields hold no variables.
var secretFields = set(`inputs credential_inputs headers job_env awx_task_env galaxy_task_env
	notification_configuration mattermost_url rocketchat_url recipients webhook_key host_config_key`)

// neverShown reports a name in snake case below which show_names reaches nothing.
func neverShown(name string) bool { return secretFields[name] || namesPrivateKey(name) }

func namesPrivateKey(name string) bool {
	name = strings.TrimSuffix(name, "s")
	return slices.ContainsFunc([]string{"private_key", "privatekey", "privkey", "key_data"}, func(ending string) bool {
		return strings.HasSuffix(name, ending)
	})
}

type rulesKey struct{}

// WithRules returns a context that carries the rules of one server.
func WithRules(ctx context.Context, r *Rules) context.Context {
	return context.WithValue(ctx, rulesKey{}, r)
}

// RulesOf returns the rules in ctx, or the built-in ones.
func RulesOf(ctx context.Context) *Rules {
	r, _ := ctx.Value(rulesKey{}).(*Rules)
	return r
}

// pattern is a name in lower case, split at each *.
type pattern []string

func parsePatterns(names []string) []pattern {
	var patterns []pattern
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if name != "" {
			patterns = append(patterns, strings.Split(name, "*"))
		}
	}
	return patterns
}

func matchAny(patterns []pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.match(name) })
}

// match takes the first place where each part fits, so it never goes back.
func (p pattern) match(name string) bool {
	if len(p) == 1 {
		return name == p[0]
	}
	rest, ok := strings.CutPrefix(name, p[0])
	for _, part := range p[1 : len(p)-1] {
		if !ok {
			return false
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return ok && strings.HasSuffix(rest, p[len(p)-1])
}
