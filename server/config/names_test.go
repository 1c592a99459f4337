package config

import (
	"strings"
	"testing"
)

func TestListsOfVariableNames(t *testing.T) {
	got := mustLoad(t, write(t, "Mask-Names:\r\n  - db_pin\r\n  - '*_seed'\r\nshow_names: public_*\r\n"), nil)
	same(t, []string{"db_pin", "*_seed"}, got.MaskNames)
	same(t, []string{"public_*"}, got.ShowNames)

	for text, want := range map[string]string{
		"mask_names: [*_seed]":       "in quotes",
		"mask_names:\n  - *":         "in quotes",
		"mask_names: db_pin, seed":   "must be a list of names",
		"mask_names:\n  pin\n  seed": "must be a list of names",
		"mask_names: ['^db_(a|b)$']": "only * is special",
		"show_names: {public: true}": "must be a list",
	} {
		if _, err := Load(write(t, text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
