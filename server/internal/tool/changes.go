package tool

import (
	"context"
	"time"
)

// Change is one or more writes under one approval, for as long as the guard holds it. Its texts are masked.
type Change struct {
	ID               string
	ClientID, Client string
	Tool             string
	Instance         string // its name
	Title, Target    string // empty until it is planned
	Started          time.Time

	State       ChangeState
	Done, Total int    // writes; Total is 0 until it runs
	Progress    string // what it is doing, if that is more than sending
	Error       string // why one that was allowed has sent nothing
}

// ChangeState says what a Change is doing.
type ChangeState string

// The values of ChangeState.
const (
	Checking ChangeState = "checking" // it is being planned, and has sent nothing
	Waiting  ChangeState = "waiting"  // for the person's answer
	Running  ChangeState = "running"
	Ended    ChangeState = "ended" // and its result has not been collected
)

// Changes are those of one caller and key that have not been collected.
type Changes interface {
	// Open lists them, oldest first.
	Open() []Change
	// Collect waits for one as long as the call may. It gives the change's own reply, once,
	// or one that says that it still waits or runs. The Result is to be returned as it is.
	Collect(ctx context.Context, id string) (result Result, found bool)
}
