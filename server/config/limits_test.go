package config

import (
	"strings"
	"testing"
)

func TestALimitThatIsNotUnderstoodIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"categories:\n  jobs:\n    - controller.jobs_list":       "toolsets",
		"Categories: {jobs: []}":                                 "toolsets",
		"personas: {user: [jobs_list]}":                          "toolsets",
		"toolset: {jobs: []}":                                    "toolsets",
		"tolsets: {jobs: []}":                                    "toolsets",
		"toolSet_names: [jobs]":                                  "toolsets",
		"tool sets: {jobs: []}":                                  "toolsets",
		"allowedTools: jobs_list":                                "toolsets",
		"allow: [jobs_list]":                                     "toolsets",
		"whitelist: [diagnose_job]":                              "toolsets",
		"toolsets:\njobs:\n- controller.jobs_list":               "toolsets",
		"mcp:\n  toolsets: {jobs: []}":                           "toolsets",
		"shell:\n  toolsets: {jobs: []}":                         "toolsets",
		"services:\n- name: eda\n  tools: [get_user]":            "toolsets",
		"toolsets: {a: []}\ndisabled_tools: [get_user]":          "toolsets",
		"profiles: {viewer: &v [controller.jobs_list]}":          "toolsets",
		"a: &v [controller.jobs_list]\nb: *v":                    "toolsets",
		"roles: {a: [diagnose_job, job_output]}":                 "toolsets",
		"toolsets: {a: []}\nexclude: [controller.hosts_destroy]": "toolsets",
		"only: controller.jobs_list":                             "toolsets",
		"toolsets: [jobs]":                                       "toolsets",
		"toolsets: jobs":                                         "toolsets",
		"toolsets:\n  jobs: {tools: [x]}":                        "toolsets",
		"toolset_mode: {essentials: off}":                        "toolset_modes",
		"toolsets_modes: {essentials: off}":                      "toolset_modes",
		"toolset_modes.essentials: off":                          "toolset_modes",
		"toolset_modes: [essentials]":                            "toolset_modes",
		"toolset_modes:\nessentials: off":                        "toolset_modes",
		"modes: {essentials: off}":                               "toolset_modes",
		"toolset_modes: {esentials: off}":                        `"essentials"`,
		"toolset_modes: {job: off}\ntoolsets: {jobs: []}":        `"jobs"`,
		"service:\n- name: eda":                                  "services",
		"services:\n- name: eda\n  enable: false":                "enabled",
		"services:\n- name: eda\n  disabled: true":               "enabled",
		"confrim: writes":                                        "confirm",
		"mask_name: [pin]":                                       "mask_names",
		"masked_names: [pin]":                                    "mask_names",
		"skill_disabled: [launch-safely]":                        "skills_disabled",
		"shell:\n  baned_commands: [curl]":                       "shell.banned_commands",
		"shell:\nbanned_commands: [curl]":                        "shell.banned_commands",
	} {
		file := write(t, text)
		_, err := Load(file, nil)
		if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), file, ""), want) || !strings.Contains(err.Error(), " line ") {
			t.Errorf("%q: got %v, want a line and %s", text, err, want)
		}
	}
}

func TestHarmlessUnknownKeysStillOpen(t *testing.T) {
	for _, text := range []string{
		"enable_ui: true\nenable_analytics: off\nsegment_write_key: x\noidc: {issuer: 'https://sso.example.com'}",
		"tool_timeout: 5\ntoolbar: [a]\nconfig: v2\nowner: ops\nservers: [a.example.com]\nnotes: see controller.jobs_list",
		"categories:\nmask_name:",
		"categories: {old: [controller.jobs_read]}\ntoolsets: {jobs: [controller.jobs_list]}",
		"x-common: &common [controller.jobs_list]\ntoolsets: {jobs: *common}",
		"x-base: &base {toolset_modes: {essentials: off}}\n<<: *base",
		"services:\n- name: eda\n  comment: ours",
		"services: [{name: controller, verify_ssl: false, api_version: 1, priority: 0}]",
		"services: [{name: controller, enabled: true, active: true}]",
		"log_tools: true\nbuild_tools: [make]\nip_allowlist: [10.0.0.1]\nx-notes: {docs: how_to_create}",
		"x-a: &a [controller.jobs_list]\nx-b: &b [*a]\ntoolsets: {jobs: *b}",
		// The window saved this for a toolset that has since been deleted.
		"toolset_modes: {deploys: off}",
		"toolset_modes: {deploys2: off, deploys: listed}\ntoolsets: {deploys: []}",
	} {
		if _, err := Load(write(t, text), nil); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
