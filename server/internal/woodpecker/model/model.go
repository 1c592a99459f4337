// Package model has the fields of Woodpecker's objects that a check, a preview
// or a diagnosis reads. A test holds each of them against a real server's replies.
package model

// Repository is a repository of the forge. One that was never activated has no ID.
type Repository struct {
	ID              int64  `json:"id"`
	FullName        string `json:"full_name"`
	OrgID           int64  `json:"org_id"`
	ForgeID         int64  `json:"forge_id"`
	ForgeRemoteID   string `json:"forge_remote_id"`
	Active          bool   `json:"active"`
	Visibility      string `json:"visibility"`
	RequireApproval string `json:"require_approval"`
	DefaultBranch   string `json:"default_branch"`
	Timeout         int64  `json:"timeout"` // of each workflow, in minutes
}

// Organization is an organization or a personal account.
type Organization struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// User is a user of Woodpecker.
type User struct {
	ID      int64  `json:"id"`
	Login   string `json:"login"`
	Email   string `json:"email"`
	Admin   bool   `json:"admin"`
	OrgID   int64  `json:"org_id"` // of the personal account
	ForgeID int64  `json:"forge_id"`
}

// Cron is a cron job.
type Cron struct {
	ID        int64             `json:"id"`
	Name      string            `json:"name"`
	Schedule  string            `json:"schedule"`
	Branch    string            `json:"branch"` // empty means the default branch
	Variables map[string]string `json:"variables"`
}

// Secret is a secret, without its value.
type Secret struct {
	ID     int64    `json:"id"`
	Name   string   `json:"name"`
	Events []string `json:"events"`
	Images []string `json:"images"` // empty means any step
}

// Registry is a container registry login, without its password.
type Registry struct {
	ID      int64  `json:"id"` // 0 where Woodpecker only echoes a request
	Address string `json:"address"`
}

// Agent is a build runner.
type Agent struct {
	ID           int64          `json:"id"`
	Name         string         `json:"name"`
	Token        string         `json:"token"`
	CustomLabels map[string]any `json:"custom_labels"`
	Platform     string         `json:"platform"`
	Backend      string         `json:"backend"`
	OrgID        int64          `json:"org_id"` // -1 if it serves all
	NoSchedule   bool           `json:"no_schedule"`
	LastContact  int64          `json:"last_contact"`
}

// Queue is the workflows that wait for an agent.
type Queue struct {
	Paused  bool   `json:"paused"`
	Pending []Task `json:"pending"`
}

// Task is a workflow in the queue.
type Task struct {
	Name     string            `json:"name"`
	RepoID   int64             `json:"repo_id"`
	Pipeline int64             `json:"pipeline_number"`
	Labels   map[string]string `json:"labels"`
}

// Forge is a connected GitHub, GitLab, Gitea or the like.
type Forge struct {
	ID  int64  `json:"id"`
	URL string `json:"url"`
}

// Version is what the server says of itself.
type Version struct {
	Version string `json:"version"`
}

// Named is an object that a person knows by a name.
type Named interface {
	Identity() (id int64, name string)
}

func (r Repository) Identity() (int64, string)   { return r.ID, r.FullName }
func (o Organization) Identity() (int64, string) { return o.ID, o.Name }
func (u User) Identity() (int64, string)         { return u.ID, u.Login }
func (c Cron) Identity() (int64, string)         { return c.ID, c.Name }
func (s Secret) Identity() (int64, string)       { return s.ID, s.Name }
func (r Registry) Identity() (int64, string)     { return r.ID, r.Address }
func (a Agent) Identity() (int64, string)        { return a.ID, a.Name }
func (f Forge) Identity() (int64, string)        { return f.ID, f.URL }
