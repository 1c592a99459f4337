package preview

import (
	"net/url"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/predict"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

const needsForce = "EDA refuses this without force. With force, "

var edaDeleteWarnings = map[string]string{
	"activations":     "It stops, and its history and logs are deleted with it.",
	"eda_credentials": deleteWarnings["credentials"],
	"event_streams":   "Its address stops working for whatever sends events to it.",
}

func (v *view) edaLosses(collection string, object model.Object) {
	if text := edaDeleteWarnings[collection]; text != "" {
		v.warn(text)
	}
	v.allDependents(predict.Deletion(v.op.Service, collection, object), object)
}

func (v *view) newActivation() {
	v.creation()
	v.edaCredentials()
	enabled, given := v.write.Fields["is_enabled"]
	if !given || model.ValueOf(enabled).MayBeTrue() {
		v.warn("It starts at once, and its rules then act on events with no further approval.")
	}
}

// edaCredentials names those that a body gives an activation.
func (v *view) edaCredentials() {
	v.lookUp("Credential", "eda-credentials", model.ValueOf(v.write.Fields[model.EDACredentials]).IDs()...)
}

// mirror previews a sync of the hub, whose path has the repository's name.
func (v *view) mirror() {
	name, _ := url.PathUnescape(string(v.op.ID)) // it was escaped here
	v.target(name)
}
