package spec

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	notInName  = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	galaxyName = regexp.MustCompile(`^(?:api_galaxy_)?v3_(.+)`)
	pathWords  = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// nameOf gives an operation the name that ansible/aap-mcp-server gives it, or
// "" when that server leaves it out.
func nameOf(service, id, method, path string) string {
	if id == "" {
		id = strings.ToLower(method) + "_" + strings.Join(pathWords.FindAllString(path, -1), "_")
	}
	name := notInName.ReplaceAllString(id, "_")
	switch service {
	case "controller":
		return strings.TrimPrefix(name, "api_")
	case "galaxy":
		if match := galaxyName.FindStringSubmatch(name); match != nil && !strings.HasPrefix(path, "/api/galaxy/_ui") {
			return match[1]
		}
		return ""
	case "lightspeed":
		switch name {
		case "ai_chat_create":
			return "aap_rag_search"
		case "ai_streaming_chat_create":
			return ""
		}
	}
	return name
}

// unique numbers a repeated name. taken counts the uses of each.
func unique(name string, taken map[string]int) string {
	free := name
	for taken[free] > 0 {
		free = fmt.Sprintf("%s_%d", name, taken[name])
		taken[name]++
	}
	taken[free]++
	return free
}

// routeOf moves a document's path to where a gateway has it.
func routeOf(service, path string) string {
	switch service {
	case "controller":
		// An instance's own document may have its sub-path, which the base URL has too.
		for _, root := range []string{roots[service], "/api/v2/"} {
			if _, below, ok := strings.Cut(path, root); ok {
				return roots[service] + below
			}
		}
	case "eda", "lightspeed":
		root := "/api/" + service + "/v1"
		if _, below, ok := strings.Cut(path, root+"/"); ok {
			path = "/" + below
		}
		return root + path
	}
	return path
}

// below is a controller route without its root and final slash, with # for each
// path value: jobs/#/cancel.
func (d *draft) below() string {
	return placeholder.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(d.route, roots["controller"]), "/"), "#")
}

func (d *draft) key() string { return d.method + " " + d.below() }

// irregular holds the names, in both generations of the controller's document,
// that no rule gives.
var irregular = map[string][]string{
	"GET /api":                   {"retrieve", "list"},
	"GET ":                       {"root_retrieve", "read"},
	"GET organizations":          {"organizations_retrieve", "organizations_list"},
	"GET organizations/#":        {"organizations_retrieve_2", "organizations_read"},
	"GET role_team_access/#/#/#": {"role_team_access_list_2", "v2_role_team_access_list_1"},
	"GET role_user_access/#/#/#": {"role_user_access_list_2", "v2_role_user_access_list_1"},

	"GET service-index/resource-types/#/manifest":       {"service_index_resource_types_manifest_retrieve", "v2_service-index_resource-types_manifest"},
	"POST service-index/role-team-assignments/assign":   {"service_index_role_team_assignments_assign_create", "v2_service-index_role-team-assignments_assign"},
	"POST service-index/role-team-assignments/unassign": {"service_index_role_team_assignments_unassign_create", "v2_service-index_role-team-assignments_unassign"},
	"POST service-index/role-user-assignments/assign":   {"service_index_role_user_assignments_assign_create", "v2_service-index_role-user-assignments_assign"},
	"POST service-index/role-user-assignments/unassign": {"service_index_role_user_assignments_unassign_create", "v2_service-index_role-user-assignments_unassign"},
}

// versioned routes had "v2_" before their names in the older document.
var versioned = regexp.MustCompile(`^(role_|service-index|feature_flags)`)

// otherNames are what the operation is called in the controller's current
// document and in its older one. Both build a name from the route and the method.
func (d *draft) otherNames() []string {
	if names, ok := irregular[d.key()]; ok {
		return names
	}
	route := strings.TrimPrefix(d.below(), "/api/")
	stem := strings.ReplaceAll(strings.ReplaceAll(route, "/#", ""), "/", "_")
	current, older := strings.ReplaceAll(stem, "-", "_")+"_", stem+"_"
	if versioned.MatchString(route) {
		older = "v2_" + older
	}
	switch {
	case d.method == http.MethodDelete:
		return []string{current + "destroy", older + "delete"}
	case d.method != http.MethodGet:
		action := map[string]string{http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "partial_update"}[d.method]
		action = cmp.Or(action, strings.ToLower(d.method))
		return []string{current + action, older + action}
	case !strings.HasSuffix(d.name, "_list") && strings.HasSuffix(route, "#"):
		return []string{current + "retrieve", older + "read"}
	case !strings.HasSuffix(d.name, "_list"):
		return []string{current + "retrieve", older + "read", older + "list"}
	case strings.HasPrefix(d.id, "api_"): // the older document calls much a list that is none
		return []string{current + "list", current + "retrieve"}
	}
	return []string{current + "list", older + "list"}
}

// addAliases gives each operation its other names, where no other has them. An
// object's route goes before its list's, since both could be "jobs_retrieve".
func addAliases(drafts []*draft) {
	taken := map[string]bool{}
	for _, d := range drafts {
		taken[d.name] = true
	}
	for _, objects := range []bool{true, false} {
		for _, d := range drafts {
			if strings.HasSuffix(d.below(), "#") != objects {
				continue
			}
			wanted := slices.Concat(d.aliases, d.otherNames())
			d.aliases = nil
			for _, name := range wanted {
				if !taken[name] && !notInName.MatchString(name) {
					taken[name] = true
					d.aliases = append(d.aliases, name)
				}
			}
		}
	}
}
