package aap

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/eda"
)

var (
	runStatuses = []string{"new", "pending", "waiting", "running", "successful", "failed", "error", "canceled"}
	// otherStatuses are those that only templates and projects have.
	otherStatuses      = []string{"never updated", "ok", "missing", "none", "updating"}
	activationStatuses = []string{
		"pending", "starting", "running", "failed", "error", "completed",
		"stopping", "stopped", "deleting", "unresponsive", "workers offline",
	}
)

// checkStatus refuses a status that AAP would answer with an empty list, which reads as "nothing failed".
func (c *builder) checkStatus(name string, texts []string) error {
	if name != "status" && name != "status__in" {
		return nil
	}
	for _, text := range texts {
		var err error
		switch {
		case c.service == "controller" && c.binding.Lookups:
			err = checkRunStatus(name, text)
		case c.service == "eda":
			err = checkEDAStatus(c.op.Route, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkRunStatus(name, text string) error {
	values := []string{text}
	if name == "status__in" {
		values = strings.Split(text, ",")
	}
	for _, value := range values {
		if !slices.Contains(runStatuses, value) && !slices.Contains(otherStatuses, value) {
			return fmt.Errorf("%s cannot be %.80q. A run's status is one of %s; "+
				"give several as status__in=failed,error",
				name, text, strings.Join(runStatuses, ", "))
		}
	}
	return nil
}

func checkEDAStatus(route, text string) error {
	known := activationStatuses
	// EDA matches the start of an activation's status, in any case.
	matches := func(status string) bool { return strings.HasPrefix(status, strings.ToLower(text)) }
	if strings.Contains(route, "/audit-rules/") { // an action passes on the status of its job
		known = runStatuses
		matches = func(status string) bool { return status == text }
	}
	if text == "" || slices.ContainsFunc(known, matches) {
		return nil
	}
	return fmt.Errorf("status cannot be %.80q. Give one of %s", text, strings.Join(known, ", "))
}

// userFilter is the filter to send in place of one that says who did something, or "" to send that one.
func (c *builder) userFilter(name string, texts []string) string {
	if !c.binding.Lookups || len(texts) == 0 || name != "actor" && name != "created_by" && name != "modified_by" {
		return ""
	}
	if name == "actor" && c.service == "gateway" {
		name = "created_by"
	}
	if slices.ContainsFunc(texts, func(text string) bool { return asID(text) == "" && !meansNull(text) }) {
		return name + "__username"
	}
	return name
}

func meansNull(value string) bool {
	return strings.EqualFold(value, "none") || strings.EqualFold(value, "null")
}

// searchedFields are for the lists whose rows have no "name", by the last part of their route.
var searchedFields = map[string]string{
	"users": "username", "admins": "username", "me": "username", "role_user_access": "username",
	"authenticator_users": "user__username", "user_assignments": "user__username", "team_assignments": "team__name",
	"role_user_assignments": "user__username", "role_team_assignments": "team__name",
	"tokens": "description", "personal_tokens": "description", "authorized_tokens": "description",
	"events": "source_name",
}

// ignoresSearch reports a list that takes the parameter, and answers as if every row matched.
func (c *builder) ignoresSearch() bool {
	return c.service == "gateway" || c.service == "eda" && !eda.IsLog(c.op.Route)
}

// addSearch sends a search as a name filter.
func (c *builder) addSearch(text string) error {
	route, _, _ := strings.Cut(c.op.Route, "/{model_name}")
	list := strings.ReplaceAll(path.Base(route), "-", "_")
	if list == "activitystream" {
		return errors.New("the gateway's activity stream has no search. " +
			"Filter it by created_by (a user's name), operation, content_type__model or created__gte")
	}
	c.query.Add(cmp.Or(searchedFields[list], "name")+"__icontains", text)
	return nil
}
