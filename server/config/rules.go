package config

import (
	"cmp"
	"fmt"
	"slices"
)

// rule says which changes of one setting allow more. It points into the
// settings that its option was made for.
type rule interface {
	// restrain takes back what the setting allows beyond accepted, which is the
	// same rule for other settings. It returns a sentence for each such change.
	restrain(accepted rule) []string
	// value is the setting as it is saved in a file.
	value() any
}

// never is the rule of a setting whose changes need no yes.
var never rule = harmless{}

type harmless struct{}

func (harmless) restrain(rule) []string { return nil }
func (harmless) value() any             { return nil }

// whenOn is a switch that allows something.
type whenOn struct {
	on       *bool
	sentence string
}

func (r whenOn) value() any { return *r.on }

func (r whenOn) restrain(accepted rule) []string {
	if !*r.on || *accepted.(whenOn).on {
		return nil
	}
	*r.on = false
	return []string{r.sentence}
}

// whenOnWithWrites is a service's switch. Reading alone needs no yes.
type whenOnWithWrites struct {
	whenOn
	writes *bool
}

func (r whenOnWithWrites) restrain(accepted rule) []string {
	if !*r.writes {
		return nil
	}
	return r.whenOn.restrain(accepted.(whenOnWithWrites).whenOn)
}

// whenUnmarked is a production mark. Instances share theirs, so keepMarks sees to it.
type whenUnmarked struct{ marked *bool }

func (r whenUnmarked) value() any           { return *r.marked }
func (whenUnmarked) restrain(rule) []string { return nil }

// whenAskingLess is a confirm setting.
type whenAskingLess struct {
	confirm  *Confirm
	sentence string
}

func (r whenAskingLess) value() any { return string(cmp.Or(*r.confirm, ConfirmWrites)) }

func (r whenAskingLess) restrain(accepted rule) []string {
	was := *accepted.(whenAskingLess).confirm
	if *r.confirm != ConfirmDestructive || was == ConfirmDestructive {
		return nil
	}
	*r.confirm = was
	return []string{r.sentence}
}

// whenMoved is a server's address. Every yes so far was for the old server, so
// another one waits. The first one does not.
type whenMoved struct {
	address *string
	subject string
}

func (r whenMoved) value() any { return *r.address }

func (r whenMoved) restrain(accepted rule) []string {
	was := *accepted.(whenMoved).address
	if was == "" || *r.address == "" || *r.address == was {
		return nil
	}
	sentence := fmt.Sprintf("The address of %s changes from %q to %q.", r.subject, was, *r.address)
	*r.address = was
	return []string{sentence}
}

// whenAnother names something to trust. Only taking it away needs no yes.
type whenAnother struct {
	text   *string
	format string
	shown  string // text, less any secret
}

func (r whenAnother) value() any { return *r.text }

func (r whenAnother) restrain(accepted rule) []string {
	was := *accepted.(whenAnother).text
	if *r.text == "" || *r.text == was {
		return nil
	}
	*r.text = was
	return []string{fmt.Sprintf(r.format, r.shown)}
}

// whenRenamed is the default instance's name. Clients may know a new name as that
// of another server, so it waits once the instance has an address.
type whenRenamed struct {
	name    *string
	address string
}

func (r whenRenamed) value() any { return *r.name }

func (r whenRenamed) restrain(accepted rule) []string {
	was := accepted.(whenRenamed)
	if was.address == "" || *r.name == "" || fold(*r.name) == fold(*was.name) {
		return nil
	}
	sentence := fmt.Sprintf("The instance at %q is named %q.", cmp.Or(r.address, was.address), *r.name)
	*r.name = *was.name
	return []string{sentence}
}

// whenAdded is a list of things that are allowed.
type whenAdded struct {
	items  *[]string
	format string
}

func (r whenAdded) value() any { return append([]string{}, *r.items...) }

func (r whenAdded) restrain(accepted rule) []string {
	var kept, sentences []string
	for _, item := range *r.items {
		if slices.Contains(*accepted.(whenAdded).items, item) {
			kept = append(kept, item)
		} else {
			sentences = append(sentences, fmt.Sprintf(r.format, item))
		}
	}
	if len(sentences) > 0 {
		*r.items = kept
	}
	return sentences
}

// whenRemoved is a list of things that are barred or hidden.
type whenRemoved struct {
	items  *[]string
	format string
}

func (r whenRemoved) value() any { return append([]string{}, *r.items...) }

func (r whenRemoved) restrain(accepted rule) []string {
	var sentences []string
	for _, item := range *accepted.(whenRemoved).items {
		if !slices.Contains(*r.items, item) {
			*r.items = append(slices.Clip(*r.items), item)
			sentences = append(sentences, fmt.Sprintf(r.format, item))
		}
	}
	return sentences
}
