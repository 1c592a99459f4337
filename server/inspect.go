package server

import (
	"context"
	"encoding/json"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
)

// Status returns a snapshot.
func (s *Server) Status() Status {
	st := s.current.Load()
	view := catalog.View{Catalog: st.offer.Catalog, Route: catalog.All, Limited: st.limited}
	status := Status{
		AAP: st.aap, Woodpecker: st.woodpecker, Listed: len(view.List()),
		Grants: s.guard.Grants(), Warnings: view.Warnings, AuditErr: s.audit.problem(),
	}
	status.Paused, status.PausedIDs = s.guard.Paused()
	for _, service := range st.settings.Services {
		row := ServiceStatus{Name: service.Name, Enabled: service.Enabled}
		for _, l := range st.reports {
			if l.Name == service.Name && service.Enabled {
				row.Source, row.Tools, row.Absent, row.Error = l.Source, l.Tools, l.Absent, l.Error
			}
		}
		status.Services = append(status.Services, row)
	}
	for _, instance := range st.settings.AllInstances() {
		row := InstanceStatus{Instance: instance, Connection: Connection{State: NotSetUp}}
		switch {
		case instance.ID == config.DefaultInstance:
			row.Connection, row.Services = st.aap, status.Services
		case instance.ID == "woodpecker":
			row.Connection = st.woodpecker
		case instance.Kind.Local && instance.Enabled:
			row.Connection.State = Connected
		}
		status.Instances = append(status.Instances, row)
	}
	skills, err := s.skills.Status()
	for _, skill := range skills {
		status.Skills = append(status.Skills, SkillStatus(skill))
	}
	if err != nil {
		status.SkillsErr = err.Error()
	}
	for _, set := range view.Sets {
		listing, _ := json.Marshal(view.Define(set.Entries)) // schemas are valid JSON
		row := ToolsetStatus{Name: set.Name, Description: set.Description, Mode: set.Mode, Bytes: len(listing)}
		for _, e := range set.Entries {
			row.Tools = append(row.Tools, ToolStatus{Name: e.WireName(), Description: e.Description, Risk: e.Risk, Offered: e.Offered()})
		}
		status.Toolsets = append(status.Toolsets, row)
	}
	return status
}

// Inspect loads and checks everything once, as the tray app would, and serves nothing.
func Inspect(ctx context.Context, settings config.Settings, tokens Tokens) Status {
	changed := make(signal, 1)
	s, err := New(Options{Settings: settings, Tokens: tokens, Approver: nobody{}, OnChange: changed.raise})
	if err != nil {
		return Status{AAP: Connection{State: Untrusted, URL: settings.BaseURL, Detail: err.Error()}}
	}
	defer s.Close()
	for {
		if st := s.current.Load(); st.awaited == nil && st.aap.State != Connecting && st.woodpecker.State != Connecting {
			return s.Status()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return s.Status()
		}
	}
}

// nobody is a window that no one looks at.
type nobody struct{}

func (nobody) Ask(context.Context, approval.Request) approval.Decision { return approval.Decision{} }
func (nobody) Reveal(approval.Request, []approval.Secret)              {}
