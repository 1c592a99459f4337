package scrub

// zone is how the place of a value changes the rules for it.
type zone int

const (
	open       zone = iota
	closed          // an object whose values are masked, save those known to be harmless
	notifier        // a notification template's settings, whose URLs are secrets
	wording         // names inputs, and holds none
	changes         // the activity stream's changes
	keyring         // below a name such as team_keys, whose values may be names
	doubtful        // below a name such as password_store, whose values are mostly settings
	secretData      // the data of a Kubernetes Secret
	sealed          // below a name in mask_names, where every value is masked
)

// place is what the names above a value say about it.
type place struct {
	level secrecy // for the value, or for each item of a list
	zone  zone    // for the members of an object
	shown bool    // by show_names
}

// below is the place of what a name of this level holds.
func below(level secrecy) place {
	switch {
	case level == chosen:
		return place{level: level, zone: sealed}
	case level == someKey:
		return place{level: level, zone: keyring}
	case level == about:
		return place{level: level, zone: doubtful}
	case level > maybe:
		return place{level: level, zone: closed}
	}
	return place{level: level}
}

// closedNames hold objects that are places for secrets.
var closedNames = set(`inputs credential_inputs headers job_env ansible_env awx_task_env galaxy_task_env string_data`)

// member judges the value of a key in an object of zone z. The key is in snake
// case and has this level. list is true when the value is an array.
func (z zone) member(name string, level secrecy, list bool) place {
	switch {
	case z == wording:
		return place{}
	case closedNames[name]:
		return place{zone: closed}
	case name == "notification_configuration":
		return place{zone: notifier}
	case name == "test_headers": // an event stream's, as one text; any of them may be the one with its token
		return place{level: sure}
	case name == "changes":
		return place{zone: changes}
	case z == secretData, z == closed && level == secretKey:
		return below(sure)
	case z == closed && level > maybe && level < unlisted && level != plural:
		return place{level: unlisted, zone: closed}
	case level > maybe:
		return below(level)
	case z == keyring && !knownHarmless(name):
		return below(someKey)
	case z == doubtful && !knownHarmless(name):
		return below(about)
	case z == notifier && name == "url":
		return place{level: sure}
	case z == changes && name == "value": // a setting, which may be an environment
		return place{zone: closed}
	case z != closed:
		return below(level)
	case name == "dependencies":
		return place{zone: wording}
	case list && (name == "fields" || name == "metadata"), name == "properties":
		return place{} // these describe inputs, in a credential type or a schema
	case knownHarmless(name):
		return place{zone: closed}
	}
	return place{level: unlisted, zone: closed}
}
