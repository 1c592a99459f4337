package inspect

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments as a command.
type wrapper struct {
	short    string // its one-letter options that take a value
	long     string // and its long ones
	operands int    // that come before the command
}

var wrappers = map[string]wrapper{
	"sudo":        {short: "CDghpRrTtUu", long: "close-from chdir group host prompt chroot role command-timeout type other-user user"},
	"doas":        {short: "Cu"},
	"pkexec":      {long: "user"},
	"env":         {short: "uCPa", long: "unset chdir argv0"},
	"xargs":       {short: "adEIJLnPRSs", long: "arg-file delimiter max-args max-procs max-chars process-slot-var"},
	"parallel":    {short: "jSIad", long: "jobs"},
	"nice":        {short: "n", long: "adjustment"},
	"ionice":      {short: "cn", long: "class classdata"},
	"stdbuf":      {short: "ioe", long: "input output error"},
	"time":        {short: "fo", long: "format output"},
	"timeout":     {short: "ks", long: "kill-after signal", operands: 1},
	"chroot":      {long: "userspec groups", operands: 1},
	"flock":       {short: "wE", long: "timeout wait conflict-exit-code", operands: 1},
	"chrt":        {operands: 1},
	"strace":      {short: "eoOpPsSuE"},
	"systemd-run": {short: "upEHM", long: "unit property setenv uid gid description"},
	"taskset":     {operands: 1},
	"watch":       {short: "nq", long: "interval equexit"},
	"exec":        {short: "a"},
	"caffeinate":  {short: "tw"},

	"command": {}, "builtin": {}, "nohup": {}, "setsid": {}, "busybox": {}, "toybox": {}, "noglob": {}, "nocorrect": {},
}

var (
	assignment  = compile(`^\w+=`)
	downloader  = compile(`^(curl|wget2?|fetch|aria2c|https?|xh|nc|ncat|lwp-request)$`)
	interpreter = compile(`^(python[\d.]*|perl|ruby|node|php)$`)
	scriptFlag  = compile(`^(-[a-z]*c|--command)$`)
	shellFlag   = compile(`^(-[EHnS]*[is][EHnS]*|--login|--shell)$`) // sudo's
	splitString = compile(`(?s)^(?:-[iv]*S|--split-string=?)(.*)`)
)

// command checks one simple command, and any that it runs in turn.
func (s *scan) command(words []word) (f flow) {
	if len(words) == 0 {
		return f
	}
	program, rest := words[0], words[1:]
	name, args := Name(program.text), texts(rest)
	line := strings.Join(append([]string{name}, args...), " ")
	if !s.spend(len(line)) {
		return f
	}
	if !s.listed[program.text] {
		s.listed[program.text] = true
		s.Programs = append(s.Programs, program.text)
	}
	s.Opaque = s.Opaque || program.computed
	if program.download {
		s.refuse(runDownload)
	}
	s.refuse(builtInBan(name, args))
	s.refuse(s.userBan(line))

	if _, isShell := dialects[name]; isShell {
		return s.innerShell(name, rest)
	}
	if w, ok := wrappers[name]; ok {
		return s.wrapped(name, w, rest)
	}
	switch {
	case program.text == "$SHELL" || program.text == "${SHELL}":
		return s.innerShell("sh", rest)
	case name == "eval":
		return s.script(s.shell, strings.Join(args, " "))
	case name == "trap" && len(args) > 2 && args[0] == "--":
		return s.script(s.shell, args[1])
	case name == "trap" && len(args) > 1:
		return s.script(s.shell, args[0])
	case (name == "source" || name == ".") && len(rest) > 0:
		return s.scriptFile(s.shell, rest[0])
	case name == "su" || name == "runuser":
		return s.switchUser(rest)
	case name == "find":
		return s.find(rest)
	case name == "echo":
		f.prints = strings.Join(texts(wrapper{}.skip(rest)), " ") + "\n"
	case name == "printf":
		f.prints = strings.ReplaceAll(strings.Join(args, "\n"), `\n`, "\n") + "\n"
	case downloader().MatchString(name):
		f.download = true
	case interpreter().MatchString(name) && (len(args) == 0 || args[0] == "-"):
		f.runs, s.Opaque = name, true
	}
	return f
}

