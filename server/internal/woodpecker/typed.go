package woodpecker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/aap-mcp/aap-mcp/server/internal/rest"
)

// read gets one object for a check or a preview.
func read[T any](ctx context.Context, c *call, route string) (T, error) {
	return decode[T](c.get(ctx, route))
}

// readAll gets every page of a list. With an error it gives what it has read so far.
func readAll[T any](ctx context.Context, c *call, route string) ([]T, error) {
	entries, listErr := c.all(ctx, route)
	var all []T
	for _, entry := range entries {
		value, err := decode[T](entry, nil)
		if err != nil {
			return all, err
		}
		all = append(all, value)
	}
	return all, listErr
}

// decode fails on a field of another type, which would otherwise read as false or empty.
func decode[T any](body gjson.Result, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	err = json.Unmarshal([]byte(body.Raw), &value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(mismatch.Field, "an entry")
		return value, &rest.Error{Message: "Woodpecker's reply has an unexpected type for " + field + ": " + checkAddress}
	}
	return value, err
}

// loosely leaves a field of another type empty. It is for wording a result, never for a check.
func loosely[T any](body gjson.Result) T {
	value, _ := decode[T](body, nil)
	return value
}

// find returns the first entry that matches.
func find[T any](entries []T, matches func(T) bool) (entry T, found bool) {
	i := slices.IndexFunc(entries, matches)
	if i < 0 {
		return entry, false
	}
	return entries[i], true
}
