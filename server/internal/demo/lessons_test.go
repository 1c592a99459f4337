package demo_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/demo"
)

// A lesson is something that AWX 24.6.1 does, as a list of requests in testdata/lessons. Its lines are:
//
//	== title
//	METHOD path body -> status name    a request; $name then stands for the id in its reply
//	  path = text                      what a gjson path of that reply must give
//	  path as name                     $name stands for what it gives
//	wait                               until all has run that can
//
// Each lesson follows testdata/base.txt and uses no seeded object, so it holds on any AWX.
type lesson struct {
	title string
	lines []string
}

func readLessons(t *testing.T, pattern string) (all []lesson) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join("testdata", pattern))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split(string(data), "== ")[1:] {
			lines := strings.Split(strings.TrimSpace(text), "\n")
			all = append(all, lesson{lines[0], lines[1:]})
		}
	}
	if all == nil {
		t.Fatalf("testdata/%s holds no lesson", pattern)
	}
	return all
}

// pupil takes a server through lessons.
type pupil struct {
	server http.Handler
	wait   func()
	names  map[string]string
	reply  string
}

var lessonName = regexp.MustCompile(`\$\w+`)

func (p *pupil) take(t *testing.T, l lesson) {
	t.Helper()
	request := ""
	for _, line := range l.lines {
		line = lessonName.ReplaceAllStringFunc(line, func(name string) string {
			value, known := p.names[name[1:]]
			if !known {
				return name
			}
			return value
		})
		switch {
		case line == "wait":
			p.wait()
		case strings.HasPrefix(line, "  "):
			p.look(t, request, line[2:])
		default:
			request = line
			p.ask(t, line)
		}
	}
}

func (p *pupil) ask(t *testing.T, line string) {
	t.Helper()
	request, expected, _ := strings.Cut(line, " -> ")
	status, name, _ := strings.Cut(expected, " ")
	parts := strings.SplitN(request+" ", " ", 3)
	w := send(p.server, parts[0], parts[1], strings.TrimSpace(parts[2]))
	p.reply = w.Body.String()
	if strconv.Itoa(w.Code) != status {
		t.Errorf("%s\ngot %d %.300s", line, w.Code, p.reply)
	}
	p.names[name] = gjson.Get(p.reply, "id").String()
}

func (p *pupil) look(t *testing.T, request, line string) {
	t.Helper()
	path, want, isCheck := strings.Cut(line, " = ")
	if !isCheck {
		path, name, _ := strings.Cut(line, " as ")
		p.names[name] = gjson.Get(p.reply, path).String()
		return
	}
	got := gjson.Get(p.reply, path).String()
	if got != want {
		t.Errorf("%s\n%s is %s, want %s", request, path, got, want)
	}
}

func TestLessons(t *testing.T) {
	base := readLessons(t, "base.txt")[0]
	for _, l := range readLessons(t, "lessons/*.txt") {
		t.Run(l.title, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := pupil{server: demo.Handler(), wait: func() { time.Sleep(time.Minute) }, names: map[string]string{
					"own": "mine", "git": "https://git.example/playbooks.git", "playbook": "check.yml",
				}}
				p.take(t, base)
				p.take(t, l)
			})
		})
	}
}