func texts(words []word) []string {
	out := make([]string, len(words))
	for i, w := range words {
		out[i] = w.text
	}
	return out
}

// skip returns what follows the wrapper's own options, variables and operands.
func (w wrapper) skip(args []word) []word {
	for operands := w.operands; len(args) > 0; args = args[1:] {
		arg := args[0].text
		takesValue := false
		switch {
		case strings.HasPrefix(arg, "--"):
			takesValue = slices.Contains(strings.Fields(w.long), arg[2:])
		case strings.HasPrefix(arg, "-"):
			takesValue = len(arg) > 1 && strings.IndexAny(arg, w.short) == len(arg)-1
		case assignment().MatchString(arg):
		case operands > 0:
			operands--
		default:
			return args
		}
		if takesValue && len(args) > 1 {
			args = args[1:]
		}
	}
	return nil
}

func (s *scan) wrapped(name string, w wrapper, args []word) flow {
	inner := w.skip(args)
	own := texts(args[:len(args)-len(inner)])
	script := strings.Join(texts(inner), " ")
	for _, option := range own {
		switch m := splitString().FindStringSubmatch(option); {
		case name == "command" && strings.ContainsAny(option, "vV"): // only looks a name up
			return flow{}
		case name == "env" && m != nil:
			return s.script("sh", "env "+m[1]+" "+script)
		case name == "flock" && scriptFlag().MatchString(option):
			return s.script("sh", script)
		case name == "sudo" && len(inner) == 0 && shellFlag().MatchString(option):
			return s.scriptFile("sh", word{text: "-"})
		}
	}
	if name == "watch" || name == "parallel" { // these hand their words to a shell
		return s.script("sh", script)
	}
	return s.command(inner)
}

// innerShell checks a shell that the command starts.
func (s *scan) innerShell(name string, args []word) (f flow) {
	if dialects[name] == nil {
		f = s.script(name, name+" "+strings.Join(texts(args), " "))
		if rest := (wrapper{}).skip(args); len(rest) == 0 {
			f.runs = name
		}
		return f
	}
	var flags string
	for len(args) > 0 && len(args[0].text) > 1 && strings.ContainsAny(args[0].text[:1], "-+") {
		option := args[0].text
		args = args[1:]
		long := strings.HasPrefix(option, "--")
		if !long {
			flags += option
		}
		if len(args) > 0 && (!long && strings.ContainsAny(option, "oO") || option == "--rcfile" || option == "--init-file") {
			args = args[1:]
		}
	}
	switch {
	case len(args) > 0 && strings.Contains(flags, "c"):
		f = s.script(name, args[0].text)
		if args[0].text == "{}" { // xargs puts its input there
			f.runs = name
		}
		return f
	case len(args) == 0 || strings.Contains(flags, "s"):
		return s.scriptFile(name, word{text: "-"})
	}
	return s.scriptFile(name, args[0])
}

// scriptFile checks a shell that reads its commands from a file or its input.
func (s *scan) scriptFile(shell string, file word) (f flow) {
	s.Opaque = true
	if file.download {
		s.refuse(runDownload)
	}
	if file.text == "-" || file.text == "/dev/stdin" || file.text == "/dev/fd/0" {
		f.runs = shell
	}
	return f
}

func (s *scan) switchUser(args []word) flow {
	for i, arg := range args {
		if script, ok := strings.CutPrefix(arg.text, "--command="); ok {
			return s.script("sh", script)
		}
		if scriptFlag().MatchString(arg.text) && i+1 < len(args) {
			return s.script("sh", args[i+1].text)
		}
		if arg.text == "--" {
			return s.command(args[i+1:])
		}
	}
	return s.scriptFile("sh", word{text: "-"})
}

func (s *scan) find(args []word) (f flow) {
	for i := 0; i < len(args); i++ {
		switch args[i].text {
		case "-delete":
			s.refuse(recursiveDelete)
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i < len(args) && args[i].text != ";" && args[i].text != "+" {
				i++
			}
			if start < i && Name(args[start].text) == "rm" {
				s.refuse(recursiveDelete)
			}
			f.add(s.command(args[start:i]))
		}
	}
	return f
}
