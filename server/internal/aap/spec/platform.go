package spec

import (
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/tool"
)

// mendPlatform gives the gateway's and EDA's lists the arguments that are worked out here, and not by them.
func (d *draft) mendPlatform() {
	if d.method != http.MethodGet {
		return
	}
	if d.service == "eda" && strings.HasSuffix(d.route, "/logs/") {
		d.mendLog()
	}
	if d.service == "gateway" && strings.HasSuffix(d.route, "/activitystream/") {
		d.params = slices.DeleteFunc(d.params, func(p *param) bool { return p.Name == "search" })
		d.query("created_by", tool.ID, "Who acted: a user's name or id.").featured = true
	}
	if search := d.param("search"); search != nil && d.service == "gateway" {
		search.schema.Description = "A part of the name, in any case."
	}
}

func (d *draft) mendLog() {
	declare := func(name string, schema tool.Schema) {
		p := d.query(name, schema.Type, "")
		p.schema, p.featured = &schema, name != "log"
	}
	number := func(description string, least, most int64) tool.Schema {
		return tool.Schema{Type: "integer", Description: description, Minimum: &least, Maximum: &most}
	}
	d.description = "Read the log of one start of a rulebook activation: its tail (the default), a range of lines, " +
		"or the lines that match a search. The id is an instance's, from activations_instances_list."
	declare("tail", number("Lines from the end; default 200.", 1, 5000))
	declare("start_line", number("Counts from 0.", 0, math.MaxInt32))
	declare("end_line", number("The first line to leave out.", 1, math.MaxInt32))
	declare("search", tool.Schema{Type: "string", Description: "Plain text, any case.", MaxLength: 200})
	declare("log", tool.Schema{Type: "string", Description: "The same as search.", MaxLength: 200})
	declare("context", number("Lines around a match; default 2.", 0, 20))
	declare("page", tool.Schema{Type: tool.ID, Description: `A number gives EDA's own rows, and "last" the tail.`})
}
