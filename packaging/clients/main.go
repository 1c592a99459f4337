// Command clients takes one real MCP client through the main job, against the tray
// app and the demo, with a stand-in for the client's model. Only
// packaging/clients.sh may start it, since it changes the home folder.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"
)

// patience is how long anything may take. Only a failure waits this long.
const patience = 3 * time.Minute

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Println("FAIL ", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 || clients[args[0]] == nil {
		return errors.New("name one client: claude-code, codex or gemini")
	}
	if err := checkIsolation(); err != nil {
		return err
	}
	client := clients[args[0]]
	aap, err := startAAP()
	if err != nil {
		return err
	}
	if err := setUp(args[0], aap.url); err != nil {
		return fmt.Errorf("setting up: %w", err)
	}
	passed("it is registered, and the app is not running")

	for _, scene := range []func(mcpClient, *recordedAAP) error{read, write, followSkill} {
		if err := scene(client, aap); err != nil {
			return err
		}
	}
	return nil
}

// checkIsolation refuses to run a client that could reach a network.
func checkIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	reachesOut := func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }
	if slices.ContainsFunc(interfaces, reachesOut) {
		return errors.New("this must run with no network but loopback; start it through packaging/clients.sh")
	}
	return nil
}

func passed(what string) { fmt.Println("ok   ", what) }

// expect checks that text holds each of the words.
func expect(what, text string, words ...string) error {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return fmt.Errorf("%s: %q is not in %.1500q", what, word, text)
		}
	}
	passed(what)
	return nil
}

func waitFor(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s", what)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}
