package predict

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/distinct"
	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
)

// Encryption names the variables of a run that AAP holds encrypted.
type Encryption struct {
	Passwords  []string // AAP decrypts these for a playbook
	Ciphertext []string // AAP has forgotten that these are passwords, and hands them on as they are
}

// encryptionIn reads it from the variables of a run that has started.
func encryptionIn(variables map[string]any) (e Encryption) {
	for name, value := range variables {
		text, _ := value.(string)
		if text == scrub.Encrypted {
			e.Passwords = append(e.Passwords, name)
		} else if strings.HasPrefix(text, scrub.CiphertextStart) {
			e.Ciphertext = append(e.Ciphertext, name)
		}
	}
	return e
}

func (t Template) passwords() (names []string) {
	for _, question := range t.Survey {
		if question.IsPassword() {
			names = append(names, question.Variable)
		}
	}
	return names
}

// ciphertextFrom names the accepted variables that a step gets still encrypted. AWX tells a job which of its
// workflow's variables are passwords, but not a workflow inside it. A step's own survey can say so again.
func (t Template) ciphertextFrom(workflow Values, accepted map[string]any) []string {
	unmarked := workflow.Ciphertext
	if t.IsWorkflow {
		unmarked = slices.Concat(unmarked, workflow.Passwords)
	}
	return slices.DeleteFunc(distinct.Sorted(unmarked), func(name string) bool {
		value, handedOn := workflow.Variables[name]
		_, taken := accepted[name]
		return !handedOn || !taken || value == "" || slices.Contains(t.passwords(), name)
	})
}
