package effect

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// view builds a preview. Its parts are looked up side by side but put together
// in the order in which they were asked for, so the same state of AAP always
// gives the same preview.
type view struct {
	*plan
	*reader // made anew for each preview
	steps   []func(*approval.Preview)
}

// maxNamed bounds a list of names, and with it the audit record.
const maxNamed = 1000

func (v *view) add(step func(*approval.Preview)) { v.steps = append(v.steps, step) }

func (v *view) writeTo(p *approval.Preview) {
	for _, step := range v.steps {
		step(p)
	}
}

// aside builds one part while the caller goes on.
func (v *view) aside(build func(*view)) {
	part := &view{plan: v.plan, reader: v.reader}
	wait := begin(func() { build(part) })
	v.add(func(p *approval.Preview) { wait(); part.writeTo(p) })
}

func (v *view) target(name string) { v.add(func(p *approval.Preview) { p.Target = name }) }

func (v *view) warn(text string) {
	v.add(func(p *approval.Preview) { p.Warnings = appendNew(p.Warnings, text) })
}

// fact passes over an empty value, and one that is there already.
func (v *view) fact(label, value string) {
	v.add(func(p *approval.Preview) {
		if value != "" && !slices.ContainsFunc(p.Facts, func(f approval.Fact) bool { return f.Label == label && f.Value == value }) {
			p.Facts = append(p.Facts, approval.Fact{Label: label, Value: value})
		}
	})
}

// list passes over an empty list.
func (v *view) list(label, value string, items []string) {
	if len(items) > 0 {
		v.add(func(p *approval.Preview) {
			p.Facts = append(p.Facts, approval.Fact{Label: label, Value: value, Items: items})
		})
	}
}

// named lists sorted names. Those past maxNamed go into a checksum, so that a
// change among them still changes the preview.
func (v *view) named(label, value string, items []string) {
	items = slices.Sorted(slices.Values(items))
	v.list(label, value, items[:min(len(items), maxNamed)])
	if len(items) > maxNamed {
		sum := sha256.Sum256([]byte(strings.Join(items[maxNamed:], "\x00")))
		v.fact("Not named here", fmt.Sprintf("%d more (checksum %x)", len(items)-maxNamed, sum[:8]))
	}
}

func (v *view) changes(changes []approval.Change) {
	v.add(func(p *approval.Preview) { p.Changes = append(p.Changes, changes...) })
}

// known reports whether a look-up worked. If not, the preview says what is left
// open, with a reason in our own words.
func (v *view) known(err error, what string) bool {
	if err == nil {
		return true
	}
	why := "it could not be read"
	switch status := rest.Status(err); {
	case status == http.StatusForbidden:
		why = "this user may not read it"
	case status == http.StatusNotFound:
		why = "AAP did not find it"
	case status == 0 && v.ctx.Err() != nil:
		why = "AAP did not answer in time"
	}
	v.add(func(p *approval.Preview) { p.Unknown = appendNew(p.Unknown, what+": "+why+".") })
	return false
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// subject reads the object that the path names, and makes it the target.
func (v *view) subject() (gjson.Result, bool) {
	if v.op.object == "" {
		return gjson.Result{}, false
	}
	object, err := v.get(v.op.object)
	if name := nameOf(object); name != "" {
		v.target(name)
	} else {
		v.target(noun(v.op.kind) + " " + v.op.id)
	}
	return object, v.known(err, "The name and state of the "+noun(v.op.kind))
}

// place says where an object lives, since names repeat across organizations.
func (v *view) place(object gjson.Result) {
	v.fact("Workflow", related(object, "workflow_job_template"))
	v.fact("Inventory", related(object, "inventory"))
	if name := related(object, "organization"); name != "" {
		v.fact("Organization", name)
	} else if id := object.Get("summary_fields.inventory.organization_id"); id.Type == gjson.Number {
		v.lookUp("Organization", "organizations", id.Raw)
	}
}

// lookUp adds the name behind an id.
func (v *view) lookUp(label, collection, id string) {
	if id != "" {
		v.aside(func(v *view) { v.fact(label, v.nameByID(collection, id)) })
	}
}

func (v *view) nameByID(collection, id string) string {
	object, err := v.byID(collection, id)
	if !v.known(err, "The name of "+a(collection)) {
		return "id " + id
	}
	return nameOf(object)
}
