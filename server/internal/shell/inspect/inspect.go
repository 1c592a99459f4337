// Package inspect reads a shell command without running any of it. It finds the
// programs that the command starts, and refuses the banned ones. It is there to
// catch accidents: what a command computes while it runs is beyond it.
package inspect

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand is the size of the longest command, in bytes.
const maxCommand = 64_000

// Report is what could be learned of a command that is not banned.
type Report struct {
	Programs []string // in order, each once; built-in commands too
	Parsed   bool     // false for a shell whose language the parser does not cover
	Opaque   bool     // it runs code that is not in its own text
}

// ban is the error for a banned command. Its value names the kind.
type ban string

// The built-in bans.
const (
	recursiveDelete ban = "recursive delete"
	shutdown        ban = "shutdown or reboot"
	diskWrite       ban = "formatting or overwriting a disk"
	forkBomb        ban = "fork bomb"
	runDownload     ban = "piping a download into a shell"
)

func (b ban) Error() string {
	return fmt.Sprintf("the command is banned (%s) and was not run. Do not try another spelling: if it is needed, ask the user to run it", string(b))
}

// Checker holds the user's bans, beside the built-in ones.
type Checker struct{ banned []*regexp.Regexp }

// New compiles the user's bans, which ignore letter case.
func New(patterns []string) (*Checker, error) {
	c := &Checker{}
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			return nil, fmt.Errorf("a ban is not a regular expression in RE2 syntax: %w", err)
		}
		re, err := regexp.Compile(userFlags + pattern)
		if err != nil {
			return nil, err
		}
		c.banned = append(c.banned, re)
	}
	return c, nil
}

const userFlags = "(?im)"

// Check reads command as the shell at that path would.
func (c *Checker) Check(shell, command string) (Report, error) {
	switch {
	case len(command) > maxCommand:
		return Report{}, fmt.Errorf("the command has %d bytes; the limit is 64 kB. Put a long script in a file", len(command))
	case strings.TrimSpace(command) == "":
		return Report{}, errors.New("the command is empty")
	case strings.ContainsRune(command, 0):
		return Report{}, errors.New("the command holds a NUL character, which no shell accepts")
	}
	if err := c.userBan(command); err != nil {
		return Report{}, err
	}
	s := &scan{Checker: c, listed: map[string]bool{}}
	s.Parsed = dialects[Name(shell)] != nil
	s.script(Name(shell), command)
	if s.err != nil {
		return Report{}, s.err
	}
	return s.Report, nil
}

func (c *Checker) userBan(text string) error {
	for _, re := range c.banned {
		if re.MatchString(text) {
			return ban(fmt.Sprintf("the user's pattern %#q", strings.TrimPrefix(re.String(), userFlags)))
		}
	}
	return nil
}

// lazy is a pattern compiled on first use, so that no other command pays for it at start-up.
type lazy func() *regexp.Regexp

func compile(pattern string) lazy {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// dialects has every shell that is known, with the grammars that it may turn
// out to have: sh is dash on one system and bash on the next. One with none is
// checked by patterns.
var dialects = map[string][]syntax.LangVariant{
	"bash": {syntax.LangBash},
	"sh":   {syntax.LangPOSIX, syntax.LangBash},
	"dash": {syntax.LangPOSIX, syntax.LangBash},
	"ash":  {syntax.LangPOSIX, syntax.LangBash},
	"ksh":  {syntax.LangMirBSDKorn, syntax.LangBash},
	"mksh": {syntax.LangMirBSDKorn, syntax.LangBash},
	"zsh":  {syntax.LangZsh, syntax.LangBash},

	"fish": nil, "csh": nil, "tcsh": nil, "pwsh": nil, "powershell": nil, "cmd": nil,
}

// Name is a program's name without its folder, letter case or .exe, none of
// which need change what runs.
func Name(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimPrefix(name, "="), ".exe") // zsh reads =rm as rm's path
}

const wordSyntax = `(?:[\pL\pN_][~^]?|[@%+=:,./-]|'[^'\pC]*'|"[^"$` + "`" + `\\!\pC]*")+`

// plainCommand is one simple command of literal words, in a form that every
// parsed shell reads alike. It is stricter than a parser would need to be,
// because it alone stands between a model and a command that nobody sees.
var (
	plainCommand = compile(`^ *` + wordSyntax + `(?: +` + wordSyntax + `)* *\n?$`)
	plainWord    = compile(wordSyntax)
	quotes       = compile(`'([^']*)'|"([^"]*)"`)
)

// Words returns the words of one simple command with no pipe, redirection,
// substitution, variable, assignment or wildcard. For any other it returns nil.
func Words(command string) []string {
	if !plainCommand().MatchString(command) {
		return nil
	}
	words := plainWord().FindAllString(command, -1)
	for i, word := range words {
		if strings.HasPrefix(word, "=") || i == 0 && strings.Contains(word, "=") {
			return nil
		}
		words[i] = quotes().ReplaceAllString(word, "$1$2")
	}
	return words
}
