package shape

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/runlog"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

func readActivationLog(ctx context.Context, s *api.Session, r api.Request) (tool.Result, error) {
	excerpt, err := eda.ReadLog(ctx, s, r)
	marked := runlog.Excerpt{Untrusted: runlog.Untrusted, Excerpt: excerpt}
	return tool.Result{Data: scrub.Marshal(marked), Status: http.StatusOK}, err
}

// scrubLogRows masks the activation's own secrets in a page of its log.
func scrubLogRows(ctx context.Context, s *api.Session, r api.Request, body []byte) ([]byte, error) {
	known, err := eda.LogSecrets(ctx, s, r)
	return scrub.RulesOf(ctx).JSON(body, known...), err
}

// withLinks gives each of EDA's objects in a reply the link to its web page.
func withLinks(base string, r api.Request, body []byte) []byte {
	if r.Service != "eda" || !json.Valid(body) {
		return body
	}
	linked := func(v gjson.Result) string {
		link := eda.Link(base, r.Route, v)
		if link == "" {
			return v.Raw
		}
		fields := members(v)
		fields.set("link", link)
		return fields.raw()
	}
	doc := gjson.ParseBytes(body)
	envelope := members(doc)
	at := slices.IndexFunc(envelope, func(m member) bool { return m.name == "results" })
	if at < 0 {
		return []byte(linked(doc))
	}
	var rows []string
	for _, row := range envelope.get("results").Array() {
		rows = append(rows, linked(row))
	}
	envelope[at].raw = list(rows)
	return envelope.json()
}
