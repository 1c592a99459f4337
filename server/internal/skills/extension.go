package skills

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const extension = "io.modelcontextprotocol/skills"

type params struct {
	mcp.ParamsBase
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

// result has what the SDK adds to its own results only. Both generations accept it.
type result struct {
	mcp.ResultBase
	ResultType string `json:"resultType"`
	TTL        int    `json:"ttlMs"`
	CacheScope string `json:"cacheScope"`

	Skills    []entry         `json:"skills,omitzero"`
	Skill     *entry          `json:"skill,omitzero"`
	Resources []*mcp.Resource `json:"resources,omitzero"`
}

type entry struct {
	URI         string          `json:"uri"`
	Frontmatter json.RawMessage `json:"frontmatter"`
	Resources   []manifestLine  `json:"resources"`
}

type manifestLine struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
}

// addMethod registers one of the extension's methods, which is not found while skills are off.
func (l *Library) addMethod(server *mcp.Server, method string, answer func(s *shelf, uri string) (*result, error)) {
	// This fails only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(server, method, func(
		_ context.Context, _ *mcp.ServerSession, p *params,
	) (*result, error) {
		now := l.current.Load()
		if p == nil {
			p = &params{}
		}
		if !now.on {
			return nil, &jsonrpc.Error{
				Code: jsonrpc.CodeMethodNotFound, Message: method + " is not available, since skills are off",
			}
		}
		if p.Cursor != "" {
			return nil, badParams("this server gives no cursor; leave it out")
		}
		out, err := answer(now, p.URI)
		if err != nil {
			return nil, err
		}
		out.ResultType, out.CacheScope = "complete", "private"
		return out, nil
	})
}

func badParams(format string, args ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, args...)}
}

func (s *shelf) entry(it *skill) entry {
	out := entry{URI: s.uri(it, mainFile), Frontmatter: it.frontmatter}
	for _, f := range it.files {
		out.Resources = append(out.Resources, manifestLine{s.uri(it, f.name), f.digest, f.size})
	}
	return out
}

// listed is the served skills that keep to the extension's rules.
func (s *shelf) listed() []*skill {
	return slices.DeleteFunc(slices.Clone(s.served), func(it *skill) bool { return it.unlisted })
}

func (s *shelf) list(string) (*result, error) {
	out := &result{Skills: []entry{}}
	for _, it := range s.listed() {
		out.Skills = append(out.Skills, s.entry(it))
	}
	return out, nil
}

func (s *shelf) get(uri string) (*result, error) {
	it, name := s.locate(uri)
	if it == nil || it.unlisted || name != mainFile {
		return nil, badParams("%.200q is not the %s of a served skill; see skills/list", uri, mainFile)
	}
	return &result{Skill: new(s.entry(it))}, nil
}

// directory lists the direct children of a folder in a skill, or of the prefix.
func (s *shelf) directory(uri string) (*result, error) {
	out := &result{}
	if uri == "skill://"+s.prefix {
		out.Resources = []*mcp.Resource{}
		for _, it := range s.listed() {
			out.Resources = append(out.Resources, &mcp.Resource{URI: s.uri(it, ""), Name: it.Name, MIMEType: directoryType})
		}
	}
	if it, folder := s.locate(uri); it != nil {
		for _, f := range it.files {
			below, inside := strings.CutPrefix(f.name, folder+"/")
			if !inside && folder != "" {
				continue
			}
			name, _, deeper := strings.Cut(below, "/")
			child := &mcp.Resource{URI: s.uri(it, path.Join(folder, name)), Name: name, MIMEType: directoryType}
			if !deeper {
				child.MIMEType, child.Size = f.mimeType(), f.size
			}
			out.Resources = append(out.Resources, child)
		}
		out.Resources = slices.CompactFunc(out.Resources, func(a, b *mcp.Resource) bool { return a.Name == b.Name })
	}
	if out.Resources == nil {
		return nil, badParams("%.200q is not a folder of a served skill; a folder's URI has no final slash", uri)
	}
	return out, nil
}
