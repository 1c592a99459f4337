package undo

import (
	"maps"
	"slices"
)

// settle judges by what AAP has now how a write went whose reply never came.
func (s source) settle(meant *record, user string) (*record, error) {
	if meant.Sought != nil {
		return s.settleCreation(meant, user)
	}
	present, err := s.linked(meant.Links)
	if err != nil {
		return nil, err
	}
	for _, l := range meant.Links {
		l.After = present[l.linkKey] != nil
	}
	for _, o := range meant.Objects {
		if o.Indirect {
			continue
		}
		row, err := s.row(o.Ref)
		switch {
		case err != nil:
			return nil, err
		case o.deleted() && row != nil:
			return &record{}, nil
		case o.deleted() || row == nil:
			return meant, nil
		case holds(o.Before, unrevealed) && text(row["modified"]) == o.Modified:
			return &record{}, nil
		}
		have, err := s.present(o.Ref, row, o.After)
		if err != nil {
			return nil, err
		}
		o.Modified = text(row["modified"])
		for field, sent := range o.After {
			if resembles(field, sent, have[field]) || same(field, o.Before[field], have[field]) {
				o.After[field] = have[field]
			}
		}
	}
	return meant, nil
}

// settleCreation looks for objects that are newer than the write, have its names, and are that user's.
func (s source) settleCreation(meant *record, user string) (*record, error) {
	find := meant.Sought
	if find.Highest == "" {
		meant.lose("What one step may have made, since it cannot be told from what was there.")
		return &record{Lost: meant.Lost}, nil
	}
	rows, err := s.rows(find.Path, "id__gt", find.Highest)
	if err != nil && !notFound(err) {
		return nil, err
	}
	var found, sent []fields
	for _, body := range find.Sent {
		at := slices.IndexFunc(rows, func(row fields) bool { return mayBeMadeFrom(find.Kind, row, body, user) })
		if at >= 0 {
			found = append(found, rows[at])
			sent = append(sent, body)
		}
	}
	left := meant.with(found)
	for i, o := range left.Objects {
		// Whatever differs from the request counts as a later change.
		body := fields{"description": "", "variables": "", "extra_vars": ""}
		maps.Copy(body, sent[i])
		for field, value := range pick(body, sortedKeys(o.After)...) {
			if !resembles(field, value, o.After[field]) {
				o.After[field] = value
			}
		}
	}
	return left, nil
}

func mayBeMadeFrom(kind string, row, body fields, user string) bool {
	if maker := text(summary(row, "created_by")["username"]); maker != "" && user != "" && maker != user {
		return false
	}
	if name := nameField(kind); body[name] != nil {
		return resembles(name, body[name], row[name])
	}
	return resembles("", pick(body, sortedKeys(row)...), row)
}
