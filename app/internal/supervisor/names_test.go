package supervisor_test

import (
	"slices"
	"testing"

	"github.com/aap-mcp/aap-mcp/app/internal/supervisor/supervisortest"
)

func TestShowingMoreVariablesWaitsForAYes(t *testing.T) {
	const looser = "mask_names: [pin, added]\nshow_names: ['*_token']"
	r := supervisortest.New(t, "mask_names: [pin, '*_seed']")
	want := func(when string, masked, shown []string, waiting int) {
		t.Helper()
		s := r.Snapshot()
		if !slices.Equal(slices.Sorted(slices.Values(s.Settings.MaskNames)), masked) ||
			!slices.Equal(s.Settings.ShowNames, shown) || len(s.Held.Changes) != waiting {
			t.Fatalf("%s: masked %q, shown %q, held %q", when, s.Settings.MaskNames, s.Settings.ShowNames, s.Held.Changes)
		}
	}
	r.Start(nil)
	want("masks need no yes", []string{"*_seed", "pin"}, nil, 0)

	r.Write(looser)
	r.Wait(held)
	want("after the edit", []string{"*_seed", "added", "pin"}, nil, 2)
	r.Start(nil)
	want("after a restart", []string{"*_seed", "added", "pin"}, nil, 2)
	check(t, r.Answer(r.Snapshot().Held.ID, false))
	r.Start(nil)
	want("after it was undone", []string{"*_seed", "added", "pin"}, nil, 0)

	r.Close()
	r.Write(looser)
	r.Start(nil)
	want("after an edit while the app was off", []string{"*_seed", "added", "pin"}, nil, 2)
	check(t, r.Answer(r.Snapshot().Held.ID, true))
	r.Start(nil)
	want("after a yes", []string{"added", "pin"}, []string{"*_token"}, 0)
}
