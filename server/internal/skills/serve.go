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
	// Codex repeats the instructions under every tool, so the tray's are shorter.
	briefLimit = 800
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
	if !s.instructions || len(s.served) == 0 {
		return
	}
	intro := strings.TrimSpace(*instructions + "\nBefore a task that one of these skills covers, read it with read_skill:")
	uri := func(it *skill) string { return s.uri(it, mainFile) }
	if s.brief {
		*instructions = s.labels(intro, uri, briefLimit)
	} else {
		*instructions = s.index(intro, uri)
	}
}

// index adds a line for each skill to intro, within the clients' limit. Where
// all do not fit, descriptions are shortened first, and then skills are left out.
func (s *shelf) index(intro string, label func(*skill) string) string {
	for _, width := range []int{maxDescription, 300, 200, 150, 100, 60} {
		text := intro
		for _, it := range s.served {
			text += "\n- " + label(it) + ": " + shorten(it.Description, width)
			if len(text) > clientLimit {
				break
			}
		}
		if len(text) <= clientLimit {
			return text
		}
	}
	return s.labels(intro, label, clientLimit)
}

// labels adds each skill's label to intro, for as many as fit in limit bytes.
func (s *shelf) labels(intro string, label func(*skill) string, limit int) string {
	for i, it := range s.served {
		line := "\n- " + label(it)
		more := fmt.Sprintf("\nAnd %d more: read_skill with no name lists them all.", len(s.served)-i)
		if len(intro+line+more) > limit {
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
	for _, it := range next.listed() {
		server.AddResource(&mcp.Resource{
			URI: next.uri(it, mainFile), Name: it.Name, Description: it.Description,
			MIMEType: "text/markdown", Size: it.file(mainFile).size,
		}, l.readResource)
	}
	for _, it := range next.served {
		description := shorten(it.Description, maxDescription)
		server.AddPrompt(&mcp.Prompt{Name: it.Name, Description: description, Arguments: []*mcp.PromptArgument{
			{Name: "request", Description: "What to apply the skill to, such as a job or a template"},
		}}, l.prompt)
	}
	for _, it := range previous.served {
		uri := previous.uri(it, mainFile)
		if still, _ := next.locate(uri); still == nil || still.unlisted {
			server.RemoveResources(uri)
		}
		if next.named(it.Name) == nil {
			server.RemovePrompts(it.Name)
		}
	}
	if next.on {
		server.AddResourceTemplate(&mcp.ResourceTemplate{
			URITemplate: everyFile, Name: "skill-file", Description: "Any file of a skill",
		}, l.readResource)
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
	return &mcp.ReadResourceResult{
		Contents: []*mcp.ResourceContents{contents}, Cacheable: mcp.Cacheable{CacheScope: "private"},
	}, nil
}

// partialRequest allows for Claude Code, which passes one word for each argument.
const partialRequest = " What I typed with this command starts with %q. Some clients pass on only the first word, " +
	"so take my whole request from the conversation, and ask me if it is not there."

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
		task += fmt.Sprintf(partialRequest, wish)
	}
	// Gemini CLI reads only the first message.
	text := string(it.file(mainFile).data) + "\n\n" + task
	return &mcp.GetPromptResult{Description: it.Description, Messages: []*mcp.PromptMessage{
		{Role: "user", Content: &mcp.TextContent{Text: text}},
	}}, nil
}
