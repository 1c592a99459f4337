// Package native does the few things on a desktop that Fyne has no call for.
package native
