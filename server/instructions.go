package server

import (
	"github.com/aap-mcp/aap-mcp/server/config"
	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
)

// Introduction is the first sentence of the server's MCP instructions.
const Introduction = "This server works with Ansible Automation Platform (AAP) or AWX: " +
	"it finds, launches and diagnoses jobs, and manages templates, inventories and hosts."

// instructions names the services and instances that the caller can reach. It is
// one line, because Codex shows a model no more than that until it has found a tool.
func (s *Server) instructions(caller endpoint.Caller) string {
	if caller.Bearer != "" {
		return Introduction
	}
	st := s.current.Load()
	text := Introduction
	if advice := st.offer.Catalog.InstanceAdvice(); advice != "" {
		text += " " + advice
	}
	for _, i := range st.instances {
		service, _ := serviceOf(i.Kind)
		if service.Does != "" && i.OpenErr == nil {
			text += " It also " + service.Does
		}
	}
	return text
}

func (s solo) instructions(endpoint.Caller) string {
	service, _ := serviceOf(config.Kind(s.kind))
	return "This server " + service.Does
}
