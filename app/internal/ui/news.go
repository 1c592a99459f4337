package ui

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

const (
	quietTime  = 2 * time.Second // news that comes within this joins the notification
	mostQuiets = 8               // a steady stream is told after this many all the same
)

// news is one thing that the person is told of. Its title and body have been through inert.
type news struct {
	title, body string
	page        string
	bad         bool
}

// newsDesk knows what has been told, and what is about to be.
type newsDesk struct {
	began   time.Time
	told    map[string]bool // by a change's ID or a runKey
	unseen  map[string]bool // the failures whose page the person has not opened since
	pending []news
}

func newNewsDesk() newsDesk {
	return newsDesk{began: time.Now(), told: map[string]bool{}, unseen: map[string]bool{}}
}

// runKey tells a run from one with the same number in an earlier demo.
func runKey(r server.Run) string { return r.Change + " " + r.ID }

// findNews tells of the runs and the changes that have just ended.
func (u *UI) findNews() {
	tell := func(key string, n news) {
		if n.title != "" && !u.news.told[key] {
			u.news.told[key] = true
			u.news.unseen[key] = n.bad
			u.announce(n)
		}
	}
	for _, r := range u.snap.Runs {
		if r.Followed {
			tell(runKey(r), runNews(r))
		}
	}
	for _, c := range u.snap.Changes {
		if !isOpen(c) && c.Time.After(u.news.began) {
			tell(c.ID, changeNews(c))
		}
	}
}

// markSeen takes the failures that the present page lists out of the tray.
func (w *window) markSeen() {
	switch {
	case !w.visible:
	case w.page == "Runs":
		for _, r := range w.snap.Runs {
			delete(w.news.unseen, runKey(r))
		}
	case w.page == "Changes":
		for _, c := range w.snap.Changes {
			delete(w.news.unseen, c.ID)
		}
	}
	w.refreshTray()
}

// runNews has the run's name and its counts, and never its output, which may hold a secret.
func runNews(r server.Run) news {
	var ending string
	switch r.State {
	case server.RunSucceeded:
		ending = " succeeded on "
	case server.RunFailed:
		ending = " failed on "
	case server.RunCanceled:
		ending = " was canceled on "
	default:
		return news{}
	}
	name := inert(r.Name, 50)
	if r.DryRun {
		name = "The dry run of " + name
	}
	counts := strings.TrimSuffix(sentence(r.Number)+", "+r.Hosts, ", ")
	return news{
		title: name + ending + inert(r.Instance, 24), body: counts + ".",
		page: "Runs", bad: r.State == server.RunFailed,
	}
}

func changeNews(c server.Change) news {
	n := news{page: "Changes", bad: c.State == server.ChangeFailed, body: "The Changes page says what went wrong."}
	where := " on " + inert(c.Instance, 24)
	switch {
	case len(unexpectedOf(c)) > 0:
		n.title = "A write had an unexpected effect" + where
		n.body = "The Changes page says what differs from the preview."
		n.bad = true
	case c.State == server.ChangeDone:
	case c.Total > 1:
		n.title = "A plan stopped" + where
		n.body = english.Sprintf("%d of its %d writes are done.", c.Done, c.Total)
	case n.bad:
		n.title = "A change failed" + where
	}
	return n
}

func expiryNews(r approval.Request) news {
	return news{
		title: "A question from " + inert(r.Client, 30) + " has expired", page: "Activity",
		body: "Nobody answered it in time, so it was denied.",
	}
}

// inert keeps of a name only what no desktop can take for markup, a link or a command.
// Windows, for one, puts the text of a notification into a PowerShell string.
func inert(name string, most int) string {
	kept := strings.Map(func(r rune) rune {
		if (unicode.IsLetter(r) || unicode.IsDigit(r)) && !blank(r) || strings.ContainsRune("-_,", r) {
			return r
		}
		return ' '
	}, name)
	return cmp.Or(shorten(strings.Join(strings.Fields(kept), " "), most), "One with no name")
}

// announce notifies once the news has stopped coming, so that a burst is one notification.
func (u *UI) announce(n news) {
	u.news.pending = append(u.news.pending, n)
	if len(u.news.pending) == 1 {
		u.awaitQuiet(mostQuiets)
	}
}

func (u *UI) awaitQuiet(tries int) {
	before := len(u.news.pending)
	u.after(quietTime, func() {
		if len(u.news.pending) > before && tries > 1 {
			u.awaitQuiet(tries - 1)
			return
		}
		n := summedUp(u.news.pending)
		u.news.pending = nil
		if u.Notify != nil && u.snap.Settings.Notifications {
			u.Notify(u.titled(n.title), n.body, func() { u.post(u.openPage(n.page)) })
		}
	})
}

// summedUp makes one piece of news of several. It leads with the first that is bad.
func summedUp(all []news) news {
	all = firstThose(all, func(n news) bool { return n.bad })
	first, rest := all[0], all[1:]
	if len(rest) == 0 {
		return first
	}
	const named = 3
	var lines []string
	for _, n := range rest[:min(len(rest), named)] {
		lines = append(lines, n.title+".")
	}
	if len(rest) > named {
		lines = append(lines, english.Sprintf("And %d more.", len(rest)-named))
	}
	first.title += english.Sprintf(", and %d more", len(rest))
	first.body = strings.Join(lines, " ")
	return first
}
