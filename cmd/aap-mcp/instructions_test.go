package main

import (
	"strings"
	"testing"
)

func TestWoodpeckerAloneSaysWhatItIs(t *testing.T) {
	instructions := woodpeckerSession(t, nil).InitializeResult().Instructions
	if !strings.Contains(instructions, "Woodpecker CI") || strings.Contains(instructions, "Ansible") {
		t.Errorf("got %q", instructions)
	}
}
