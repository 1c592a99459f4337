//go:build !cgo

package app

import (
	"context"
	"errors"
)

const hasTray = false

// Run would run the tray app, which needs cgo.
func Run(context.Context, bool) error {
	return errors.New("this build has no tray app; run `aap-mcp serve`, or build with CGO_ENABLED=1")
}

// RunAtLogin fails as Run does.
func RunAtLogin(ctx context.Context) error { return Run(ctx, false) }
