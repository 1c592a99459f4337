package preview

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/check"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/parallel"
	"github.com/aap-mcp/aap-mcp/server/internal/plan"
	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// view builds a preview. Its parts are looked up side by side but put together
// in the order in which they were asked for, so the same state of AAP always
// gives the same preview.
type view struct {
	write  *check.Write
	op     operation.Operation // the write's
	sent   model.Body          // the write's
	reader *lookup.Reader
	lead   *lead // shared with its branches
	parts  []func(*approval.Preview)
}

func newView(r *lookup.Reader, w *check.Write) *view {
	return &view{write: w, op: w.Op, sent: w.Sent(), reader: r, lead: &lead{}}
}

// maxNamed bounds a list of names, and with it the audit record.
const maxNamed = 1000

func (v *view) add(part func(*approval.Preview)) { v.parts = append(v.parts, part) }

// finish waits for every part, and adds them to p.
func (v *view) finish(p approval.Preview) approval.Preview {
	for _, part := range v.parts {
		part(&p)
	}
	return p
}

// inBackground builds one part while the caller goes on.
func (v *view) inBackground(build func(*view)) {
	branch := &view{write: v.write, op: v.op, sent: v.sent, reader: v.reader, lead: v.lead}
	wait := parallel.Begin(func() { build(branch) })
	v.add(func(p *approval.Preview) {
		wait()
		*p = branch.finish(*p)
	})
}

func (v *view) target(name string) { v.add(func(p *approval.Preview) { p.Target = name }) }

func (v *view) warn(text string) {
	v.add(func(p *approval.Preview) { p.Warnings = distinct.Append(p.Warnings, text) })
}

// fact passes over an empty value, and one that is there already.
func (v *view) fact(label, value string) {
	v.add(func(p *approval.Preview) {
		repeats := func(f approval.Fact) bool { return f.Label == label && f.Value == value }
		if value != "" && !slices.ContainsFunc(p.Facts, repeats) {
			p.Facts = append(p.Facts, approval.Fact{Label: label, Value: value})
		}
	})
}

// minor marks the facts that build adds as ones that a window may fold away.
func (v *view) minor(build func()) { v.marking(build, func(f *approval.Fact) { f.Minor = true }) }

// code marks the facts that build adds as commands or variables.
func (v *view) code(build func()) { v.marking(build, func(f *approval.Fact) { f.Code = true }) }

func (v *view) marking(build func(), mark func(*approval.Fact)) {
	var first int
	v.add(func(p *approval.Preview) { first = len(p.Facts) })
	build()
	v.add(func(p *approval.Preview) {
		for i := first; i < len(p.Facts); i++ {
			mark(&p.Facts[i])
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

// names lists sorted names. Those past maxNamed go into a checksum, so that a
// change among them still changes the preview.
func (v *view) names(label, value string, items []string) {
	items = slices.Sorted(slices.Values(items))
	v.list(label, value, items[:min(len(items), maxNamed)])
	if len(items) > maxNamed {
		unnamed := items[maxNamed:]
		v.fact("Not named here", fmt.Sprintf("%d more (checksum %x)", len(unnamed), checksum(unnamed)[:8]))
	}
}

func checksum(names []string) []byte {
	sum := sha256.New()
	buffered := bufio.NewWriter(sum) // writes to a hash do not fail
	for _, name := range names {
		_, _ = buffered.WriteString(name)
		_ = buffered.WriteByte(0)
	}
	_ = buffered.Flush()
	return sum.Sum(nil)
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
	case errors.Is(err, plan.ErrNotYet):
		why = "it depends on what an earlier step does"
	case status == http.StatusForbidden:
		why = "this user may not read it"
	case status == http.StatusNotFound:
		why = "AAP did not find it"
	case status == http.StatusGatewayTimeout,
		status == 0 && (v.reader.Context().Err() != nil || errors.Is(err, context.DeadlineExceeded)):
		why = "AAP did not answer in time"
	}
	v.add(func(p *approval.Preview) { p.Unknown = distinct.Append(p.Unknown, what+": "+why+".") })
	return false
}

func (v *view) visible(value any) any { return v.write.Secrets.Visible(v.reader.Context(), value) }

// subject reads the object that the path names, and makes it the target.
func subject[T interface{ Label() string }](v *view) (object T, found bool) {
	if v.op.Object == "" {
		return object, false
	}
	object, err := lookup.Get[T](v.reader, v.op.Object)
	v.target(cmp.Or(object.Label(), nounAndID(v.op.Kind, v.op.ID)))
	return object, v.known(err, "The name and state of the "+operation.Noun(v.op.Kind))
}

// place says where an object lives, since names repeat across organizations.
func (v *view) place(object model.Object) {
	v.fact("Workflow", object.Summary.Workflow.Label())
	v.fact("Inventory", object.Summary.Inventory.Label())
	v.forHeadline(func(l *lead) { l.inventory = cmp.Or(l.inventory, object.Summary.Inventory.Label()) })
	if name := object.Summary.Organization.Label(); name != "" {
		v.fact("Organization", name)
	} else {
		v.lookUp("Organization", "organizations", object.Summary.Inventory.Organization)
	}
}

// lookUp adds the name behind each id.
func (v *view) lookUp(label, collection string, ids ...model.ID) {
	for _, id := range ids {
		if id != "" {
			v.inBackground(func(v *view) { v.fact(label, v.nameByID(collection, id)) })
		}
	}
}

func (v *view) nameByID(collection string, id model.ID) string {
	object, err := lookup.ByID[model.Object](v.reader, collection, id)
	if !v.known(err, "The name of "+operation.WithArticle(collection)) {
		return "id " + string(id)
	}
	return object.Label()
}

// labelOrID is for an object that may not have been read.
func labelOrID(object model.Object, id model.ID) string {
	return cmp.Or(object.Label(), "id "+string(id))
}

func nounAndID(collection string, id model.ID) string {
	return operation.Noun(collection) + " " + string(id)
}

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
