package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"regexp"
)

// remove deletes all that has the world's prefix, and its runs. It goes on after a failure.
func (w *world) remove(ctx context.Context) (err error) {
	ours := "name__startswith=" + w.prefix
	for _, kind := range []string{
		schedules, "workflow_jobs", "workflow_approvals", "jobs", "ad_hoc_commands", "inventory_updates",
		"project_updates", workflows, templates, sources, projects, inventories, credentials, teams, organizations,
	} {
		query := ours
		if kind == "ad_hoc_commands" { // which are named after their module
			query = "module_args__contains=" + w.prefix
		}
		rows, listErr := list[record](ctx, w.awx, kind, query)
		err = errors.Join(err, listErr)
		for _, row := range rows {
			err = errors.Join(err, w.removeOne(ctx, key{kind, row.ID}.path(), row))
		}
	}
	return err
}

// removeOne cancels a run first, and waits while AWX says that the object is busy.
func (w *world) removeOne(ctx context.Context, path string, row record) error {
	if row.Started != "" && row.active() || row.Status == "pending" || row.Status == "waiting" {
		_ = w.awx.do(ctx, http.MethodPost, path+"cancel/", fields{}, nil) // it may have ended meanwhile
	}
	return until(ctx, w.poll, "the deletion of "+path, func() (bool, error) {
		err := w.awx.do(ctx, http.MethodDelete, path, nil, nil)
		refusal, refused := errors.AsType[*statusError](err)
		switch {
		case !refused:
			return true, err
		case refusal.status == http.StatusNotFound, bytes.Contains(refusal.body, []byte("already being deleted")):
			return true, nil
		case refusal.status == http.StatusConflict, row.Status != "" && busy.Match(refusal.body):
			return false, nil
		}
		return false, err
	})
}

var busy = regexp.MustCompile(`(?i)running|processing|active`)
