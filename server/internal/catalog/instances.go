package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// InstanceArg is the argument that names an AAP instance. No tool receives it.
const InstanceArg = tool.InstanceArg

// Instance is one instance of a service, with the tools that it has.
type Instance struct {
	config.Instance
	Tools   []*tool.Tool
	Limited bool // its stored token's user is known not to be a superuser
	Loading bool // more tools may still come
	// TokenFrom is the lowest risk that may need a confirm_token, or 0 where a window asks.
	TokenFrom approval.Risk
}

// Version is a tool as one instance has it.
type Version struct {
	*tool.Tool
	Instance *Instance
}

func (t Version) offered() bool { return t.Risk == approval.Read || t.Instance.AllowWrites }

func (t Version) mayNeedToken() bool {
	return t.Instance.TokenFrom != 0 && maxRisk(t.Tool) >= t.Instance.TokenFrom
}

func (e *Entry) mayWrite() bool {
	return slices.ContainsFunc(e.versions, func(t Version) bool { return maxRisk(t.Tool) > approval.Read })
}

// isAAP reports whether e is a tool of the instances that aap_instance chooses between.
func (e *Entry) isAAP() bool { return e.versions[0].Instance.Kind.Several }

func (c *Catalog) takesInstance(e *Entry) bool { return e.isAAP() || e.isMeta() && len(c.choices) > 0 }

// addressed returns the choices that have an address.
func (c *Catalog) addressed() []*Instance {
	return slices.DeleteFunc(slices.Clone(c.choices), func(i *Instance) bool { return !i.InUse() })
}

// aim is the instance that a call is for.
type aim struct {
	id      string
	named   bool  // by the call
	assumed bool  // the default one stands in for one of several, which is good enough for a read
	err     error // why there is none
}

// aim reads the value of aap_instance, which is nil if there was none.
func (c *Catalog) aim(value any) aim {
	addressed := c.addressed()
	switch {
	case isBlank(value) && len(addressed) == 1:
		return aim{id: addressed[0].ID}
	case isBlank(value):
		return aim{id: config.DefaultInstance, assumed: len(addressed) > 1}
	}
	name := fmt.Sprint(value)
	for _, i := range c.choices {
		if i.Answers(name) {
			return aim{id: i.ID, named: true}
		}
	}
	const unknown = "there is no AAP instance %.80q here; %s can be %s"
	return aim{err: fmt.Errorf(unknown, name, InstanceArg, c.describeChoices())}
}

// isBlank is true of what some clients send for an argument that they leave out.
func isBlank(value any) bool { return value == nil || value == "" }

// versions returns those of e that the view takes in.
func (v View) versions(e *Entry) []Version {
	if !v.narrowed || !e.isAAP() {
		return e.versions
	}
	return slices.DeleteFunc(slices.Clone(e.versions), func(t Version) bool { return t.Instance.ID != v.instance })
}

// versionOf returns e as the view's instance has it, or says why that does not offer it.
func (v View) versionOf(e *Entry) (Version, error) {
	if !e.isAAP() {
		return e.versions[0], nil
	}
	i := slices.IndexFunc(v.choices, func(i *Instance) bool { return i.ID == v.instance })
	if i < 0 {
		return Version{}, fmt.Errorf("the instance %s was renamed or removed during this call", v.instance)
	}
	instance := v.choices[i]
	v.narrowed = true
	own := v.versions(e)
	switch {
	case len(own) == 0 && !instance.InUse():
		const unset = "the instance %s has no address; set %s to one of %s"
		return Version{}, fmt.Errorf(unset, instance.Name, InstanceArg, v.describeChoices())
	case len(own) == 0:
		const lacks = "the instance %s does not have the tool %s, or has not loaded it; it is offered on %s"
		err := fmt.Errorf(lacks, instance.Name, e.WireName(), strings.Join(offeredOn(e), ", "))
		if e.mayWrite() {
			err = fmt.Errorf("%w. Ask the user before you use another instance", err)
		}
		return Version{}, err
	case !own[0].offered():
		const off = "%s changes things, and writes are off on the instance %s. Only the user can turn write access on"
		return Version{}, fmt.Errorf(off, e.Name, instance.Name)
	}
	return own[0], nil
}

func offeredOn(e *Entry) (names []string) {
	for _, t := range e.versions {
		if t.offered() {
			names = append(names, t.Instance.Name)
		}
	}
	return names
}

// onlyOn names the instances that offer e, unless all do.
func (c *Catalog) onlyOn(e *Entry) []string {
	names := offeredOn(e)
	if !e.isAAP() || len(names) >= len(c.addressed()) {
		return nil
	}
	return names
}

// describeChoices lists the instances for a model to choose from.
func (c *Catalog) describeChoices() string {
	choices := c.addressed()
	if len(choices) == 0 {
		choices = c.choices
	}
	var names []string
	for _, i := range choices {
		name := i.Name
		if i.Production {
			name += " (production)"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// InstanceAdvice tells a model how to choose an instance. It is empty if there is no choice.
func (c *Catalog) InstanceAdvice() string {
	if len(c.addressed()) < 2 {
		return ""
	}
	advice := fmt.Sprintf("Its AAP instances are %s. Name one in %s: a write must", c.describeChoices(), InstanceArg)
	if first := c.choices[0]; first.InUse() {
		return advice + fmt.Sprintf(", and a read that does not goes to %s.", first.Name)
	}
	return advice + ", and so must a read."
}

// maxEnum bounds the bytes of names that every listed tool repeats. Beyond it,
// the instructions and the errors name the instances.
const maxEnum = 80

// withInstanceArg adds aap_instance to the schema of a tool that takes it, if there are several instances.
func (c *Catalog) withInstanceArg(schema json.RawMessage, e *Entry) json.RawMessage {
	if len(c.choices) < 2 || !c.takesInstance(e) {
		return schema
	}
	// Even an instance that does not offer the tool is named. A model that is held
	// to the schema would otherwise be forced to send its write to another.
	property := &tool.Schema{Type: "string"}
	for _, i := range c.addressed() {
		property.Enum = append(property.Enum, i.Name)
	}
	needed := len(property.Enum) > 1 && e.mayWrite()
	if len(strings.Join(property.Enum, `","`)) > maxEnum {
		property.Enum = nil
	}
	schema = withProperty(schema, InstanceArg, property)
	if needed {
		schema, _ = sjson.SetBytes(schema, "required.-1", InstanceArg) // appends, and cannot fail on an object
	}
	return schema
}
