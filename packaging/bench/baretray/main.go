//go:build cgo

// Command baretray is the benchmark's baseline for the tray: Fyne with one menu item.
package main

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/driver/desktop"
)

func main() {
	a := app.NewWithID("baretray")
	a.(desktop.App).SetSystemTrayMenu(fyne.NewMenu("Bare", fyne.NewMenuItem("Nothing", func() {})))
	a.Run()
}
