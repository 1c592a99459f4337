package server

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
)

// Status returns a snapshot.
func (s *Server) Status() Status { return s.statusOf(s.current.Load()) }

func (s *Server) statusOf(st *state) Status {
	status := Status{
		Instances: st.instanceRows(), Toolsets: st.toolsetRows(), Listed: len(st.listing.withKey),
		Grants: s.guard.Grants(), Warnings: st.warnings, AuditErr: s.audit.problem(),
		JournalErr: s.journal.Problem(),
	}
	status.repeatInstances()
	status.Paused, status.PausedIDs = s.guard.Paused()
	skills, err := s.skills.Status()
	for _, skill := range skills {
		status.Skills = append(status.Skills, SkillStatus(skill))
	}
	if err != nil {
		status.SkillsErr = err.Error()
	}
	return status
}

func (st *state) instanceRows() (rows []InstanceStatus) {
	for _, configured := range st.settings.AllInstances() {
		row := InstanceStatus{Instance: configured, Connection: Connection{State: NotSetUp}}
		i := slices.IndexFunc(st.instances, func(served servedInstance) bool { return served.ID == configured.ID })
		if i >= 0 {
			row.Connection = connectionOf(configured, st.instances[i].Connection)
			row.Services = serviceRows(st.instances[i].Parts())
		}
		rows = append(rows, row)
	}
	return rows
}

func connectionOf(i config.Instance, c instance.Connection) Connection {
	return Connection{State: State(c.Condition), URL: i.URL, User: c.User, Version: c.Version, Detail: c.Detail}
}

func serviceRows(parts []instance.Part) (rows []ServiceStatus) {
	for _, p := range parts {
		rows = append(rows, ServiceStatus{
			Name: p.Name, Enabled: p.Enabled, Source: p.Source, Tools: p.Tools, Absent: p.Absent, Error: p.Error,
		})
	}
	return rows
}

// measureSets encodes one tool at a time, since a whole list would leave megabytes in the encoder's pool.
func (st *state) measureSets() []int {
	view := catalog.View{Catalog: st.offer.Catalog, Route: catalog.All}
	sizes := make([]int, len(view.Sets))
	for i, set := range view.Sets {
		for _, definition := range view.Define(set.Entries) {
			encoded, _ := json.Marshal(definition) // schemas are valid JSON
			sizes[i] += len(encoded) + len(",")
		}
	}
	return sizes
}

func (st *state) toolsetRows() (rows []ToolsetStatus) {
	for i, set := range st.offer.Catalog.Sets {
		row := ToolsetStatus{Name: set.Name, Description: set.Description, Mode: set.Mode, Bytes: st.setBytes()[i]}
		row.Usual = set.Usual
		for _, e := range set.Entries {
			row.Tools = append(row.Tools, ToolStatus{
				Name: e.WireName(), Description: e.Description, Risk: e.Risk, Offered: e.Offered(),
			})
		}
		rows = append(rows, row)
	}
	return rows
}

// Check tests an instance's address with a token, once. The instance need not
// be in settings, which give only the time limit.
func Check(ctx context.Context, settings config.Settings, target config.Instance, token string) Connection {
	service, known := serviceOf(target.Kind)
	if !known {
		return Connection{State: NotSetUp}
	}
	checked := instance.Check(ctx, service.Open, instance.Config{Instance: target, Settings: settings, Token: token})
	return connectionOf(target, checked)
}

// InspectAll loads and checks every instance once, as the tray app would, and serves nothing.
func InspectAll(ctx context.Context, settings config.Settings, credentials Credentials) Status {
	s := newServer(Options{Approver: nobody{}, Client: func(string) (id, name string, ok bool) { return "", "", false }})
	defer s.Close()
	_ = s.ApplyAll(settings, credentials) // the fault of a CA file goes into its instance's status
	st := *s.awaitChecks(ctx)
	st.instances = slices.Clone(st.instances)
	for i, served := range st.instances {
		if served.ClientErr != nil {
			untrusted := *served.State
			untrusted.Connection = instance.Connection{Condition: instance.Untrusted, Detail: served.ClientErr.Error()}
			st.instances[i].State = &untrusted
		}
	}
	return s.statusOf(&st)
}

// awaitChecks returns the first state in which every instance has been checked
// and loaded, or the last one when ctx ends.
func (s *Server) awaitChecks(ctx context.Context) *state {
	unfinished := func(i servedInstance) bool {
		loading := !i.BusySince.IsZero() && !i.TokenPending
		return i.ClientErr == nil && (loading || i.Connection.Condition == instance.Connecting)
	}
	for {
		st := s.current.Load()
		if !slices.ContainsFunc(st.instances, unfinished) {
			return st
		}
		select {
		case <-st.offer.Replaced:
		case <-ctx.Done():
			return st
		}
	}
}

// nobody is a window that no one looks at.
type nobody struct{}

func (nobody) Ask(context.Context, approval.Request) approval.Decision { return approval.Decision{} }
func (nobody) Reveal(approval.Request, []approval.Secret)              {}
