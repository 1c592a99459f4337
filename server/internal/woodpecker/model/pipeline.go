package model

// Pipeline is one run of a repository's workflows.
type Pipeline struct {
	Number     int64       `json:"number"`
	Parent     int64       `json:"parent"` // the number of the one that it restarts
	Status     string      `json:"status"`
	Event      string      `json:"event"`
	Started    int64       `json:"started"`
	Finished   int64       `json:"finished"` // can stay 0 for one that failed
	ReviewedBy string      `json:"reviewed_by"`
	CancelInfo *CancelInfo `json:"cancel_info"` // nil unless it was canceled, which a timeout is not

	DeployTo   string            `json:"deploy_to"`
	DeployTask string            `json:"deploy_task"`
	Variables  map[string]string `json:"variables"`

	FromFork     bool     `json:"from_fork"`
	Refspec      string   `json:"refspec"` // source:target
	Branch       string   `json:"branch"`
	Commit       string   `json:"commit"`
	Author       string   `json:"author"`
	Message      string   `json:"message"`
	ForgeURL     string   `json:"forge_url"`
	ChangedFiles []string `json:"changed_files"`

	Workflows []Workflow `json:"workflows"`
}

// CancelInfo says what canceled a pipeline. One field is set.
type CancelInfo struct {
	User         string `json:"canceled_by_user"`
	Step         string `json:"canceled_by_step"`
	SupersededBy int64  `json:"superseded_by"` // a pipeline's number
}

// Active reports a pipeline that will go on by itself. A blocked one will not.
func (p Pipeline) Active() bool {
	return p.Status == "created" || p.Status == "pending" || p.Status == "running"
}

// Step returns the step with an id, or the zero Step.
func (p Pipeline) Step(id int64) Step {
	for _, workflow := range p.Workflows {
		for _, step := range workflow.Steps {
			if step.ID == id {
				return step
			}
		}
	}
	return Step{}
}

// Workflow is the part of a pipeline that one config file describes.
type Workflow struct {
	Name     string            `json:"name"`
	State    State             `json:"state"`
	Error    string            `json:"error"`
	Started  int64             `json:"started"`
	Finished int64             `json:"finished"`
	Environ  map[string]string `json:"environ"` // tells the legs of a matrix apart
	Steps    []Step            `json:"children"`
}

// Step is one step of a workflow.
type Step struct {
	ID       int64  `json:"id"`
	Name     string `json:"name"`
	State    State  `json:"state"`
	Error    string `json:"error"`
	ExitCode int64  `json:"exit_code"`
	Started  int64  `json:"started"`
	Finished int64  `json:"finished"`
	Type     string `json:"type"`
}

// CouldNotStart reports a step whose command never ran, as when its image is missing.
// Woodpecker gives it a start time all the same.
func (s Step) CouldNotStart() bool {
	const cannotExecute = 126
	return s.State.Failed() && s.Error != "" && (s.ExitCode == 0 || s.ExitCode == cannotExecute)
}

// Exited reports whether ExitCode means anything: it is also 0 for a step that never ended by itself.
func (s Step) Exited() bool { return s.State == "success" || s.ExitCode != 0 }

// State is where a workflow or a step stands.
type State string

// Failed reports a failure or an error, but not a cancel.
func (s State) Failed() bool { return s == "failure" || s == "error" }

// ConfigErrors are a pipeline's complaints about its config. They are apart from
// Pipeline because Woodpecker promises no type for Data, and no check may fail over that.
type ConfigErrors struct {
	Errors []struct {
		Message   string `json:"message"`
		IsWarning bool   `json:"is_warning"`
		Data      struct {
			File  string `json:"file"`
			Field string `json:"field"`
		} `json:"data"`
	} `json:"errors"`
}
