package ui

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/aap-mcp/aap-mcp/server/approval"
)

// queue holds the questions that wait. One window shows the oldest.
type queue struct {
	waiting []*question
	window  fyne.Window // nil while none waits
	prompt  *prompt
}

type question struct {
	approval.Request
	answer chan approval.Decision // buffered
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
		u.post(func() { u.answer(approval.Decision{}, func(other *question) bool { return other == q }) })
	case <-u.ctx.Done():
	}
	return approval.Decision{}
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
	// The window is made anew each time, because a hidden one loses its place on top.
	fresh := q.window == nil
	if fresh {
		q.window = u.app.NewWindow(u.titled("Approve a call – " + Name))
		q.window.SetPadded(false)
		q.window.SetCloseIntercept(func() { u.answer(approval.Decision{}, func(*question) bool { return true }) })
	}
	if q.prompt != nil && q.prompt.question == q.waiting[0] {
		q.prompt.setCount(len(q.waiting))
		return
	}
	q.prompt = newPrompt(u, q.waiting[0])
	q.prompt.setCount(len(q.waiting))
	q.prompt.fill(q.window)
	if fresh {
		q.window.CenterOnScreen()
		u.ShowOnTop(q.window)
		q.window.RequestFocus()
	}
	q.prompt.disarm()
}

// dismiss hides a window, and closes it once its last events are in. Fyne
// panics on a mouse move that reaches a closed window.
func (u *UI) dismiss(window fyne.Window) {
	window.Hide()
	u.after(time.Second, window.Close)
}

func (u *UI) raiseQueue() {
	if u.queue.window != nil {
		u.queue.window.RequestFocus()
	}
}
