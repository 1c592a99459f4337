package server

import (
	"slices"

	"github.com/aap-mcp/aap-mcp/server/internal/endpoint"
	"github.com/aap-mcp/aap-mcp/server/internal/shell"
	"github.com/aap-mcp/aap-mcp/server/internal/woodpecker"
)

// Introduction is the first sentence of the server's MCP instructions.
const Introduction = "This server works with Ansible Automation Platform (AAP) or AWX: " +
	"it finds, launches and diagnoses jobs, and manages templates, inventories and hosts."

// abilities say what each of the other services does, after a subject.
var abilities = []struct{ service, does string }{
	{woodpecker.Name, "works with Woodpecker CI: it finds, diagnoses and reruns pipelines, and manages repositories."},
	{shell.Name, "runs shell commands on the user's computer."},
}

// instructions names the services that the caller can reach. It is one line,
// because Codex shows a model no more than that until it has found a tool.
func (s *Server) instructions(caller endpoint.Caller) string {
	text := Introduction
	off := s.current.Load().optional.off
	for _, ability := range abilities {
		if caller.Bearer == "" && !slices.Contains(off, ability.service) {
			text += " It also " + ability.does
		}
	}
	return text
}

func (s solo) instructions(endpoint.Caller) string {
	for _, ability := range abilities {
		if ability.service == s.name {
			return "This server " + ability.does
		}
	}
	return ""
}
