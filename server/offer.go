package server

import (
	"slices"
	"time"

	"github.com/aap-mcp/aap-mcp/server/approval"
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/catalog"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/guard"
	"github.com/aap-mcp/aap-mcp/server/internal/instance"
	"github.com/aap-mcp/aap-mcp/server/internal/kind"
	"github.com/aap-mcp/aap-mcp/server/internal/service"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// offerOf makes what a caller gets who reaches these instances. s.mu is held.
func (s *Server) offerOf(instances []servedInstance) *endpoint.Offer {
	offer := &endpoint.Offer{
		Catalog: s.catalogOf(instances), Settings: s.settings, Issuer: s.issuer,
		ListAt: listTime(instances), Replaced: make(chan struct{}),
	}
	several := slices.ContainsFunc(instances, servedInstance.Added)
	for _, i := range instances {
		offer.Instances = append(offer.Instances, endpoint.Instance{
			Instance: i.Instance, Token: instance.Sendable(i.Token), TokenErr: i.TokenErr, User: i.Connection.User,
			AskFrom: s.askFrom(i.Instance), Named: several && i.Kind.Several, Busy: !i.BusySince.IsZero(),
		})
		if i.ID == config.DefaultInstance && i.Connection.Down() {
			offer.Trouble = string(i.Connection.Condition)
		}
	}
	return offer
}

// askFrom is the lowest risk that waits for a person.
func (s *Server) askFrom(i config.Instance) approval.Risk {
	onlyDestructive := i.Confirm == config.ConfirmDestructive || i.Confirm == "" && !s.hasWindow()
	if onlyDestructive && !i.Production {
		return approval.Destructive
	}
	return approval.Write
}

// thisComputer stands for the instance of a tool that needs none. It is no valid name.
const thisComputer = "(this computer)"

func (s *Server) catalogOf(instances []servedInstance) *catalog.Catalog {
	in := catalog.Input{Written: s.settings.Toolsets, Modes: s.settings.ToolsetModes}
	loaded := map[string]bool{}
	for _, declared := range service.All() {
		group := s.groupOf(declared, instances)
		if len(group.Instances) == 0 {
			in.Unloaded = append(in.Unloaded, declared.Kind.Name)
			continue
		}
		in.Groups = append(in.Groups, group)
		for _, i := range group.Instances {
			for _, t := range i.Tools {
				loaded[t.Service] = true
			}
		}
	}
	for _, part := range s.settings.Services {
		if !loaded[part.Name] {
			in.Unloaded = append(in.Unloaded, part.Name)
		}
	}
	if readSkill := s.skills.Tool(); readSkill != nil {
		skills := catalog.Instance{Instance: config.Instance{ID: thisComputer}, Tools: []*tool.Tool{readSkill}}
		in.Groups = append(in.Groups, catalog.Group{Instances: []catalog.Instance{skills}, Everywhere: true})
	}
	return catalog.New(in)
}

// groupOf gathers the tools of a service's instances.
func (s *Server) groupOf(declared service.Service, instances []servedInstance) catalog.Group {
	group := catalog.Group{
		Sets: declared.Sets, Rest: declared.RestSet, Replaceable: declared.SetsReplaceable,
		KeysOnly: !declared.Kind.Several,
	}
	own := slices.DeleteFunc(slices.Clone(instances), func(i servedInstance) bool {
		return i.Kind.Name != declared.Kind.Name || i.OpenErr != nil
	})
	anyInUse := slices.ContainsFunc(own, servedInstance.InUse)
	for _, i := range own {
		member := catalog.Instance{Instance: i.Instance, Limited: i.Connection.Limited, Loading: i.Loading()}
		// With no address at all, the tools are there to say how to set one.
		if i.InUse() || !anyInUse {
			member.Tools = i.Tools()
		}
		if !s.hasWindow() {
			member.TokenFrom = s.askFrom(i.Instance)
		}
		group.Instances = append(group.Instances, member)
	}
	if group.Sets == nil && len(own) > 0 {
		group.Sets = []tool.Set{setOfAll(declared.Kind, group.Instances[0].Tools)}
	}
	return group
}

// setOfAll is the toolset of a service that has none of its own.
func setOfAll(k kind.Kind, tools []*tool.Tool) tool.Set {
	set := tool.Set{Name: k.Name, Description: k.Summary, Mode: config.Listed}
	for _, t := range tools {
		set.Tools = append(set.Tools, t.ConfigName())
	}
	return set
}

// listGrace is how long after an instance began to load the list waits for it to answer,
// once another is ready. Many clients list only once, so a brief wait is worth it.
const listGrace = 1500 * time.Millisecond

// listTime says from when the tools may be listed, though some are still on their way.
func listTime(instances []servedInstance) time.Time {
	// The others have their tools from the start.
	loaders := slices.DeleteFunc(slices.Clone(instances), func(i servedInstance) bool { return i.Backend.Load == nil })
	anyReady := slices.ContainsFunc(loaders, func(i servedInstance) bool {
		return i.BusySince.IsZero() && i.Connection.Answered()
	})
	var listAt time.Time
	for _, i := range loaders {
		wait := listGrace
		// A pending token may wait for a person, whereas an answering instance soon ends its load.
		if !anyReady || i.Connection.Answered() && !i.TokenPending {
			wait = guard.CallTime
		}
		if until := i.BusySince.Add(wait); until.After(listAt) {
			listAt = until
		}
	}
	return listAt
}
