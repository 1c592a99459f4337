package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxWork bounds the bytes that one check reads. Nested scripts are read again
// at each level, so size alone does not bound it.
const maxWork = 32 * maxCommand

// maxFrames bounds the parser's stack, which grows by kilobytes with each open bracket.
const maxFrames = 5000

var errTooDeep = errors.New("the command is nested too deeply to be checked, and was not run; split it up")

// shallowReader stops a parser that has gone too deep by the time it wants more
// text. The parser has no such limit of its own, and keywords nest as brackets do.
type shallowReader struct {
	io.Reader
	read int
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.read > 500 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	n, err := r.Reader.Read(p)
	r.read += n
	return n, err
}

// scan walks one command, and the scripts inside it.
type scan struct {
	*Checker
	Report
	listed map[string]bool
	work   int
	err    error

	shell, source string // of the script being walked
	function      string // whose body is being walked
	forked        bool   // in a pipe or the background, within that body
}

// flow is what a part of a command gives to its output and does with its input.
type flow struct {
	download bool   // it may print what it fetched
	prints   string // lines that it is known to print
	runs     string // the program that takes its input as code
}

func (f *flow) add(other flow) {
	f.download = f.download || other.download
	if len(f.prints) < maxCommand { // each grammar of each nested shell adds its copy
		f.prints += other.prints
	}
	f.runs = cmp.Or(f.runs, other.runs)
}

// word is one argument, with its quotes removed and its expansions as written.
type word struct {
	text     string
	computed bool // the shell makes part of it while running
	download bool // and from a download
}

func (s *scan) refuse(err error) { s.err = cmp.Or(s.err, err) }

// spend reports whether the scan may go on.
func (s *scan) spend(bytes int) bool {
	if s.work += bytes + 1; s.work > maxWork {
		s.refuse(errTooDeep)
	}
	return s.err == nil
}

// script checks text under each grammar of the shell that can parse it.
func (s *scan) script(shell, text string) (f flow) {
	if !s.spend(len(text) + 100) {
		return f
	}
	if dialects[shell] == nil {
		s.Opaque = true
		s.refuse(matchPatterns(text))
		return f
	}
	outerShell, outerSource := s.shell, s.source
	defer func() { s.shell, s.source = outerShell, outerSource }()
	// To the parser CR is a space, which can start a comment. To a shell it is a letter.
	s.shell, s.source = shell, strings.ReplaceAll(text, "\r", "␍")

	var failure error
	parsed := false
	for _, dialect := range dialects[shell] {
		file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(&shallowReader{Reader: strings.NewReader(s.source)}, "")
		failure = err
		if errors.Is(err, errTooDeep) {
			s.refuse(err)
		} else if err == nil {
			parsed = true
			f.add(s.node(file))
		}
	}
	if !parsed {
		s.refuse(fmt.Errorf("the command does not parse as %s, and was not run: %.200s", shell, failure.Error()))
	}
	return f
}

func (s *scan) node(n syntax.Node) (f flow) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if !s.spend(0) {
			return false
		}
		switch n := n.(type) {
		case *syntax.Stmt:
			f.add(s.statement(n))
		case *syntax.BinaryCmd:
			if n.Op != syntax.Pipe && n.Op != syntax.PipeAll {
				return true
			}
			f.add(s.pipe(n))
		case *syntax.FuncDecl:
			f.add(s.declaration(n))
		case *syntax.CallExpr:
			f.add(s.call(n))
		default:
			return true
		}
		return false
	})
	return f
}

func (s *scan) statement(n *syntax.Stmt) (f flow) {
	var input flow
	for _, r := range n.Redirs {
		target := s.word(r.Word, &f)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input.add(s.hereDocument(r, &f))
		case syntax.WordHdoc:
			input.add(flow{download: target.download, prints: target.text + "\n"})
		case syntax.RdrIn, syntax.DplIn:
			input.download = input.download || target.download
		default:
			s.refuse(writesTo(target.text))
		}
	}
	if n.Cmd != nil {
		defer func(was bool) { s.forked = was }(s.forked)
		s.forked = s.forked || n.Background || n.Coprocess || n.Disown
		f.add(s.feed(input, s.node(n.Cmd)))
	}
	return f
}

// hereDocument returns what a << gives to its command.
func (s *scan) hereDocument(r *syntax.Redirect, f *flow) flow {
	if r.Hdoc == nil {
		return flow{}
	}
	body, text := s.word(r.Hdoc, f), r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) { // not quoted
		text = s.unquote(r.Hdoc.Parts, documentEscape, new(bool))
	}
	return flow{download: body.download, prints: text}
}

func (s *scan) pipe(n *syntax.BinaryCmd) flow {
	defer func(was bool) { s.forked = was }(s.forked)
	s.forked = true
	return s.feed(s.node(n.X), s.node(n.Y))
}

// feed checks what becomes of input when it is given to a command. The result
// keeps the input, since cat, tee and their like pass it on.
func (s *scan) feed(input, command flow) flow {
	if command.runs != "" && input.download {
		s.refuse(runDownload)
	}
	if _, isShell := dialects[command.runs]; isShell && input.prints != "" {
		command.add(s.script(command.runs, input.prints))
		input.prints = ""
	}
	input.add(command)
	return input
}

func (s *scan) declaration(n *syntax.FuncDecl) flow {
	defer func(function string, forked bool) { s.function, s.forked = function, forked }(s.function, s.forked)
	if n.Name != nil {
		s.function, s.forked = n.Name.Value, false
	}
	if n.Body == nil {
		return flow{}
	}
	return s.node(n.Body)
}

func (s *scan) call(n *syntax.CallExpr) (f flow) {
	for _, assign := range n.Assigns {
		f.add(s.node(assign))
	}
	var words []word
	for _, arg := range n.Args {
		words = append(words, s.word(arg, &f))
	}
	if len(words) > 0 && s.forked && s.function != "" && words[0].text == s.function {
		s.refuse(forkBomb)
	}
	f.add(s.command(words))
	return f
}

var (
	bareEscape     = compile(`(?s)\\(.)`)
	documentEscape = compile("\\\\([$`\\\\])")
	quotedEscape   = compile("\\\\([\"$`\\\\])")
)

// word checks the commands inside w, adds their flow to f, and unquotes it.
func (s *scan) word(w *syntax.Word, f *flow) word {
	if w == nil {
		return word{}
	}
	inner := s.node(w)
	f.add(flow{download: inner.download, runs: inner.runs})
	out := word{download: inner.download}
	out.text = s.unquote(w.Parts, bareEscape, &out.computed)
	return out
}

func (s *scan) unquote(parts []syntax.WordPart, escape lazy, computed *bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(escape().ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			value, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}}) // decodes $'\x72m'
			text.WriteString(value)
		case *syntax.DblQuoted:
			text.WriteString(s.unquote(part.Parts, quotedEscape, computed))
		default:
			*computed = true
			if from, to := int(part.Pos().Offset()), int(part.End().Offset()); from <= to && to <= len(s.source) && s.spend(to-from) {
				text.WriteString(s.source[from:to])
			}
		}
	}
	return text.String()
}
