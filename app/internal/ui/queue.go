package ui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/aap-mcp/aap-mcp/server"
	"github.com/aap-mcp/aap-mcp/server/approval"
)

// queue holds the questions that wait. One window shows the oldest, unless the person picks another.
type queue struct {
	waiting []*question
	window  fyne.Window // nil while none waits
	prompt  *prompt
}

type question struct {
	approval.Request
	answer chan approval.Decision // buffered
	prompt *prompt                // made when it is first shown, and kept with what was typed
}

// Ask implements approval.Approver. It is called from the server's goroutines.
func (u *UI) Ask(ctx context.Context, r approval.Request) approval.Decision {
	q := &question{Request: r, answer: make(chan approval.Decision, 1)}
	u.post(func() {
		u.queue.waiting = append(u.queue.waiting, q)
		u.showQueue()
	})
	select {
	case decision := <-q.answer:
		if ctx.Err() == nil {
			return decision
		}
	case <-ctx.Done():
		u.post(func() { u.withdraw(q) })
	case <-u.ctx.Done():
	}
	return approval.Decision{}
}

// withdraw takes away a question that has ended with no answer.
func (u *UI) withdraw(q *question) {
	if !q.Expires.IsZero() && !time.Now().Before(q.Expires) {
		u.announce(expiryNews(q.Request))
	}
	u.answer(approval.Decision{}, func(other *question) bool { return other == q })
}

// answer gives decision to the waiting questions that match. Each gets only one.
func (u *UI) answer(decision approval.Decision, match func(*question) bool) {
	u.queue.waiting = slices.DeleteFunc(u.queue.waiting, func(q *question) bool {
		if !match(q) {
			return false
		}
		q.answer <- decision
		return true
	})
	u.showQueue()
}

func (u *UI) showQueue() {
	defer u.refreshTray()
	q := &u.queue
	if len(q.waiting) == 0 {
		if q.window != nil {
			u.dismiss(q.window)
		}
		*q = queue{}
		return
	}
	if q.prompt != nil && slices.Contains(q.waiting, q.prompt.question) {
		q.prompt.showPosition()
		return
	}
	u.showQuestion(q.waiting[0])
}

func (u *UI) showQuestion(next *question) {
	q := &u.queue
	// The window is made anew each time, because a hidden one loses its place on top.
	fresh := q.window == nil
	if fresh {
		q.window = u.app.NewWindow(u.titled("Approve a call – " + Name))
		q.window.SetPadded(false)
		q.window.SetCloseIntercept(func() { u.answer(approval.Decision{}, func(*question) bool { return true }) })
	}
	if next.prompt == nil {
		next.prompt = newPrompt(u, next)
	}
	q.prompt = next.prompt
	q.prompt.others.Objects = nil
	q.prompt.showPosition()
	q.prompt.showTimeLeft()
	q.prompt.fill(q.window)
	q.window.CenterOnScreen()
	if fresh {
		u.ShowOnTop(q.window)
		q.window.RequestFocus()
		u.countDown(q.window)
	}
	q.prompt.disarm()
}

// countDown keeps the time left up to date, for as long as window is the approval window.
func (u *UI) countDown(window fyne.Window) {
	u.after(time.Second, func() {
		if u.queue.window == window {
			u.queue.prompt.showTimeLeft()
			u.countDown(window)
		}
	})
}

func (p *prompt) showTimeLeft() {
	if !p.Expires.IsZero() {
		bandStyle(p.Request).set(p.timeLeft, stopwatch(max(0, time.Until(p.Expires)))+" left")
	}
}

// showPosition says where the question stands among those that wait.
func (p *prompt) showPosition() {
	waiting := p.u.queue.waiting
	p.position.Hidden = len(waiting) < 2
	p.position.SetText(fmt.Sprintf("%d of %d", slices.Index(waiting, p.question)+1, len(waiting)))
	p.listQueue(len(p.others.Objects) > 0 && len(waiting) > 1)
	settle(p.content)
}

func (p *prompt) toggleQueue() {
	p.listQueue(len(p.others.Objects) == 0)
	p.grow()
	scrollTo(p.pane, 0)
}

// listQueue opens or closes the list of all that wait. A click on one shows it.
func (p *prompt) listQueue(open bool) {
	p.others.Objects = nil
	if !open {
		return
	}
	list := column(0)
	for i, q := range p.u.queue.waiting {
		look := plain
		if q == p.question {
			look = strong
		}
		line := column(1,
			look.line(shorten(fmt.Sprintf("%d. %s", i+1, inWords(q.Preview)), 200)),
			caption.line(dotted(shorten(q.Instance, 40), shorten(q.Client, 40))))
		pick := newArea(fmt.Sprint("question ", i+1), func() {
			if slices.Contains(p.u.queue.waiting, q) {
				p.u.showQuestion(q)
			}
		})
		list.Add(pick.over(spread(line, when(q.Production, badge("Production", alarm)))))
	}
	if p.ClientID != server.OwnCaller {
		pause := newLink("Pause "+shorten(p.Client, 30)+", and deny all that it asks", p.pauseClient)
		list.Add(padSides(6, 0, flush(pause)))
	}
	p.others.Objects = []object{container.NewStack(newFill(colorSidebar, "", 0), pad(8, 14, list))}
}

// dismiss hides a window, and closes it once its last events are in. Fyne
// panics on a mouse move that reaches a closed window.
func (u *UI) dismiss(window fyne.Window) {
	window.Hide()
	u.after(time.Second, func() {
		// Fyne's cache of drawn text keeps a closed window's canvas for good, with all that it points to.
		window.SetContent(container.NewStack())
		window.Canvas().SetOnTypedRune(nil)
		window.Canvas().SetOnTypedKey(nil)
		window.Close()
	})
	u.restSoon()
}

func (u *UI) raiseQueue() {
	if u.queue.window != nil {
		u.queue.window.RequestFocus()
	}
}
