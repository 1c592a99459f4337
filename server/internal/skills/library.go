// Package skills loads folders of skills, and serves them as the MCP skills
// extension, resources, prompts, instructions and a tool.
package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aap-mcp/aap-mcp/server/config"
	builtin "github.com/aap-mcp/aap-mcp/skills"
)

// lookEvery is how often the folder is checked for edits. Polling, unlike
// notifications, also sees a folder that is created, replaced or on a network.
const lookEvery = 2 * time.Second

// Library is the skills that are served. It is safe for concurrent use.
type Library struct {
	log      *slog.Logger
	onChange func()
	stop     context.CancelFunc
	watcher  sync.WaitGroup
	source   atomic.Pointer[source]
	current  atomic.Pointer[shelf]

	mu      sync.Mutex // held while loading
	seen    string     // the folder's fingerprint
	servers []*mcp.Server
}

// source is what Configure was last given.
type source struct {
	config.Skills
	// bundled marks the tray app. It adds the built-in skills, and takes some
	// skills that ansible/aap-mcp-server, and so the serve command, skips.
	bundled bool
}

// shelf is the library at one moment. It never changes.
type shelf struct {
	on           bool
	prefix       string
	instructions bool
	brief        bool // the instructions leave descriptions to read_skill
	all          []*skill
	served       []*skill
	err          error
}

// New returns a Library with skills off. onChange is called, with no lock
// held, after an edit on the disk has changed Tool or Status.
func New(log *slog.Logger, onChange func()) *Library {
	ctx, stop := context.WithCancel(context.Background())
	l := &Library{log: log, onChange: onChange, stop: stop, seen: fingerprint(nil, nil)}
	l.source.Store(&source{})
	l.current.Store(&shelf{})
	l.watcher.Go(func() { l.watch(ctx) })
	return l
}

// Configure serves s.Path, and with bundled the built-in skills too; the path
// then defaults to the user's own folder. It has taken effect when it returns.
func (l *Library) Configure(s config.Skills, bundled bool) {
	// Unchanged settings take no lock, so that a slow disk never holds up another switch.
	s.Disabled = slices.Clone(s.Disabled)
	if next := (&source{s, bundled}); !reflect.DeepEqual(l.source.Swap(next), next) {
		l.Reload()
	}
}

// Reload reads the folder again now, whether or not it seems changed.
func (l *Library) Reload() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen = ""
	l.load()
}

// Close stops watching for edits.
func (l *Library) Close() {
	l.stop()
	l.watcher.Wait()
}

// Status describes every skill that was found, and says why the folder cannot be read.
func (l *Library) Status() ([]Status, error) {
	now := l.current.Load()
	var all []Status
	for _, s := range now.all {
		all = append(all, s.Status)
	}
	return all, now.err
}

func (l *Library) watch(ctx context.Context) {
	for wait := lookEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		l.mu.Lock()
		began := time.Now()
		changed := l.load()
		l.mu.Unlock()
		if changed {
			wait = lookEvery
			l.onChange()
		} else {
			wait = min(max(lookEvery, 50*time.Since(began)), time.Minute) // a huge or slow folder is looked at less often
		}
	}
}

// load replaces the shelf, unless the folder is as it was last seen.
func (l *Library) load() (changed bool) {
	from := l.source.Load()
	own, root, err := from.survey()
	if root != nil {
		defer root.Close()
	}
	seen := fingerprint(own, err)
	if seen == l.seen {
		return false
	}
	if root != nil {
		readAll(root.FS(), own, from.bundled)
		followLinks(own, from.Disabled)
	}
	next := &shelf{
		on:     from.bundled || from.Path != "" && err == nil,
		prefix: cmp.Or(from.URIPrefix, config.Defaults().Skills.URIPrefix), err: err,
		instructions: from.Instructions, brief: from.bundled,
	}
	if from.bundled {
		next.all = bundledBeside(own)
	}
	next.all = append(next.all, own...)
	for _, s := range next.all {
		s.Disabled = slices.Contains(from.Disabled, s.Name)
		if !s.Disabled && s.Skipped == "" {
			next.served = append(next.served, s)
		}
	}
	l.seen = seen
	previous := l.current.Swap(next)
	for _, server := range l.servers {
		l.publish(server, previous, next)
	}
	l.report(next)
	return true
}

// survey opens the user's folder as a root, which no later read can leave.
func (from *source) survey() (found []*skill, root *os.Root, err error) {
	folder := from.Path
	if folder == "" {
		if !from.bundled {
			return nil, nil, nil
		}
		dir, err := config.Dir()
		if err != nil {
			return nil, nil, err
		}
		folder = filepath.Join(dir, "skills")
	}
	// With the final separator, a pipe at that path is an error and not an endless wait.
	root, err = os.OpenRoot(folder + string(filepath.Separator))
	var linkRoot string
	if err == nil && from.bundled {
		linkRoot, err = realPath(folder)
	}
	if err == nil {
		found, err = survey(root.FS(), linkRoot)
	}
	if err == nil || from.Path == "" && errors.Is(err, fs.ErrNotExist) {
		return found, root, nil
	}
	return nil, root, fmt.Errorf("the skills folder %w; check skills_path", unreadable(filepath.ToSlash(folder), err))
}

func realPath(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// bundledBeside returns the built-in skills, less those that a good one of the user's replaces.
func bundledBeside(own []*skill) []*skill {
	found, _ := survey(builtin.Bundled, "") // embedded files can always be read
	readAll(builtin.Bundled, found, false)
	return slices.DeleteFunc(found, func(s *skill) bool {
		s.Bundled = true
		return slices.ContainsFunc(own, func(o *skill) bool { return o.Name == s.Name && o.Skipped == "" })
	})
}

func (l *Library) report(now *shelf) {
	if now.err != nil {
		l.log.Error("skills are not served from the folder", "reason", now.err.Error())
	}
	skipped := 0
	for _, s := range now.all {
		if s.Skipped != "" {
			skipped++
			l.log.Warn("skill skipped", "reason", s.Skipped)
		} else if s.Warning != "" {
			l.log.Warn("skill served with a warning", "skill", s.Name, "reason", s.Warning)
		}
	}
	if now.on {
		l.log.Info("skills loaded", "served", len(now.served), "skipped", skipped)
	}
}
