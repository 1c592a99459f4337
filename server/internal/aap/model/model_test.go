package model_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/aap-mcp/aap-mcp/server/internal/aap/model"
)

func TestAReplyThatDoesNotFitGivesNothing(t *testing.T) {
	for reply, field := range map[string]string{
		`{"name":"a","ask_limit_on_launch":"yes"}`: "ask_limit_on_launch",
		`{"name":"a","limit":["web"]}`:             "limit",
		`{"name":"a","inventory":true}`:            "inventory",
		`{"name":"a","summary_fields":[]}`:         "summary_fields",
		`{"name":"a"`:                              "",
		`[{"name":"a"}]`:                           "",
		`null`:                                     "",
		``:                                         "",
	} {
		template, err := model.Decode[model.Template]([]byte(reply))
		if !errors.Is(err, model.ErrUnexpected) || !strings.Contains(err.Error(), field) {
			t.Errorf("%s gave the error %v", reply, err)
		}
		if !reflect.ValueOf(template).IsZero() {
			t.Errorf("%s gave %+v", reply, template)
		}
	}
}

func TestEmptyTextIsNotNull(t *testing.T) {
	stored := must(model.Decode[model.Options]([]byte(`{"inventory":{"id":4},"limit":"web","job_tags":"","skip_tags":null}`)))
	edited := model.ReadBody(map[string]any{"limit": nil, "scm_branch": ""}).Edit(stored)
	empty := model.Optional{Set: true}
	if want := (model.Options{Inventory: "4", JobTags: empty, Branch: empty}); edited != want {
		t.Errorf("got %+v, want %+v", edited, want)
	}
}

// AAP ignores a key in another case, and encoding/json would not.
func TestAKeyCountsOnlyAsItIsSpelt(t *testing.T) {
	if options := model.ReadBody(map[string]any{"Limit": "a", "ſkip_tags": "b"}).Options(); options != (model.Options{}) {
		t.Errorf("the body has %+v", options)
	}
	survey := must(model.Decode[model.Survey]([]byte(`{"spec":[{"variable":"a","type":"password","Type":"text"}]}`)))
	if !survey.Questions[0].IsPassword() {
		t.Errorf("the question is %+v", survey.Questions[0])
	}
}
