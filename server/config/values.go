package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// fold makes the spellings of one name equal: Base-URL is base_url.
func fold(name string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(name)))
}

var separators = strings.NewReplacer("-", "_", " ", "_")

// nearest returns the known name that is most like name.
func nearest(name string, known []string) string {
	best, least := "", math.MaxInt
	name = fold(fmt.Sprintf("%.80s", name))
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(name, fold(candidate))
		if len(name) > 3 && strings.Contains(fold(candidate), name) {
			distance = min(distance, 2) // a shortened name is as close as a slip of the finger
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

func boolean(into *bool) func(string) error {
	return func(text string) error {
		switch fold(text) {
		case "true", "yes", "on", "1":
			*into = true
		case "false", "no", "off", "0":
			*into = false
		default:
			return fmt.Errorf("must be true or false (or on or off), not %.40q", text)
		}
		return nil
	}
}

func number(into *int, least, most int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return fmt.Errorf("must be a whole number from %d to %d, not %.40q", least, most, text)
		}
		*into = n
		return nil
	}
}

// duration reads "45s" or "2m", or a bare number of units.
func duration(into *time.Duration, unit time.Duration) func(string) error {
	suffix := strings.TrimPrefix(unit.String(), "1")
	return func(text string) error {
		d, err := time.ParseDuration(text + suffix)
		if _, notBare := strconv.ParseFloat(text, 64); notBare != nil {
			d, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		}
		if err != nil || d <= 0 {
			return fmt.Errorf("must be a time above zero, such as 30s or 2m (a bare number counts in %s), not %.40q", suffix, text)
		}
		*into = d
		return nil
	}
}

func choice[T ~string](into *T, allowed ...T) func(string) error {
	return func(text string) error {
		for _, value := range allowed {
			if fold(text) == string(value) {
				*into = value
				return nil
			}
		}
		return fmt.Errorf("must be one of %q, not %.40q", allowed, text)
	}
}

// webURL never repeats its input in an error, since that may hold a password.
func webURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err == nil && u.User != nil {
		return nil, errors.New("must not hold a user name or password; remove all from after // to the @, and use a token")
	}
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("must be an address that starts with https:// or http://, such as https://aap.example.com")
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}

// address reads the root of a server.
func address(into *string) func(string) error {
	return func(text string) error {
		if text == "" {
			return nil
		}
		u, err := webURL(text)
		if err != nil {
			return err
		}
		if strings.ContainsAny(text, "?#@") {
			return errors.New("must be the server's address alone, with no ?, # or @ in it")
		}
		*into = strings.TrimRight(u.String(), "/")
		return nil
	}
}

// proxyAddress never repeats its input in an error, since that may hold a password.
func proxyAddress(into *string) func(string) error {
	return func(text string) error {
		if text == "" {
			return nil
		}
		bare := !strings.Contains(text, "://")
		if bare {
			text = "http://" + text
		}
		u, err := url.Parse(strings.TrimRight(text, "/"))
		if err != nil || u.Hostname() == "" || u.Path != "" || strings.ContainsAny(text, "?#") {
			return errors.New("must be an address such as http://proxy.example.com:3128, not that of a PAC file; " +
				`in a user name or password, write / as %2F, ? as %3F, # as %23, % as %25 and \ as %5C`)
		}
		if !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
			return errors.New("must start with http://, https:// or socks5://")
		}
		// A bare word, such as "none", is not taken for a host.
		if (bare || u.Port() != "") && number(new(int), 1, 65535)(u.Port()) != nil {
			return errors.New("must end in a port from 1 to 65535, as in proxy.example.com:3128; for no proxy, remove the line")
		}
		u.Host = strings.ToLower(u.Host)
		*into = u.String()
		return nil
	}
}

// withoutUser returns a proxy's address without its user name and password.
func withoutUser(proxy string) string {
	u, err := url.Parse(proxy)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// origin gives an address the form in which a browser sends it.
func origin(text *string) error {
	if strings.Contains(*text, "*") {
		return errors.New("must name each origin in full, such as https://chat.example.com; * is not accepted")
	}
	u, err := webURL(*text)
	if err != nil {
		return err
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	*text = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort)
	return nil
}

// path makes a path absolute. It starts at dir, or with ~ at the home folder.
func path(into *string, dir string) func(string) error {
	return func(text string) (err error) {
		switch {
		case text == "":
			*into = ""
			return nil
		case text == "~" || strings.HasPrefix(filepath.ToSlash(text), "~/"):
			home, err := os.UserHomeDir()
			if err != nil {
				return fmt.Errorf("starts with ~, but %w", err)
			}
			text = filepath.Join(home, text[1:])
		case !filepath.IsAbs(text):
			text = filepath.Join(dir, text)
		}
		*into, err = filepath.Abs(text)
		return err
	}
}

// folder takes no relative path: "." would read as "wherever the command runs".
func folder(text *string) error {
	if !filepath.IsAbs(*text) && !strings.HasPrefix(filepath.ToSlash(*text)+"/", "~/") {
		return fmt.Errorf("must hold full paths, or ones that start with ~/, not %.80q", *text)
	}
	return path(text, "")(*text)
}

func pattern(text *string) error {
	if _, err := regexp.Compile(*text); err != nil {
		return fmt.Errorf("must hold regular expressions in RE2 syntax: %w", err)
	}
	return nil
}

// variableName refuses what would match no variable, since a mask would then be missing without a word.
func variableName(text *string) error {
	if strings.ContainsAny(*text, " \t,;?[]^\\|") {
		return fmt.Errorf(`must be a list of names such as [db_pin, "*_seed"], where only * is special, not %.80q`, *text)
	}
	return nil
}

var uriSegments = regexp.MustCompile(`^\w[\w.~-]*(/\w[\w.~-]*)*$`)

func uriPrefix(into *string) func(string) error {
	return func(text string) error {
		text = strings.Trim(text, "/")
		if text == "" {
			return nil
		}
		if !uriSegments.MatchString(text) {
			return fmt.Errorf("must be a name of letters, digits, dots and hyphens, such as aap, not %.40q", text)
		}
		*into = text
		return nil
	}
}

func store(into *[]string) func([]string) {
	return func(items []string) { *into = items }
}
