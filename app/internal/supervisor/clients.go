package supervisor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/app/internal/clients"
)

// listClients expects s.mu to be held.
func (s *Supervisor) listClients() {
	s.clients = clients.List(s.keys)
	s.httpClients = nil
	s.firstUsed = map[string]time.Time{}
	all, err := s.keys.List()
	if err != nil {
		s.opts.Logger.Error("cannot list the client keys", "error", err)
	}
	for _, key := range all {
		s.firstUsed[key.ID] = key.FirstUsed
		if !slices.ContainsFunc(s.clients, func(c clients.Status) bool { return c.ID == key.ID }) {
			s.httpClients = append(s.httpClients, HTTPClient{ID: key.ID, Name: key.Name, Created: key.Created})
		}
	}
}

// keysChanged notices what the commands register and unregister do. They write the
// client's config just after its key, so it looks a second time.
func (s *Supervisor) keysChanged() {
	s.Refresh()
	time.AfterFunc(time.Second, s.Refresh)
}

// Register adds or repairs our entry in a client's config.
func (s *Supervisor) Register(id string) error {
	defer s.Refresh()
	_, err := clients.Register(s.keys, id)
	return err
}

// Unregister removes our entry from a client's config and revokes its key.
func (s *Supervisor) Unregister(id string) error {
	defer s.Refresh()
	_, err := clients.Unregister(s.keys, id)
	return err
}

// RevokeKey shuts an HTTP client out.
func (s *Supervisor) RevokeKey(id string) error {
	defer s.Refresh()
	return s.keys.Revoke(id)
}

// NewHTTPConfig makes a client key, and returns a client config that holds it.
func (s *Supervisor) NewHTTPConfig() (string, error) {
	defer s.Refresh()
	snap := s.Snapshot()
	key, err := s.keys.Create(freeClientName(snap.HTTPClients))
	if err != nil {
		return "", err
	}
	type entry struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	ours := entry{
		Type:    "http",
		URL:     cmp.Or(snap.Address, endpoint(snap.Settings.Port)),
		Headers: map[string]string{"Authorization": "Bearer " + key.Secret},
	}
	text, err := json.MarshalIndent(map[string]map[string]entry{"mcpServers": {"aap": ours}}, "", "  ")
	return string(text), err
}

func freeClientName(taken []HTTPClient) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("HTTP client %d", n)
		if !slices.ContainsFunc(taken, func(c HTTPClient) bool { return c.Name == name }) {
			return name
		}
	}
}
