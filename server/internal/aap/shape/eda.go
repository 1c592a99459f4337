package shape

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func readActivationLog(ctx context.Context, s *api.Session, r api.Request) (tool.Result, error) {
	excerpt, err := eda.ReadLog(ctx, s, r)
	marked := runlog.Excerpt{Untrusted: runlog.Untrusted, Excerpt: excerpt}
	return tool.Result{Data: scrub.Marshal(marked), Status: http.StatusOK}, err
}

// scrubLogRows masks a page of an activation's log as a part of the whole log.
func scrubLogRows(ctx context.Context, s *api.Session, r api.Request, body []byte) ([]byte, error) {
	if !json.Valid(body) {
		return nil, model.ErrUnexpected
	}
	doc := gjson.ParseBytes(body)
	texts, err := eda.MaskedRows(ctx, s, r, len(doc.Get("results").Array()))
	if err != nil {
		return nil, err
	}
	return withRows(doc, func(i int, row gjson.Result) string {
		fields := slices.DeleteFunc(members(row), func(m member) bool { return m.name == "log" })
		fields.set("log", texts[i])
		return fields.raw()
	}), nil
}

// withLinks gives each of EDA's objects in a reply the link to its web page.
func withLinks(base string, r api.Request, body []byte) []byte {
	if r.Service != "eda" || !json.Valid(body) {
		return body
	}
	linked := func(_ int, v gjson.Result) string {
		link := eda.Link(base, r.Route, v)
		if link == "" {
			return v.Raw
		}
		fields := members(v)
		fields.set("link", link)
		return fields.raw()
	}
	doc := gjson.ParseBytes(body)
	if !doc.Get("results").Exists() {
		return []byte(linked(0, doc))
	}
	return withRows(doc, linked)
}

// withRows gives a page with each of its rows rewritten.
func withRows(page gjson.Result, rewrite func(i int, row gjson.Result) string) []byte {
	var rows []string
	for i, row := range page.Get("results").Array() {
		rows = append(rows, rewrite(i, row))
	}
	envelope := members(page)
	for i, m := range envelope {
		if m.name == "results" {
			envelope[i].raw = list(rows)
		}
	}
	return envelope.json()
}
