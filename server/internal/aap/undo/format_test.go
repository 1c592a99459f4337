package undo_test

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/demo"
	"github.com/aap-mcp/aap-mcp/server/internal/journal"
	"github.com/aap-mcp/aap-mcp/server/internal/servertest"
)

// testdata/format-1 is the journal that storedSteps left, on a demo after storedSetup.
var (
	storedSetup = []string{
		`PATCH hosts/1/ {"description":"before","enabled":true}`,
		`PATCH hosts/2/ {"name":"undo-stored","variables":` + quote(hostVariables) + `}`,
		`POST groups/1/hosts/ {"id":2}`,
	}
	storedSteps = []string{
		`hosts_partial_update {"id":1,"description":"after","enabled":false}`,
		`hosts_destroy {"id":2}`,
	}
)

func TestAStoredJournalStillOpensAndIsUndone(t *testing.T) {
	w := start(t, &servertest.Window{})
	for _, line := range storedSetup {
		w.direct(line)
	}
	w.change(planOf(storedSteps...))

	change := openStored(t, "testdata/format-1")
	if change.Owner != "test" || change.User != demo.User || change.Instance != "default" || len(change.Needs) == 0 {
		t.Errorf("the change is %+v", change)
	}
	change.Time = time.Now()
	change.Address = w.front.URL
	w.restartOn(store(t, change))

	listed := gjson.Get(w.client.OK("list_changes", `{"id":"`+change.ID+`"}`), "results.0")
	const want = `["done","partly",2,2,["done","done"],["undo-stored"]]`
	if listed.Get("[state,undo,writes_sent,writes_planned,steps.#.status,steps.1.targets]").Raw != want {
		t.Errorf("it is listed as %s", listed)
	}
	w.undo(change.ID)
	edited := w.direct("GET hosts/1/")
	deleted := w.direct("GET groups/1/hosts/?name=undo-stored").Get("results.0")
	if edited.Get("[description,enabled]").Raw != `["before",true]` || deleted.Get("variables").Str != hostVariables {
		t.Errorf("the hosts are %s and %s", edited, deleted)
	}
}

// openStored reads the one change of a journal, under a clock by which it has not expired.
func openStored(t *testing.T, fixture string) (change journal.Change) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		stored := journal.Open(dir, journalKey)
		stored.Load()
		listed := stored.Recent(9, nil)
		if len(listed) != 1 || listed[0].Damaged {
			t.Fatalf("the journal has %+v", listed)
		}
		change, _ = stored.Find(listed[0].ID)
	})
	return change
}

// store makes a journal that has only this change.
func store(t *testing.T, change journal.Change) (dir string) {
	dir = t.TempDir()
	j := journal.Open(dir, journalKey)
	errs := []error{j.Begin(change)}
	for index, step := range change.Steps {
		errs = append(errs, j.SetStep(change.ID, index, step))
	}
	if err := errors.Join(append(errs, j.End(change.ID, change.State))...); err != nil {
		t.Fatal(err)
	}
	return dir
}
