package endpoint

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
)

func (e *Endpoint) route() {
	e.mux = http.NewServeMux()
	e.mux.HandleFunc("/{$}", e.serveIndex)
	e.mux.HandleFunc("/api/v1/health", e.serveHealth)
	e.mux.HandleFunc("/api/v1/bridge", e.serveBridge)
	e.mux.HandleFunc("/metrics", e.serveMetrics)
	e.mux.HandleFunc(metadataPath, e.serveMetadata)
	e.mux.HandleFunc(metadataPath+"/", e.serveMetadata)
	// /mcp/{toolset} and /{toolset}/mcp overlap, which a ServeMux refuses.
	e.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		route, pattern := mcpRoute(r.URL.Path)
		r.Pattern = pattern
		if pattern == "" {
			refuse(w, http.StatusNotFound, "Not found: MCP is served at /mcp")
			return
		}
		e.serveMCP(w, r, route)
	})
}

// mcpRoute returns the toolset that a path names and the path's pattern, or nothing.
func mcpRoute(path string) (route, pattern string) {
	first, second, _ := strings.Cut(strings.Trim(path, "/"), "/")
	switch {
	case strings.Contains(second, "/"):
	case first == "mcp" && second == "":
		return catalog.All, "/mcp"
	case first == "mcp":
		return second, "/mcp/:toolset"
	case second == "mcp":
		return first, "/:toolset/mcp"
	}
	return "", ""
}

func (e *Endpoint) serveIndex(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "%s %s\n\nMCP endpoints:\n  /mcp\n  /mcp/%s\n", e.Title, e.Version, catalog.Discover)
	for _, name := range e.Offer().Catalog.Routes() {
		fmt.Fprintf(w, "  /mcp/%s\n", name)
	}
}

// serveHealth stays 200 while AAP is down, since restarting this server would not help.
func (e *Endpoint) serveHealth(w http.ResponseWriter, r *http.Request) {
	if challenge := r.URL.Query().Get("challenge"); challenge != "" && e.Prove != nil {
		w.Header().Set("Aap-Mcp-Proof", e.Prove(challenge))
	}
	health := struct {
		Status string `json:"status"`
		AAP    string `json:"aap,omitempty"`
	}{"ok", e.Offer().Trouble}
	if health.AAP != "" {
		health.Status = "degraded"
	}
	writeJSON(w, http.StatusOK, health)
}

func (e *Endpoint) serveMetrics(w http.ResponseWriter, r *http.Request) {
	if !e.Offer().Settings.Metrics {
		refuse(w, http.StatusNotFound, "Not found: metrics are off; set enable_metrics or ENABLE_METRICS")
		return
	}
	e.Metrics.ServeHTTP(w, r)
}
