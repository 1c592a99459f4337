package woodpecker

import (
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/headline"
)

// lead gives the preview its headline, which puts the names of the target into the title.
func (p *preview) lead() {
	verb, _, _ := strings.Cut(p.Title, " ")
	p.sentence().Lead(&p.Preview, verb)
}

func (p *preview) sentence() headline.Sentence {
	c := p.call
	_, noun, _ := strings.Cut(p.Title, " a ")
	switch {
	case len(p.names) == 0:
		return headline.Of(p.Title + ", for the whole server")
	case c.has("step_id"):
		step := strings.TrimPrefix(p.names[len(p.names)-1], "step ")
		return headline.Of(c.say("Delete the log of the step %s in pipeline {number} of %s"), step, p.names[0])
	case c.has("number"):
		words := strings.NewReplacer("a pipeline's logs", "the logs of pipeline {number}", "a pipeline",
			"pipeline {number}")
		return headline.Of(c.say(words.Replace(p.Title))+" of %s", p.names[0])
	case noun == "pipeline" && len(p.names) == 2:
		return headline.Of(p.Title+" of %s on the branch %s", p.names...)
	case len(p.names) == 2:
		return naming(p.Title, p.names[1]).And(" in %s", p.names[0])
	}
	return naming(p.Title, p.Target)
}

// naming turns "Delete a secret" into "Delete the secret NAME".
func naming(title, name string) headline.Sentence {
	if title == "Change a repository's settings" {
		return headline.Of("Change the settings of the repository %s", name)
	}
	_, noun, _ := strings.Cut(strings.Replace(title, " an ", " a ", 1), " a ")
	return headline.Naming(title, noun, name)
}
