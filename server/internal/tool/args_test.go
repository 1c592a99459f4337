package tool

import (
	"encoding/json"
	"strings"
	"testing"
)

var testSchema = Object(map[string]*Schema{
	"id":    {Type: "integer", Minimum: new(int64(1))},
	"name":  {Type: "string", MaxLength: 20},
	"kind":  {Type: "string", Enum: []string{"run", "check"}},
	"on":    {Type: "boolean"},
	"ids":   {Type: "array", Items: &Schema{Type: "integer"}, MaxItems: 2},
	"vars":  {Type: "object"},
	"inner": Object(map[string]*Schema{"n": {Type: "number"}}),
}, "id").JSON()

func check(raw string) (string, error) {
	args, err := ParseArgs([]byte(raw))
	if err == nil {
		args, err = CheckArgs(testSchema, args)
	}
	data, _ := json.Marshal(args)
	return string(data), err
}

func TestArgumentsGetTheirDeclaredTypes(t *testing.T) {
	for in, want := range map[string]string{
		`{"id":9007199254740993}`:                     `{"id":9007199254740993}`,
		`"{\"id\":7.0}"`:                              `{"id":7}`,
		`{"id":"7","on":"false","name":12}`:           `{"id":7,"name":"12","on":false}`,
		`{"id":1,"ids":"[1,\"2\"]","name":null}`:      `{"id":1,"ids":[1,2],"name":null}`,
		`{"id":1,"ids":3,"inner":"{\"n\":\"1.5\"}"}`:  `{"id":1,"ids":[3],"inner":{"n":1.5}}`,
		`{"id":1,"vars":"{\"a\":1}","name":{"a":1} }`: `{"id":1,"name":"{\"a\":1}","vars":{"a":1}}`,
		`{"id":1,"vars":"8080"}`:                      `{"id":1,"vars":"8080"}`,
		`{"id":1,"vars":"a: 1"}`:                      `{"id":1,"vars":"a: 1"}`,
	} {
		if got, err := check(in); got != want || err != nil {
			t.Errorf("%s gave %s, %v; want %s", in, got, err, want)
		}
	}
}

func TestBadArgumentsSayWhatIsAccepted(t *testing.T) {
	for in, want := range map[string]string{
		``:                         `missing argument "id". Accepted: id (required), ids,`,
		`{"id":null}`:              `missing argument "id"`,
		`{"id":1,"title":"x"}`:     `unknown argument "title". Accepted:`,
		`{"id":1,"inner":{"m":1}}`: `unknown argument "inner.m". Accepted: n.`,
		`{"id":0}`:                 "at least 1",
		`{"id":1.5}`:               "whole number",
		`{"id":"x"}`:               "must be a number",
		`{"id":1,"on":"yes"}`:      "true or false",
		`{"id":1,"kind":"dry"}`:    `one of ["run" "check"]`,
		`{"id":1,"ids":[1,2,3]}`:   "the limit is 2",
		`{"id":1,"name":["a"]}`:    "not a list",
		`{"vars":` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `}`:   "64 levels",
		`{"vars":"` + strings.Repeat("[", 70) + strings.Repeat("]", 70) + `"}`: "64 levels",
		`[1]`: "JSON object",
	} {
		if _, err := check(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", in, err, want)
		}
	}
}

// Checking what has been checked changes nothing.
func FuzzCheckArgs(f *testing.F) {
	f.Add(`{"id":"7","ids":"[1]","inner":{"n":1e3},"vars":"a: 1","name":1}`)
	f.Fuzz(func(t *testing.T, raw string) {
		once, err := check(raw)
		if err != nil {
			return
		}
		if twice, err := check(once); twice != once || err != nil {
			t.Errorf("%s gave %s, and then %s, %v", raw, once, twice, err)
		}
	})
}
