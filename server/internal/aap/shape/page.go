package shape

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// rowBudget leaves room for the envelope, and for masks longer than their secrets.
const rowBudget = 37000

// page shapes a list in any service's envelope.
func page(rules *scrub.Rules, r api.Request, envelope object, selected []string) (out object) {
	items, count, next := envelope.get("results"), envelope.get("count"), envelope.get("next")
	envelopeOnly := []string{"results", "count", "next", "previous", "page", "page_size"}
	if !items.IsArray() { // the hub's other envelope
		items, count, next = envelope.get("data"), envelope.get("meta").Get("count"), envelope.get("links").Get("next")
		envelopeOnly = []string{"data", "meta", "links"}
	}
	wanted := parseSelection(selected)
	rows, sent := fittingRows(rules, items, wanted)
	if count.Exists() {
		out = append(out, member{"count", count.Raw})
	} else if len(envelope) == 1 && !r.Query.Has("count_disabled") && !r.Query.Has("limit") {
		out.set("count", sent)
	}
	var more object
	advice := "Ask for less, with filters or select."
	if next.Exists() {
		var kept int
		kept, more = pager{query: r.Query, link: next.Str, count: int(count.Int()), sent: sent}.next(len(rows))
		rows = rows[:kept]
		advice = "next_page goes on from the last one."
	}
	if len(rows) < sent {
		out.set("truncated", fmt.Sprintf("Only the first %d of this page's %d rows fit. %s", len(rows), sent, advice))
	}
	if len(more) > 0 {
		out = append(out, member{"next_page", more.raw()})
	}
	if sent > 0 && len(wanted.paths) > 0 {
		out = append(out, wanted.missing(members(items.Get("0")))...)
	}
	for _, m := range envelope {
		if !slices.Contains(envelopeOnly, m.name) {
			out = append(out, m)
		}
	}
	return append(out, member{"results", list(rows)})
}

// fittingRows shapes the first items that fit a result, and counts them all.
func fittingRows(rules *scrub.Rules, items gjson.Result, wanted selection) (rows []string, sent int) {
	size := 0
	items.ForEach(func(_, item gjson.Result) bool {
		sent++
		if size > rowBudget {
			return true
		}
		text := item.Raw
		switch {
		case !item.IsObject() || wanted.all:
		case len(wanted.paths) > 0:
			text = wanted.from(rules, members(item)).raw()
		default:
			text = shortRow(rules, members(item)).raw()
		}
		size += len(text) + 1
		if size <= rowBudget || len(rows) == 0 {
			rows = append(rows, text)
		}
		return true
	})
	return rows, sent
}

// scrubbed is an object that can be cut or picked from without unmasking anything.
func (o object) scrubbed(rules *scrub.Rules) object {
	return members(gjson.ParseBytes(rules.JSON(o.json())))
}
