//go:build darwin || windows

package native

import (
	"context"

	"fyne.io/fyne/v2"
)

// NewNotifier returns a function that shows a notification. This system does not tell us of a click.
func NewNotifier(_ context.Context, app fyne.App) func(title, body string, clicked func()) {
	return func(title, body string, _ func()) { app.SendNotification(fyne.NewNotification(title, body)) }
}
