package model

import (
	"cmp"
	"slices"
)

// EDACredentials is the field that lists an activation's credentials.
const EDACredentials = "eda_credentials"

var edaReferences = []Reference{
	{Field: "organization_id", Collection: "organizations"},
	{Field: "rulebook_id", Collection: "rulebooks"},
	{Field: "decision_environment_id", Collection: "decision-environments"},
	{Field: "credential_type_id", Collection: "credential-types"},
	{Field: "eda_credential_id", Collection: "eda-credentials"},
	{Field: "signature_validation_credential_id", Collection: "eda-credentials"},
	{Field: "rule_engine_credential_id", Collection: "eda-credentials"},
	{Field: "source_credential", Collection: "eda-credentials"},
	{Field: "target_credential", Collection: "eda-credentials"},
}

// ReferencesOf gives the fields that hold ids in the bodies of a service.
func ReferencesOf(service string) []Reference {
	switch service {
	case "eda":
		return edaReferences
	case "gateway":
		return append(slices.Clone(References), Reference{Field: "authenticator", Collection: "authenticators"})
	}
	return References
}

// EDAObject is one of EDA's objects, which point to another by its id or hold it whole.
type EDAObject struct {
	Named
	Organization          ID `json:"organization"`
	OrganizationID        ID `json:"organization_id"`
	ProjectID             ID `json:"project_id"`
	DecisionEnvironmentID ID `json:"decision_environment_id"`
	CredentialType        ID `json:"credential_type"`
	Users                 []struct {
		Named
		Type string `json:"type"`
	} `json:"references"` // of a credential that is read with refs=true
}

// PointsTo gives the id that a list's filter of this name would compare.
func (o EDAObject) PointsTo(filter string) ID {
	return map[string]ID{
		"organization_id":         cmp.Or(o.OrganizationID, o.Organization),
		"project_id":              o.ProjectID,
		"decision_environment_id": o.DecisionEnvironmentID,
		"credential_type_id":      o.CredentialType,
	}[filter]
}
