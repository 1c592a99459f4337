package config

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEverySettingDeclaresWhetherItLoosens(t *testing.T) {
	all := options(new(Settings), "")
	all = append(all, addedInstanceOptions(&InstanceSettings{Name: "NAME"}, "")...)
	all = append(all, serviceOptions(new(Service), "")...)
	for _, o := range all {
		if o.key != "" && o.loosens == nil {
			t.Errorf("%s does not say whether it loosens; give it a rule from rules.go, or never", o.key)
		}
	}
}

func TestLooseningWaitsAndTighteningDoesNot(t *testing.T) {
	accepted := parsed(t, `
instances:
  lab: {url: 'https://lab.example.com'}
  live: {url: 'https://live.example.com', production: true}
production: true
mask_names: [pin]
shell: {unasked_commands: [ls], banned_commands: [curl]}`)
	const proxy = "http://me:secret@proxy:3128"
	for want, loosen := range map[string]func(*Settings){
		`Write access to the instance "default"`:          func(s *Settings) { s.AllowWrites = true },
		"Write access to Woodpecker":                      func(s *Settings) { s.Woodpecker.AllowWrites = true },
		`taken off the instance "default"`:                func(s *Settings) { s.Production = false },
		"other writes run without":                        func(s *Settings) { s.Confirm = ConfirmDestructive },
		"no longer checked.":                              func(s *Settings) { s.IgnoreCertificateErrors = true },
		`"/ca.pem" are trusted.`:                          func(s *Settings) { s.CAFile = "/ca.pem" },
		`tokens go through the proxy "http://proxy:3128"`: func(s *Settings) { s.Proxy = proxy },
		"shell is turned on":                              func(s *Settings) { s.Shell.Enabled = true },
		`"make"`:                                          func(s *Settings) { s.Shell.UnaskedCommands = []string{"make", "ls"} },
		`"/src"`:                                          func(s *Settings) { s.Shell.UnaskedFolders = []string{"/src"} },
		"`curl`":                                          func(s *Settings) { s.Shell.BannedCommands = nil },
		`"pin" are no longer`:                             func(s *Settings) { s.MaskNames = nil },
		`"key" are shown`:                                 func(s *Settings) { s.ShowNames = []string{"key"} },

		`Write access to the instance "lab"`:   func(s *Settings) { s.Instances[0].AllowWrites = true },
		`writes for the instance "lab" run`:    func(s *Settings) { s.Instances[0].Confirm = ConfirmDestructive },
		`checked for the instance "lab"`:       func(s *Settings) { s.Instances[0].IgnoreCertificateErrors = true },
		`trusted for the instance "lab"`:       func(s *Settings) { s.Instances[0].CAFile = "/ca.pem" },
		`"lab" go through the proxy "http://p`: func(s *Settings) { s.Instances[0].Proxy = proxy },
		`taken off the instance "live"`:        func(s *Settings) { s.Instances[1].Production = false },
		`"new" is added at "https://new.example.com", not marked`: func(s *Settings) {
			s.Instances = append(s.Instances, InstanceSettings{Name: "new", URL: "https://new.example.com"})
		},
	} {
		t.Run(want, func(t *testing.T) {
			harmless := accepted.clone()
			harmless.Port = 1
			next := harmless.clone()
			loosen(&next)
			kept, changes := Restrain(accepted, next)
			if len(changes) != 1 || !strings.Contains(changes[0], want) || strings.Contains(changes[0], "me:") {
				t.Errorf("got %q", changes)
			}
			same(t, harmless, kept)

			kept, changes = Restrain(next, accepted)
			same(t, []string(nil), changes)
			same(t, accepted, kept)
		})
	}
}

func TestTheSampleLoosensNothing(t *testing.T) {
	sample := mustLoad(t, "../../docs/aap-mcp.sample.yaml", nil)
	_, changes := Restrain(Defaults(), sample.Settings)
	same(t, []string(nil), changes)
}

// randomSettings draws from few names and addresses, so that they often meet.
func randomSettings(r *rand.Rand) string {
	fields := func(indent, urlKey string) string {
		return fmt.Sprintf("%[1]s%[2]s: https://%[3]d.example.com\n%[1]sproduction: %[4]v\n%[1]sallow_write_operations: %[5]v\n",
			indent, urlKey, r.IntN(3), r.IntN(3) == 0, r.IntN(2) == 0)
	}
	names := []string{"a", "b", "c", "d"}
	r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	var text string
	if r.IntN(4) > 0 {
		text = fields("", "base_url") + "instance_name: " + names[0] + "\n"
	}
	text += "instances:\n"
	for _, name := range names[1 : 1+r.IntN(4)] {
		text += "  " + name + ":\n" + fields("    ", "url")
	}
	return text
}

func TestNoEditGetsRoundAQuestion(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		before := randomSettings(r)
		after := randomSettings(r)
		accepted := parsed(t, before)
		next := parsed(t, after)
		kept, changes := Restrain(accepted, next)
		fail := func(what string) { t.Fatalf("%s\nfrom\n%sto\n%sheld: %q", what, before, after, changes) }

		for _, now := range kept.AllInstances() {
			was, known := accepted.instanceWithID(now.ID)
			owner, named := accepted.FindInstance(now.Name)
			switch {
			case now.URL == "", accepted.BaseURL == "" && accepted.Instances == nil: // gone, or the first of all
			case !known, now.URL != was.URL, now.AllowWrites && !was.AllowWrites, was.Production && !now.Production:
				fail(now.ID + " allows more than was accepted")
			case now.Name != DefaultInstance && (!named || owner.ID != now.ID):
				fail(now.Name + " went to another instance")
			}
		}

		// The app records what is in force. The question must outlast that, and Undo must end it.
		record := write(t, before)
		file := write(t, after)
		for path, have := range map[string]Settings{record: accepted, file: next} {
			if err := SaveRestrained(path, have, kept, nil); err != nil {
				fail(err.Error())
			}
		}
		recorded := mustLoad(t, record, nil).Settings
		if _, still := Restrain(recorded, next); (len(still) == 0) != (len(changes) == 0) {
			fail(fmt.Sprintf("once recorded, the questions are %q", still))
		}
		if _, left := Restrain(recorded, mustLoad(t, file, nil).Settings); left != nil {
			fail(fmt.Sprintf("after undoing, %q still waits", left))
		}
	}
}
