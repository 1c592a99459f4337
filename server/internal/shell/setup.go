package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/config"
)

// Setup is how `aap-mcp shell` runs.
type Setup struct {
	Options
	HTTP        bool
	Port        int
	Secret      string
	Bearer      string // what a request over HTTP must present; empty admits anyone
	Elicitation bool
	Warnings    []string
}

// ReadSetup reads the variables in env, and then those in dotEnv that a file
// may set. That file may belong to somebody else's repository, so it cannot
// change who is asked, or open the port to callers with no secret.
func ReadSetup(env, dotEnv config.Env) (Setup, error) {
	used := []string{"BANNED_COMMANDS"}
	get := func(name string) string {
		used = append(used, name)
		return cmp.Or(strings.TrimSpace(env[name]), strings.TrimSpace(dotEnv[name]))
	}
	var s Setup
	var httpErr, portErr, requireErr, elicitErr error
	s.HTTP, httpErr = boolean("USE_STREAMABLE_HTTP", get("USE_STREAMABLE_HTTP"), false)
	s.Elicitation, elicitErr = boolean("ELICITATION", env["ELICITATION"], true)
	port := cmp.Or(get("HTTP_PORT"), "4100")
	s.Port, portErr = strconv.Atoi(port)
	if portErr != nil || s.Port < 0 || s.Port > 65535 {
		portErr = fmt.Errorf("HTTP_PORT must be a whole number from 0 to 65535, not %.40q", port)
	}
	requireText := env["REQUIRE_TOKEN"]
	if !s.HTTP {
		requireText = get("REQUIRE_TOKEN")
	}
	require, requireErr := boolean("REQUIRE_TOKEN", requireText, true)
	if err := errors.Join(httpErr, elicitErr, portErr, requireErr); err != nil {
		return s, err
	}

	s.TokenField = cmp.Or(get("TOKEN_FIELD"), "SOME_TOKEN")
	s.Secret = get(s.TokenField)
	if runtime.GOOS == "windows" {
		s.Secret = cmp.Or(env[strings.ToUpper(s.TokenField)], s.Secret)
	}
	s.Hidden = []string{s.Secret, strings.TrimSpace(dotEnv[s.TokenField])}
	s.Settings = config.Shell{Enabled: true}
	for line := range strings.Lines(env["BANNED_COMMANDS"] + "\n" + dotEnv["BANNED_COMMANDS"]) {
		line = strings.TrimSpace(line)
		if line != "" {
			s.Settings.BannedCommands = append(s.Settings.BannedCommands, line)
		}
	}

	ignored := slices.DeleteFunc(slices.Sorted(maps.Keys(dotEnv)), func(name string) bool { return slices.Contains(used, name) })
	if len(ignored) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("ignored in .env: %.500s. That file may set only USE_STREAMABLE_HTTP, HTTP_PORT, "+
			"TOKEN_FIELD, the secret, BANNED_COMMANDS and, on stdio, REQUIRE_TOKEN, in capitals", strings.Join(ignored, ", ")))
	}
	switch {
	case require && s.Secret == "":
		// TOKEN_FIELD's value is left out, since it is an easy slip to put the secret there.
		return s, errors.New("the secret is not set: give SOME_TOKEN, or the variable that TOKEN_FIELD names, a long random value, " +
			"in the environment or in ./.env. To run with none, set REQUIRE_TOKEN=false in the environment")
	case require:
		s.Bearer = s.Secret
	case s.HTTP:
		s.Warnings = append(s.Warnings, "REQUIRE_TOKEN is false: any program or user on this computer can run commands as you")
	}
	if !s.Elicitation {
		s.Warnings = append(s.Warnings, "ELICITATION is false: commands are confirmed by confirm_token, which no person has to see")
	}
	return s, nil
}

func boolean(name, text string, unset bool) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "":
		return unset, nil
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, fmt.Errorf("%s must be true or false, not %.40q", name, text)
}
