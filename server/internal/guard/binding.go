package guard

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// An approval is bound to two digests. The identity says which call it is for,
// and the effect says what that call would do. Both must match for it to apply.
type digest [sha256.Size]byte

func digestOf(values ...any) digest {
	data, _ := json.Marshal(values) // decoded JSON, bytes and plain structs always encode; map keys are sorted
	return sha256.Sum256(data)
}

// destination is where a call goes, and as whom. Two instances may share an
// address and a token. The label and the mark count since the person goes by them.
type destination struct {
	ID, Label      string
	Production     bool
	Address, Token string
}

func (t *Target) destination() destination {
	return destination{
		ID: t.Instance.ID, Label: t.Instance.Label, Production: t.Instance.Production,
		Address: t.Address, Token: t.Token,
	}
}

// identity is the same for identical calls: caller and key, destination, tool and all arguments.
func (r *run) identity() digest {
	return digestOf(r.call.CallerID, r.call.Key, r.target.destination(), r.target.Tool.ConfigName(), r.checkedArgs)
}

// stepEffect stands for a step's data. Only this digest outlasts the call, since the data may hold secrets.
func stepEffect(step *tool.Step) digest {
	// As plain bytes, or malformed JSON would fail to encode and so match any other.
	return digestOf(step.Instance, step.Risk, step.Secrets, step.Touches,
		[]byte(step.Request), []byte(step.Before), []byte(step.Expects))
}

// promptEffect is the effect of a step that is asked about through the client.
// Its prompt is all that the person learns there, and no optional look-up goes into it.
func promptEffect(step *tool.Step) digest { return digestOf(stepEffect(step), step.Prompt) }

// effect stands for the step's data and for what the preview found out, such as a
// launch's hosts. The title, the headline and the layout of the request are only wording.
func (p proposal) effect() digest {
	found := withoutFindings(p.request.Preview)
	found.Title = ""
	found.Headline = ""
	found.Rows = nil // the other fields repeat them
	found.Facts = slices.DeleteFunc(slices.Clone(found.Facts), func(f approval.Fact) bool {
		return strings.HasSuffix(f.Label, tool.NextRuns) // in a plan, the step's number comes first
	})
	if p.step.Request != nil {
		found.Sends = ""
	}
	return digestOf(stepEffect(p.step), found)
}

// binding is what a question or a grant keeps of the proposal that the person saw.
type binding struct {
	identity digest
	effect   digest
	lookups  lookups // stand in for those that time out when the effect is worked out again
}

func (r *run) bind(p proposal) binding {
	return binding{identity: r.identity(), effect: p.effect(), lookups: p.lookups}
}
