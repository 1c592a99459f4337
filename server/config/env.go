package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Env is a set of environment variables.
type Env map[string]string

// Environ returns this process's variables.
func Environ() Env {
	env := Env{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" { // names have no letter case there
			name = strings.ToUpper(name)
		}
		env[name] = value
	}
	return env
}

// dotEnvEntry is a blank line, a comment or one assignment. Values are literal,
// as in the servers that this one replaces. The Go dotenv libraries expand $
// and drop backslashes, which silently alters a secret or a ban's pattern.
var dotEnvEntry = regexp.MustCompile(`^[ \t]*(?:(?:export[ \t]+)?([\w.-]+)[ \t]*[=:]` +
	`(?:[ \t]*"((?:\\.|[^"\\])*)"|[ \t]*'([^']*)'|([ \t]*[^\s"'#].*?|#.*?|))` +
	`(?:[ \t]+#.*)?|#.*)?[ \t]*(?:\n|$)`)

var dotEnvEscapes = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`)

// ReadDotEnv reads a .env file. A missing file is empty.
func ReadDotEnv(file string) (Env, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return Env{}, nil // a common name for a Python virtual environment
	}
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	return parseDotEnv(file, text)
}

func parseDotEnv(file, text string) (Env, error) {
	env := Env{}
	text = unixLines.Replace(text)
	for line := 1; text != ""; {
		m := dotEnvEntry.FindStringSubmatch(text)
		if m == nil { // the line is not shown, since it may hold a secret
			return nil, fmt.Errorf("%s line %d: write NAME=value, and close any quote that you open", file, line)
		}
		if m[1] != "" {
			env[m[1]] = dotEnvEscapes.Replace(m[2]) + m[3] + strings.TrimSpace(m[4])
		}
		line += strings.Count(m[0], "\n")
		text = text[len(m[0]):]
	}
	return env, nil
}

var unixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

const maxFile = 1 << 20

// readText reads a file that a person saved. A missing one is empty.
func readText(file string) (string, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the settings: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err != nil {
		return "", fmt.Errorf("cannot read the settings: %w", err)
	}
	if len(data) > maxFile {
		return "", fmt.Errorf("%s is over the limit of 1 MiB for a settings file", file)
	}
	return string(data), nil
}
