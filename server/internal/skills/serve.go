package skills

import (
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// Clients cut instructions and a tool's description at 2 kB.
	clientLimit = 2000
	// everyFile routes all reads to us, while resources/list has each SKILL.md only.
	everyFile = "skill://{+path}"
)

// Install makes a server serve the library, as it is configured now and later.
func (l *Library) Install(server *mcp.Server) {
	l.addMethod(server, "skills/list", (*shelf).list)
	l.addMethod(server, "skills/get", (*shelf).get)
	l.addMethod(server, "resources/directory/read", (*shelf).directory)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			out, err := next(ctx, method, request)
			if err != nil {
				return out, err
			}
			switch out := out.(type) {
			case *mcp.InitializeResult:
				l.current.Load().advertise(out.Capabilities, &out.Instructions)
			case *mcp.DiscoverResult:
				l.current.Load().advertise(out.Capabilities, &out.Instructions)
			}
			return out, nil
		}
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.servers = append(l.servers, server)
	l.publish(server, &shelf{}, l.current.Load())
}

func (s *shelf) advertise(capabilities *mcp.ServerCapabilities, instructions *string) {
	if !s.on {
		return
	}
	capabilities.AddExtension(extension, map[string]any{"directoryRead": true})
	if s.instructions && len(s.served) > 0 {
		intro := *instructions + "\n\nThese skills are procedures for common tasks. Before such a task, read its skill with the read_skill tool or as a resource."
		*instructions = s.index(strings.TrimSpace(intro), func(it *skill) string { return s.uri(it, mainFile) })
	}
}

// index adds a line for each skill to intro, within the clients' limit. Where
// all do not fit, descriptions are shortened first, and then skills are left out.
func (s *shelf) index(intro string, label func(*skill) string) string {
	for _, width := range []int{maxDescription, 300, 200, 150, 100, 60} {
		text := intro
		for _, it := range s.served {
			if text += "\n- " + label(it) + ": " + shorten(it.Description, width); len(text) > clientLimit {
				break
			}
		}
		if len(text) <= clientLimit {
			return text
		}
	}
	for i, it := range s.served {
		line, more := "\n- "+label(it), fmt.Sprintf("\nAnd %d more: read_skill with no name lists them all.", len(s.served)-i)
		if len(intro+line+more) > clientLimit {
			return intro + more
		}
		intro += line
	}
	return intro
}

func shorten(text string, width int) string {
	text = strings.Join(strings.Fields(text), " ")
	if letters := []rune(text); len(letters) > width {
		return string(letters[:width]) + "..."
	}
	return text
}

// publish brings the SDK's resources and prompts up to date; the SDK tells the clients.
func (l *Library) publish(server *mcp.Server, previous, next *shelf) {
	for _, it := range next.served {
		server.AddResource(&mcp.Resource{
			URI: next.uri(it, mainFile), Name: it.Name, Description: it.Description, MIMEType: "text/markdown", Size: it.file(mainFile).size,
		}, l.readResource)
		server.AddPrompt(&mcp.Prompt{Name: it.Name, Description: it.Description, Arguments: []*mcp.PromptArgument{
			{Name: "request", Description: "What to apply the skill to, such as a job or a template"},
		}}, l.prompt)
	}
	for _, it := range previous.served {
		uri := previous.uri(it, mainFile)
		if still, _ := next.locate(uri); still == nil {
			server.RemoveResources(uri)
		}
		if next.named(it.Name) == nil {
			server.RemovePrompts(it.Name)
		}
	}
	if next.on {
		server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: everyFile, Name: "skill-file", Description: "Any file of a skill"}, l.readResource)
	} else {
		server.RemoveResourceTemplates(everyFile)
	}
}

func (l *Library) readResource(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	it, name := l.current.Load().locate(request.Params.URI)
	if it == nil || it.file(name) == nil {
		return nil, mcp.ResourceNotFoundError(request.Params.URI)
	}
	f := it.file(name)
	contents := &mcp.ResourceContents{URI: request.Params.URI, MIMEType: f.mimeType(), Blob: f.data}
	if f.isText() && f.size > 0 { // an empty text would be left out of the JSON
		contents.Text, contents.Blob = string(f.data), nil
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}, Cacheable: mcp.Cacheable{CacheScope: "private"}}, nil
}

func (l *Library) prompt(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	it := l.current.Load().named(request.Params.Name)
	if it == nil {
		return nil, badParams("no skill is named %.80q", request.Params.Name)
	}
	task := "Follow the skill above."
	if len(it.files) > 1 {
		task += " The read_skill tool gives its other files."
	}
	if wish := request.Params.Arguments["request"]; wish != "" {
		task += " My request: " + wish
	}
	return &mcp.GetPromptResult{Description: it.Description, Messages: []*mcp.PromptMessage{
		{Role: "user", Content: &mcp.TextContent{Text: string(it.file(mainFile).data)}},
		{Role: "user", Content: &mcp.TextContent{Text: task}},
	}}, nil
}
