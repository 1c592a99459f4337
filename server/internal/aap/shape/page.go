package shape

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// rowBudget leaves room for the envelope, and for masks longer than their secrets.
const rowBudget = 37000

// page shapes a list in any service's envelope.
func page(r api.Request, envelope object, selected []string) (out object) {
	items, count, next := envelope.get("results"), envelope.get("count"), envelope.get("next")
	envelopeOnly := []string{"results", "count", "next", "previous", "page", "page_size"}
	if !items.IsArray() { // the hub's other envelope
		items, count, next = envelope.get("data"), envelope.get("meta").Get("count"), envelope.get("links").Get("next")
		envelopeOnly = []string{"data", "meta", "links"}
	}
	wanted := parseSelection(selected)
	rows, sent := fittingRows(items, wanted)
	if count.Exists() {
		out = append(out, member{"count", count.Raw})
	} else if len(envelope) == 1 && !r.Query.Has("count_disabled") && !r.Query.Has("limit") {
		out.set("count", sent)
	}
	more := nextPage(next.Str)
	if len(rows) < sent {
		advice := "Ask for less, with filters or select."
		if next.Exists() {
			rows, more = smallerPage(r.Query, next.Str, rows, sent)
			advice = "next_page goes on from the last one."
		}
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
func fittingRows(items gjson.Result, wanted selection) (rows []string, sent int) {
	size := 0
	items.ForEach(func(_, item gjson.Result) bool {
		if sent++; size > rowBudget {
			return true
		}
		text := item.Raw
		switch {
		case !item.IsObject() || wanted.all:
		case len(wanted.paths) > 0:
			text = wanted.from(members(item)).raw()
		default:
			text = row(members(item)).raw()
		}
		if size += len(text) + 1; size <= rowBudget || len(rows) == 0 {
			rows = append(rows, text)
		}
		return true
	})
	return rows, sent
}

// nextPage turns a link into the arguments that fetch it.
func nextPage(link string) (args object) {
	_, encoded, _ := strings.Cut(link, "?")
	query, _ := url.ParseQuery(encoded) // what parses is enough
	for _, name := range []string{"page", "page_size", "offset", "limit", "cursor"} {
		if n, err := strconv.Atoi(query.Get(name)); err == nil {
			args.set(name, n)
		} else if query.Has(name) {
			args.set(name, query.Get(name))
		}
	}
	return args
}

// smallerPage keeps as many rows as lets the next page start right after them.
func smallerPage(query url.Values, next string, rows []string, sent int) (kept []string, args object) {
	number := func(name string, fallback int) int {
		if n, err := strconv.Atoi(query.Get(name)); err == nil && n > 0 {
			return n
		}
		return fallback
	}
	if query.Has("offset") || query.Has("limit") || strings.Contains(next, "offset=") {
		args.set("offset", number("offset", 0)+len(rows))
		args.set("limit", len(rows))
		return rows, args
	}
	size := sent // a page with another after it is full
	if next == "" {
		size = max(sent, min(number("page_size", 25), 200))
	}
	before, n := (number("page", 1)-1)*size, len(rows)
	for before%n != 0 {
		n--
	}
	args.set("page", before/n+2)
	args.set("page_size", n)
	return rows[:n], args
}

// scrubbed is an object that can be cut or picked from without unmasking anything.
func (o object) scrubbed() object { return members(gjson.ParseBytes(scrub.JSON(o.json()))) }
