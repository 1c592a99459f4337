package tool

import (
	"strings"
	"sync"
)

var (
	fillers = strings.Fields(`a about all an and any are as at be by can did do does for from has have how if in
		into is it its me my of on one or our please so that the their them there these this to us was we were what
		when where which with you`)
	// questions begin a request that only wants to know something.
	questions = strings.Fields("are did do does find get has how is list read see show view was what when where which who why")
	// commands begin one that wants something done.
	commands = strings.Fields(`add approve cancel change create delete deny disable edit enable kick launch make pause
		pull put refresh relaunch remove rename rerun restart retry run set start stop sync update`)
	// actions end generated names, and say nothing of a tool's subject.
	actions = words("list retrieve read get create partial update")
)

// thesaurus has what people say, and after the colon what tools are called.
const thesaurus = `
	show see view display look get fetch: list retrieve
	find search: list
	detail describe inspect: retrieve get
	add new make register define: create
	edit change modify rename set adjust alter: edit partial change
	disable enable pause turn switch: edit partial
	remove delete drop decommission: destroy delete remove
	start execute kick trigger run deploy: launch run
	restart rerun retry again redo repeat: relaunch restart
	stop abort kill halt terminate: cancel stop
	accept: approve
	reject refuse decline: deny
	sync refresh resync pull: sync update
	duplicate clone: copy
	attach assign put link give: attach add
	why cause wrong broke broken troubleshoot debug explain: diagnose why
	failure error crash: failed
	wait finish done complete: wait
	waiting awaiting: pending
	log logs console print printed tail: output stdout log
	server machine box vm: host
	node cluster: instance
	load busy: capacity
	repo repository git scm: project
	playbook: job template
	cron every night nightly daily weekly hourly tomorrow recurring timer: schedule
	question form prompt: survey
	var: variable
	password secret key vault: credential
	people person account who member: user
	permission allowed privilege: access role
	org tenant: organization
	audit history changed modified: activity change
	alert notify slack email webhook: notification
	healthy alive up reachable version: ping health
	os kernel memory hardware: facts
	ee image container: execution environment
	license licence subscription: config subscription
	adhoc oneoff shell module: hoc command
	doc docs documentation manual: documentation
	ldap saml sso login: authenticator
	build ci: pipeline`

var synonyms = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for line := range strings.Lines(thesaurus) {
		said, meant, _ := strings.Cut(line, ":")
		for _, word := range words(said) {
			table[word] = append(table[word], words(meant)...)
		}
	}
	return table
})
