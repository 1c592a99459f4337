package main

import (
	"strings"
	"testing"
)

// A line is added here for each new command or flag, and none is ever removed.
var released = []string{
	"--demo",
	"serve --config F --listen A --demo",
	"stdio --client C",
	"register C",
	"unregister C",
	"login --url U --woodpecker",
	"logout --woodpecker",
	"doctor",
	"login --instance I --username U --scope S",
	"logout --instance I --url U",
	"doctor --instance I",
	"version",
	"woodpecker",
	"shell",
}

func TestReleasedCommandsAndFlagsStillParse(t *testing.T) {
	for _, line := range released {
		words := strings.Fields(line)
		cmd, rest, err := rootCommand().Find(words)
		if err == nil {
			err = cmd.ParseFlags(rest)
		}
		if err != nil || cmd.Name() != words[0] && !strings.HasPrefix(line, "--") {
			t.Errorf("aap-mcp %s: ran %s, %v", line, cmd.Name(), err)
		}
	}
}
