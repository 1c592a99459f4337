// Package hush silences the standard logger while packages initialize. In the
// C locale Fyne logs an error there, which every command would print.
//
// Go initializes ready packages in the order of their paths, which puts this
// one before the libraries that Fyne waits for.
package hush

import (
	"io"
	"log"
	"os"
)

func init() { log.SetOutput(io.Discard) }

// End is for the init of a package that imports Fyne.
func End() { log.SetOutput(os.Stderr) }
