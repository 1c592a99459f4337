// Package kind tells the settings which services exist. It stands apart from the
// services because they import the settings.
package kind

import "slices"

// Kind is what the settings and the window know of a service. config.Kind documents its fields.
type Kind struct {
	Name    string
	Title   string
	Summary string
	Local   bool
	Several bool
}

// These have fields of their own in config.Settings, so the settings know them
// even in a program that has no server.
var (
	AAP = Kind{
		Name: "aap", Title: "AAP", Several: true,
		Summary: "Clients can find, launch and diagnose jobs, and manage what they run on.",
	}
	Woodpecker = Kind{
		Name: "woodpecker", Title: "Woodpecker",
		Summary: "Clients can find, diagnose and rerun pipelines in Woodpecker CI.",
	}
	Shell = Kind{
		Name: "shell", Title: "Shell", Local: true,
		Summary: "Clients can ask to run commands on this computer.",
	}
)

var declared = []Kind{AAP, Woodpecker, Shell}

// Declare gives a service its section in the settings. It is called only while the program initializes.
func Declare(k Kind) {
	if !slices.Contains(declared, k) {
		declared = append(declared, k)
	}
}

// All lists the kinds in the order in which they are shown.
func All() []Kind { return slices.Clone(declared) }
