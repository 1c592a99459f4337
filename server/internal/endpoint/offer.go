package endpoint

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
)

// Offer is the tools, instances and settings of one moment.
type Offer struct {
	Catalog   *catalog.Catalog
	Settings  config.Settings
	Instances []Instance // the default one, or the only one, first
	// ForBearers is the offer without the added instances. It is nil if there are none.
	ForBearers *Offer

	// ListAt is the time until which a list waits for tools that are on their way.
	ListAt time.Time
	// Replaced closes when another Offer has taken this one's place.
	Replaced chan struct{}

	// Trouble names what is wrong with the default instance, for health. It is empty when all is well.
	Trouble string
	// Issuer is the verified OAuth authorization server, or empty.
	Issuer string
}

// Instance is where calls go, and how they are guarded.
type Instance struct {
	config.Instance
	Token    string // the stored one
	User     string // whose it is, if that is known
	TokenErr error  // why it cannot be had
	AskFrom  approval.Risk
	Named    bool // its service has several, so results and questions name it
	Busy     bool // its tools or its token are on their way, so its calls wait
}

// tokenFor sends each token only to the instance that it is for. A caller with
// a token of its own never gets the use of a stored one.
func (i Instance) tokenFor(c Caller) string {
	if c.Bearer != "" && i.ID != config.DefaultInstance {
		return ""
	}
	return cmp.Or(c.Bearer, i.Token)
}

// userFor is the user behind tokenFor, if that is known.
func (i Instance) userFor(c Caller) string {
	if c.Bearer != "" {
		return c.User
	}
	return i.User
}

// instance returns the zero Instance for an ID that none has.
func (o *Offer) instance(id string) Instance {
	i := slices.IndexFunc(o.Instances, func(i Instance) bool { return i.ID == id })
	if i < 0 {
		return Instance{}
	}
	return o.Instances[i]
}

// awaitNext reports whether another offer took this one's place before that time.
func (o *Offer) awaitNext(ctx context.Context, until time.Time) bool {
	if !time.Now().Before(until) {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	select {
	case <-o.Replaced:
		return true
	case <-ctx.Done():
		return false
	}
}

// offerTo returns what is on offer to a visit's caller now.
func (e *Endpoint) offerTo(v *visit) *Offer {
	offer := e.Offer()
	if v.caller.Bearer != "" && offer.ForBearers != nil {
		return offer.ForBearers
	}
	return offer
}

// awaitList waits for the tools that are on their way, as long as that is worth it.
func (e *Endpoint) awaitList(ctx context.Context, v *visit) {
	for replaced := true; replaced; {
		offer := e.offerTo(v)
		replaced = offer.awaitNext(ctx, offer.ListAt)
	}
}
