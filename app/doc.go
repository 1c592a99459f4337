// Package app is the desktop side of aap-mcp: the tray app and the commands that go with it.
package app
