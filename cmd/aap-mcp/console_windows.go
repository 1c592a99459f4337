package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// The tray .exe is a GUI program, so that it opens no console. A command borrows
// its parent's console, and keeps any pipe or file that it was given.
func init() {
	// The tray itself stays detached, or it would end with the terminal.
	if len(os.Args) == 1 || len(os.Args) == 2 && os.Args[1] == "--demo" {
		return
	}
	const parent = uintptr(^uint32(0))
	if attached, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("AttachConsole").Call(parent); attached == 0 {
		return
	}
	os.Stdin = orConsole(os.Stdin, "CONIN$")
	os.Stdout = orConsole(os.Stdout, "CONOUT$")
	os.Stderr = orConsole(os.Stderr, "CONOUT$")
}

func orConsole(given *os.File, device string) *os.File {
	if kind, _ := windows.GetFileType(windows.Handle(given.Fd())); kind == windows.FILE_TYPE_PIPE || kind == windows.FILE_TYPE_DISK {
		return given
	}
	console, err := os.OpenFile(device, os.O_RDWR, 0)
	if err != nil {
		return given
	}
	return console
}
