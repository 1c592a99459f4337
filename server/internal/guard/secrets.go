package guard

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/aap-mcp/aap-mcp/server/internal/jsontree"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// secretSet is values to mask wherever they appear. A preview's look-ups add
// to it side by side, so it is safe for concurrent use.
type secretSet struct {
	mu     sync.Mutex
	values []string
}

func (s *secretSet) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if value != "" && value != tool.Ask && !slices.Contains(s.values, value) {
			s.values = append(s.values, value)
		}
	}
}

func (s *secretSet) list() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.values)
}

// recordMask masks what goes into a record. It goes further than a result's
// masks, because a preview may show a secret that results would mask.
type recordMask struct {
	scrubber *scrub.Scrubber
	short    *regexp.Regexp // nil if no secret is too short for the scrubber
	secrets  int            // how many it was made from
}

// shortSecret is the length below which the scrubber does not search for a value.
const shortSecret = 4

// recordMask masks all that the call has come across so far. show_names never applies to a record.
// A plan asks for it several times a step, so it is made anew only when there are more secrets.
func (r *run) recordMask() recordMask {
	secrets := slices.Concat(r.secrets.list(), r.unrecordable.list())
	mask := r.latestMask.Load()
	if mask == nil || mask.secrets != len(secrets) {
		mask = new(newRecordMask(r.rules, secrets))
		r.latestMask.Store(mask)
	}
	return *mask
}

func newRecordMask(rules *scrub.Rules, secrets []string) recordMask {
	var long, short []string
	for _, secret := range secrets {
		for _, form := range spellings(secret) {
			if len(form) >= shortSecret {
				long = append(long, form)
			} else if form != "" {
				short = append(short, regexp.QuoteMeta(form))
			}
		}
	}
	mask := recordMask{scrubber: rules.ForAudit().New(long...), secrets: len(secrets)}
	if len(short) > 0 {
		// Masking every "1" would shred the text, so a short secret counts only where it is a whole value.
		slices.Sort(short)
		values := strings.Join(slices.Compact(short), "|")
		mask.short = regexp.MustCompile(`(?m)((?:^|["'=:])[ \t]*)(?:` + values + `)($|[\\"', \t])`)
	}
	return mask
}

// visible puts pictures in place of control characters. Scrubbing would drop
// them with the text that they overwrite, and so hide part of a command.
func visible(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c == '\n' || c == '\t' || !unicode.IsControl(c):
			return c
		case c < ' ':
			return '␀' + c
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// spellings are the ways in which a preview or an argument may hold a secret: as it
// is, cleaned, quoted for YAML, quoted for JSON once or twice, and line by line.
func spellings(secret string) []string {
	inJSON := func(text string) string {
		quoted := scrub.Quote(text)
		return quoted[1 : len(quoted)-1]
	}
	escaped, _ := json.Marshal(secret) // with & as \u0026; a string always encodes
	forms := []string{
		secret, scrub.Clean(secret), strings.ReplaceAll(secret, "'", "''"),
		inJSON(secret), inJSON(inJSON(secret)), string(escaped[1 : len(escaped)-1]),
	}
	forms = append(forms, strings.Split(secret, "\n")...)
	for i, form := range forms {
		forms[i] = strings.TrimSpace(scrub.Clean(visible(strings.TrimSpace(form))))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func (m recordMask) maskShort(text string) string {
	if m.short == nil {
		return text
	}
	return m.short.ReplaceAllString(text, "${1}"+strings.ReplaceAll(scrub.Mask, "$", "$$")+"${2}")
}

func (m recordMask) text(text string) string { return m.maskShort(m.scrubber.Text(visible(text))) }

func (m recordMask) arguments(args map[string]any) []byte {
	data := m.scrubber.JSON(scrub.Marshal(jsontree.RewriteStrings(args, visible)))
	if m.short == nil {
		return data
	}
	// Short secrets come last, or one that is part of a longer one would keep that from being found.
	masked, _ := tool.ParseArgs(data)
	return scrub.Marshal(jsontree.RewriteStrings(masked, m.maskShort))
}

// field masks one side of an edit. Apart from its name, a value does not show that it is a secret.
func (m recordMask) field(name, value string) string {
	if m.isSecret(name, value) {
		return scrub.Mask
	}
	return m.text(value)
}

// item masks an entry of a list. In "name: value" the value is all the rest,
// however many lines it has, which a scrubber could not know.
func (m recordMask) item(text string) string {
	name, value, isPair := strings.Cut(text, ": ")
	if isPair && !strings.ContainsAny(name, " \n") && m.isSecret(name, value) {
		return m.text(name) + ": " + scrub.Mask
	}
	return m.text(text)
}

// maxFieldDepth bounds the work on a field whose name is all dots.
const maxFieldDepth = 64

// isSecret reports whether a result would mask this value whole, in a field of this name.
func (m recordMask) isSecret(name, value string) bool {
	// A dot may lead into an object, or be part of one variable's name.
	for _, path := range [][]string{strings.SplitN(name, ".", maxFieldDepth), {name}} {
		var document any = value
		for _, key := range slices.Backward(path) {
			document = map[string]any{key: document}
		}
		masked := strings.TrimRight(string(m.scrubber.JSON(scrub.Marshal(document))), "}")
		if strings.HasSuffix(masked, ":"+scrub.Quote(scrub.Mask)) {
			return true
		}
	}
	return false
}
