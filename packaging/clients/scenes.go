package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// reads are calls on the demo, each with what the model must get and what AAP must receive.
var reads = []struct{ what, tool, arguments, result, request string }{
	{
		"it reads by a numeric id", "jobs_retrieve", `{"id":7}`,
		`"name":"Deploy web shop"`, "GET /api/v2/jobs/7/",
	},
	{
		"it reads by a name", "describe_host", `{"id":"web02"}`,
		"192.0.2.12", "GET /api/v2/hosts/2/",
	},
	{
		"it diagnoses", "diagnose_job", `{"id":7}`,
		"Start the shop", "GET /api/v2/jobs/7/job_events/",
	},
	{
		"it reads through a tool that is on demand", "call_read_tool", `{"tool_name":"credential_types_list"}`,
		`"name":"Source Control"`, "GET /api/v2/credential_types/",
	},
}

// read has the bridge start the app, and the model find the tools and use them.
func read(client mcpClient, aap *recordedAAP) error {
	const word = "Ansible"
	t := turn{name: "read", prompt: "Why did the last deploy fail?"}
	if search := client.search(word); search != nil {
		t.steps = append(t.steps, *search)
	}
	firstRead := len(t.steps)
	for _, r := range reads {
		t.steps = append(t.steps, client.call(r.tool, r.arguments))
	}
	got, err := play(client, t)
	if err != nil {
		return err
	}
	if !appIsRunning() {
		return errors.New("the bridge did not start the app, or the app ended with the client")
	}
	passed("the bridge starts the app")

	checks := []error{
		expect("the model is told what the server is", texts(got.first), "Ansible Automation Platform (AAP) or AWX"),
		expect("it finds tools by the word "+word, client.found(word, got), "jobs_list", "job_templates_launch_create"),
	}
	received := strings.Join(aap.received(), "\n")
	for i, r := range reads {
		checks = append(checks,
			expect(r.what, got.results[firstRead+i], r.result),
			expect("  and AAP got the request", received, r.request))
	}
	return errors.Join(checks...)
}

// write launches a template, which must wait for a click in the window.
func write(client mcpClient, aap *recordedAAP) error {
	ctx, cancel := context.WithCancel(context.Background())
	approved := make(chan error, 1)
	go func() { approved <- approve(ctx, aap) }()
	launch := client.call("job_templates_launch_create",
		`{"id":"Deploy to staging","requestBody":{"extra_vars":{"release":"2.5.0"}}}`)
	got, err := play(client, turn{name: "write", prompt: "Deploy 2.5.0 to staging.", steps: []step{launch}, writes: true})
	cancel()
	if err := errors.Join(err, <-approved); err != nil {
		return fmt.Errorf("%w; the model got %q", err, got.results)
	}
	passed("a write waits for the window")

	want := []string{`POST /api/v2/job_templates/4/launch/ {"extra_vars":{"release":"2.5.0"}}`}
	if writes := aap.writes(); !slices.Equal(writes, want) {
		return fmt.Errorf("AAP received the writes %q, want %q", writes, want)
	}
	return expect("a click on Allow sends it once, and the model gets the job",
		got.results[0], `"name":"Deploy to staging"`)
}

func approve(ctx context.Context, aap *recordedAAP) error {
	if err := waitFor(ctx, "the approval window", func() bool { return findWindow(approvalWindow) != "" }); err != nil {
		return err
	}
	if writes := aap.writes(); len(writes) > 0 {
		return fmt.Errorf("AAP received %q before the click", writes)
	}
	return clickAllow()
}

// followSkill runs a skill as a prompt, with several words after it.
func followSkill(client mcpClient, _ *recordedAAP) error {
	const request = "the nightly deploy of the shop"
	prompt := client.skillPrompt("triage-failed-job", request)
	if prompt == "" {
		return nil
	}
	got, err := play(client, turn{name: "skill", prompt: prompt})
	if err != nil {
		return err
	}
	return expect("a skill reaches the model, with the whole request", texts(got.first),
		"name: triage-failed-job", "Follow the skill above", request)
}
