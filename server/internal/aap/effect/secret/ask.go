package secret

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/api"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/lookup"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/effect/operation"
	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

var (
	askWord      = operation.Lazy(`\$ask\b`)
	severalLines = operation.Lazy(
		`(?i)(key_data|private_?key|ssh_key|client_key|cert|certificate|pem|keytab|manifest)$`,
	)

	errPartAsk = errors.New("$ask must be the whole value of a field or variable, " +
		"and any variables around it must be valid JSON or YAML")
	errNoWindow = errors.New("$ask has the user type a secret in the aap-mcp desktop window, " +
		"and this server has no window. Use the desktop app, or have the user enter the secret in AAP itself")
)

// Ask finds each $ask in a request, and refuses one whose value a later read would
// show. asStored turns a body into what AAP will store, and is nil if that is the body.
func (s *Set) Ask(r *lookup.Reader, request api.Request, window bool, asStored func(body any) any) error {
	for _, values := range request.Query {
		if slices.ContainsFunc(values, askWord().MatchString) {
			return errors.New("$ask works only in a request's body")
		}
	}
	if !askWord().Match(scrub.Marshal(model.OpenVariables(request.Body))) {
		return nil
	}
	if !window {
		return errNoWindow
	}
	s.entry.asStored = asStored
	if err := s.entry.mark(request.Body); err != nil {
		return err
	}
	if err := s.entry.place(); err != nil {
		return err
	}

	// The scrubber itself is asked, so that the two cannot disagree.
	standIns := s.entry.standIns()
	laterRead := s.entry.laterRead(standIns)
	for i, field := range s.entry.fields {
		input := s.credentialInput(r, request.Body, field.Name)
		s.entry.fields[i].Multiline = input.Multiline || severalLines().MatchString(field.Name)

		isVariable := s.op.Sub == "variable_data" || slices.ContainsFunc(strings.Split(field.Name, "."), vars.InField)
		lastName := field.Name[strings.LastIndexByte(field.Name, '.')+1:]
		switch {
		case isVariable && s.rules.Shows(lastName):
			return fmt.Errorf("$ask is not accepted in %.200q: "+
				"the setting show_names shows that variable to later reads. Use another name, "+
				"or a credential", field.Name)
		case s.allHidden || input.Secret || s.hiddenByAAP(field.Name):
		case bytes.Contains(laterRead, []byte(standIns[field.Name])):
			return fmt.Errorf("$ask is not accepted in %.200q: "+
				"AAP would store the value in clear and show it to later reads. Use a credential, a survey password, "+
				"or a variable whose name marks it as a secret, such as db_password", field.Name)
		case isVariable:
			s.entry.inClear = append(s.entry.inClear, field.Name)
		}
	}
	return nil
}

// AskForHidden is Ask for a body whose every $ask stands where AAP has hidden a secret before.
func (s *Set) AskForHidden(r *lookup.Reader, request api.Request, window bool) error {
	s.allHidden = true
	return s.Ask(r, request, window, nil)
}

// hiddenByAAP reports a place that AAP never shows again. A bulk launch does not
// encrypt a survey's passwords.
func (s *Set) hiddenByAAP(dotted string) bool {
	return s.IsSurveyPassword(dotted) && !s.op.Is(operation.BulkLaunch) || dotted != "" && dotted == s.field
}

// credentialInput is how a credential's type declares the input at a dotted path.
// Where the type cannot be read, the input is not taken for one that AAP hides.
func (s *Set) credentialInput(r *lookup.Reader, body any, dotted string) model.Input {
	name, isInput := strings.CutPrefix(dotted, "inputs.")
	if !isInput || s.op.Service != "controller" || s.op.Subject() != "credentials" {
		return model.Input{}
	}
	fields, _ := body.(map[string]any)
	id := model.ReadBody(fields).CredentialType.ID()
	if s.op.Kind == "credential_types" {
		id = s.op.ID
	} else if id == "" && s.op.Edits() {
		credential, _ := lookup.Get[model.Credential](r, s.op.Object)
		id = credential.CredentialType
	}
	credentialType, _ := lookup.ByID[model.CredentialType](r, "credential_types", id)
	for _, input := range credentialType.Inputs.Fields {
		if input.ID == name {
			return input
		}
	}
	return model.Input{}
}
