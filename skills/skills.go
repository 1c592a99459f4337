// Package skills holds the skills that are built into the program.
package skills

import "embed"

// Bundled has a folder for each skill.
//
//go:embed */*
var Bundled embed.FS
