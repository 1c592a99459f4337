package questions_test

import (
	"fmt"
	"regexp"
	"testing"
)

func (m *mock) schedule(rule string, more fields) {
	row := fields{"id": len(m.lists["schedules/"]) + 1, "name": "A schedule", "enabled": true, "rrule": rule,
		"unified_job_template": 1}
	for name, value := range more {
		row[name] = value
	}
	m.add("schedules/", row)
}

func TestFirings(t *testing.T) {
	const (
		berlin  = "DTSTART;TZID=Europe/Berlin:20200101T090000 RRULE:FREQ=DAILY;INTERVAL=1"
		newYear = "DTSTART:20270101T120000Z RRULE:"
	)
	// From a Friday to a Monday. Berlin's clocks go forward on the Sunday.
	for rule, want := range map[string]string{
		berlin: `[["2027-03-27T08:00:00Z"],["2027-03-28T07:00:00Z"],["2027-03-29T07:00:00Z"]]`,
		berlin + " EXRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=SA,SU": `[["2027-03-29T07:00:00Z"]]`,
		newYear + "FREQ=WEEKLY;INTERVAL=1;BYDAY=FR,MO":        `[["2027-03-26T12:00:00Z"],["2027-03-29T12:00:00Z"]]`,
		newYear + "FREQ=DAILY;INTERVAL=1;COUNT=3":             `[]`,
		newYear + "FREQ=MINUTELY;INTERVAL=5":                  `[["2027-03-26T12:00:00Z",865,"2027-03-29T12:00:00Z"]]`,
		newYear + "FREQ=MINUTELY;INTERVAL=1":                  `[["2027-03-26T12:00:00Z",3000]]`,
		newYear + "FREQ=SECONDLY;INTERVAL=1":                  `[["2027-03-26T14:00:00Z"]]`,
		// AWX counts this from noon a week before each run, so it is not every 17 hours.
		newYear + "FREQ=HOURLY;INTERVAL=17": `[["2027-03-26T14:00:00Z"],["2027-03-27T07:00:00Z"],["2027-03-27T14:00:00Z"],` +
			`["2027-03-28T07:00:00Z"],["2027-03-28T14:00:00Z"],["2027-03-29T07:00:00Z"]]`,
	} {
		t.Run(rule, func(t *testing.T) {
			m := newMock()
			m.schedule(rule, fields{"next_run": "2027-03-26T14:00:00Z"})
			m.schedule(berlin, fields{"enabled": false})
			m.connect(t).ask("upcoming_runs", `{"from":"2027-03-26T12:00:00Z","until":"3d"}`).
				is("runs.#.[time,count,last]", want)
		})
	}
}

func TestAScheduleOverridesOnlyWhatItsTemplatePromptsFor(t *testing.T) {
	m := newMock()
	inventory := func(name string) fields { return fields{"inventory": fields{"name": name}} }
	for id, asks := range []bool{false, true} {
		m.add("unified_job_templates/", fields{"id": id + 1, "limit": "web", "job_type": "run",
			"summary_fields":      inventory("Production"),
			"ask_limit_on_launch": asks, "ask_inventory_on_launch": asks, "ask_job_type_on_launch": asks})
	}
	const daily = "DTSTART:20200101T120000Z RRULE:FREQ=DAILY;INTERVAL=1"
	m.schedule(daily, fields{"limit": "db", "inventory": 2, "job_type": "check", "summary_fields": inventory("Staging")})
	m.schedule(daily, fields{"limit": "db", "inventory": 2, "job_type": "check",
		"summary_fields": inventory("Staging"), "unified_job_template": 2})
	m.schedule(daily, fields{"unified_job_template": 2})
	m.connect(t).ask("upcoming_runs", `{}`).is("runs.#.[inventory,limit,dry_run]",
		`[["Production","web"],["Staging","db",true],["Production","web"]]`)
}

func TestALongAgendaGoesOnWhereItSays(t *testing.T) {
	m := newMock()
	for i := range 450 {
		m.schedule(fmt.Sprintf("DTSTART:20270101T%02d%02d00Z RRULE:FREQ=DAILY;INTERVAL=1", i%24, i%5+1), nil)
	}
	c := m.connect(t)
	advice := regexp.MustCompile(`from=(\S+) and until=(\S+Z)`)
	seen := map[int64]int{}
	for next := []string{"", "2027-02-01", "24h"}; next != nil; {
		got := c.ask("upcoming_runs", `{"from":%q,"until":%q}`, next[1], next[2])
		for _, id := range got.Get("runs.#.schedule").Array() {
			seen[id.Int()]++
		}
		next = advice.FindStringSubmatch(got.Get("notes").Raw)
	}
	for id := range int64(450) {
		if seen[id+1] != 1 {
			t.Fatalf("schedule %d was shown %d times", id+1, seen[id+1])
		}
	}
}
