package endpoint

import (
	"fmt"
	"net/http"
)

// bridgeOf is the id that a bridge has made up for itself, and sends with each request.
func bridgeOf(r *http.Request) string { return fmt.Sprintf("%.64s", r.Header.Get("Aap-Mcp-Bridge")) }

// serveBridge holds a request open for as long as its bridge lives, and then denies that bridge's questions.
func (e *Endpoint) serveBridge(w http.ResponseWriter, r *http.Request) {
	key, _ := bearerOf(r)
	if _, err := e.Admit(r.Context(), key, false); err != nil {
		refuse(w, http.StatusUnauthorized, "Unauthorized: this route needs a client key")
		return
	}
	w.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(w).Flush() // if the bridge has gone, the context ends
	<-r.Context().Done()
	e.Guard.BridgeEnded(key, bridgeOf(r))
}
