package shape

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
)

// maxPageSizeArg carries the caller's own page size through pages that had to
// be smaller. Without it, a size that we chose looks like one that was asked for.
const maxPageSizeArg = "max_page_size"

// withoutMaxPageSize is the request for AAP, which does not know that argument.
func withoutMaxPageSize(r api.Request) api.Request {
	r.Query = maps.Clone(r.Query)
	r.Query.Del(maxPageSizeArg)
	return r
}

// pager works out how a list goes on after one page of it.
type pager struct {
	query url.Values // what was asked
	link  string     // AAP's link to its next page, or "" on the last
	count int        // rows in the whole list, or 0 when that is not told
	sent  int        // rows on this page
}

// next says how many of the page's rows to show, of those that fit a result,
// and gives the arguments that fetch the rows after them.
func (p pager) next(fit int) (kept int, args object) {
	grows := p.link != "" && p.query.Has(maxPageSizeArg)
	if fit == p.sent && (!grows || fit == 0) {
		return fit, linkArguments(p.link)
	}
	if p.query.Has("offset") || p.query.Has("limit") || strings.Contains(p.link, "offset=") {
		args.set("offset", p.number("offset", 0)+fit)
		args.set("limit", p.number("limit", p.sent))
		return fit, args
	}

	// A page starts at a multiple of its size. So where a page must be cut, a few
	// more rows are given up if that lets the next page be a full one.
	before, most := p.rowsBefore(), max(p.sent, p.number(maxPageSizeArg, 0))
	rowsInTwoPages := func(kept int) int { return kept + min(largestDivisor(before+kept, most), fit) }
	kept = fit
	for fewer := fit - 1; fewer > 0 && fit < p.sent; fewer-- {
		if rowsInTwoPages(fewer) > rowsInTwoPages(kept) {
			kept = fewer
		}
	}
	size := largestDivisor(before+kept, most)
	args.set("page", (before+kept)/size+1)
	args.set("page_size", size)
	args.set(maxPageSizeArg, most)
	return kept, args
}

// rowsBefore does not go by the page size that was asked for, which AAP may cap.
func (p pager) rowsBefore() int {
	size := p.sent // a page with another after it is full
	switch {
	case p.link != "":
	case p.count >= p.sent:
		return p.count - p.sent
	default:
		size = max(p.sent, min(p.number("page_size", 25), 200))
	}
	return (p.number("page", 1) - 1) * size
}

func (p pager) number(name string, fallback int) int {
	if n, err := strconv.Atoi(p.query.Get(name)); err == nil && n > 0 {
		return n
	}
	return fallback
}

// largestDivisor is that of n, up to most.
func largestDivisor(n, most int) int {
	divisor := min(n, most)
	for n%divisor != 0 {
		divisor--
	}
	return divisor
}

// linkArguments turns a link into the arguments that fetch it.
func linkArguments(link string) (args object) {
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
