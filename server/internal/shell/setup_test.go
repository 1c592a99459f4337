package shell

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/aap-mcp/aap-mcp/server/config"
)

func TestSetup(t *testing.T) {
	got, err := ReadSetup(
		config.Env{"HTTP_PORT": "4200", "MINE": "from-env", "BANNED_COMMANDS": "a\r\n\r\n b "},
		config.Env{"USE_STREAMABLE_HTTP": "True", "HTTP_PORT": "1", "TOKEN_FIELD": "MINE", "MINE": "from-file", "BANNED_COMMANDS": "c"})
	want := Setup{
		Options: Options{Settings: config.Shell{Enabled: true, BannedCommands: []string{"a", "b", "c"}}, Hidden: []string{"from-env", "from-file"}, TokenField: "MINE"},
		HTTP:    true, Port: 4200, Secret: "from-env", Bearer: "from-env", Elicitation: true,
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if got, err = ReadSetup(nil, config.Env{"REQUIRE_TOKEN": "false"}); err != nil || got.HTTP || got.Port != 4100 || got.Warnings != nil {
		t.Errorf("on stdio, with no secret: %+v, %v", got, err)
	}
}

func TestDotEnvCannotLoosen(t *testing.T) {
	file := config.Env{"USE_STREAMABLE_HTTP": "true", "REQUIRE_TOKEN": "false", "ELICITATION": "false", "PATH": "hunter2"}
	got, err := ReadSetup(config.Env{"SOME_TOKEN": "secret"}, file)
	if err != nil || !got.Elicitation || got.Bearer != "secret" {
		t.Errorf("%+v, %v", got, err)
	}
	if len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], ": ELICITATION, PATH, REQUIRE_TOKEN.") || strings.Contains(got.Warnings[0], "hunter2") {
		t.Errorf("warnings: %q", got.Warnings)
	}
	if _, err := ReadSetup(nil, file); err == nil {
		t.Error("the file opened the port with no secret")
	}
	// Naming a setting as the secret's variable does not let the file set it.
	file["TOKEN_FIELD"] = "ELICITATION"
	if got, _ := ReadSetup(nil, file); !got.Elicitation {
		t.Error("the file turned elicitation off")
	}
}

func TestBadSetup(t *testing.T) {
	for name, value := range map[string]string{"USE_STREAMABLE_HTTP": "1", "REQUIRE_TOKEN": "never", "ELICITATION": "0", "HTTP_PORT": "70000", "TOKEN_FIELD": "hunter2"} {
		if _, err := ReadSetup(config.Env{"SOME_TOKEN": "secret", name: value}, nil); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s=%s gave %v", name, value, err)
		}
	}
}
