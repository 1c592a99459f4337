package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const twoInstances = `base_url: https://aap.example.com
instance_name: Live
production: true
allow_write_operations: true
confirm: destructive
ignore-certificate-errors: true
ca_file: company.pem
proxy: proxy.example.com:3128
instances:
  # Where changes are tried first.
  staging:
    url: https://AWX.example.com/ # the lab
`

func parsed(t *testing.T, text string) Settings {
	t.Helper()
	return mustLoad(t, write(t, text), nil).Settings
}

func TestAnAddedInstanceInheritsNothing(t *testing.T) {
	env := Env{"ALLOW_WRITE_OPERATIONS": "true", "CONFIRM": "destructive", "NODE_EXTRA_CA_CERTS": "/node.pem"}
	staging, _ := mustLoad(t, write(t, twoInstances), env).FindInstance("STAGING")
	same(t, InstanceSettings{Name: "staging", URL: "https://awx.example.com"}, staging.InstanceSettings)
}

func TestEveryKeyOfAnInstanceIsReadInAnySpelling(t *testing.T) {
	file := write(t, "\ufeffInstances:\r\n  lab-2:\r\n    URL: 'https://a.example.com'\r\n"+
		"    Allow-Write-Operations: \"yes\"\r\n    confirm: Destructive\r\n    Production: on\r\n"+
		"    ca_file: ca.pem\r\n    ignore_certificate_errors: 1\r\n    proxy: p.example.com:3128\r\n")
	loaded := mustLoad(t, file, nil)
	same(t, []string(nil), loaded.Warnings)
	same(t, []InstanceSettings{{
		Name: "lab-2", URL: "https://a.example.com", AllowWrites: true, Confirm: ConfirmDestructive, Production: true,
		CAFile: filepath.Join(filepath.Dir(file), "ca.pem"), IgnoreCertificateErrors: true, Proxy: "http://p.example.com:3128",
	}}, loaded.Instances)
}

func TestTheDefaultInstanceAnswersToBothItsNames(t *testing.T) {
	settings := parsed(t, twoInstances)
	for _, name := range []string{"default", "live", "LIVE"} {
		instance, _ := settings.FindInstance(name)
		same(t, DefaultInstance, instance.ID)
	}
}

func TestTheProductionMarkHoldsForEverySpellingOfTheAddress(t *testing.T) {
	for address, marked := range map[string]bool{
		"https://aap.example.com/":       true,
		"https://AAP.example.com:443":    true,
		"http://aap.example.com.":        true,
		"https://aap.example.com:8443":   false,
		"https://aap.example.com/second": false,
		"https://awx.example.com":        false,
	} {
		settings := parsed(t, "base_url: "+address+"\ninstances: {admin: {url: 'https://aap.example.com', production: true}}")
		if instance, _ := settings.FindInstance(DefaultInstance); instance.Production != marked {
			t.Errorf("at %s, production is %v", address, instance.Production)
		}
	}
}

func TestBadInstancesNameTheCause(t *testing.T) {
	const at = "{url: 'https://a.example.com'}"
	var many strings.Builder
	for i := range maxAddedInstances + 1 {
		fmt.Fprintf(&many, "  n%d: %s\n", i, at)
	}
	for text, want := range map[string]string{
		"instances: [staging]":                                        "instances must hold lines",
		"instances: {staging: 'https://a.example.com'}":               "instances.staging must hold lines",
		"instances: {staging: {base_url: 'https://a.example.com'}}":   "instances.staging has no address",
		"instances: {staging: }":                                      "instances.staging has no address",
		"instances: {staging: {url: a.example.com}}":                  "instances.staging.url must be an address",
		"instances: {Default: " + at + "}":                            "stands for the first instance",
		"instances: {live: " + at + "}\ninstance_name: LIVE":          "stands for the first instance",
		"instances: {woodpecker: " + at + "}":                         "taken by Woodpecker",
		"instances: {a.b: " + at + "}":                                "one word",
		"instances: {a-b: " + at + ", A_b: " + at + "}":               "keep one of the two",
		"instance_name: my server":                                    "one word",
		"instance_name: " + strings.Repeat("ü", 41):                   "up to 40",
		"instance_name: Shell":                                        "another service",
		"instances: {a: {url: 'https://a.example.com', enabled: no}}": "has no switch",
		"instances: {a: {url: 'https://a.example.com', prod: yes}}":   `write it as "production"`,
		"prodution: true":                                             `write it as "production"`,
		"instances.a.production: true":                                `write it as "production"`,
		"instances:\n" + many.String():                                "at most 50",
	} {
		_, err := Load(write(t, text), nil)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), " line ") {
			t.Errorf("%.80s\n gave %v, want a line and %q", text, err, want)
		}
	}
}

func TestRenamingAndRemovingKeepTheRestOfTheFile(t *testing.T) {
	file := write(t, twoInstances+"port: 3001 # mine\n")
	if err := RenameInstance(file, "staging", "live"); err == nil {
		t.Error("an instance took the default one's name")
	}
	if err := RenameInstance(file, "Staging", "lab"); err != nil {
		t.Fatal(err)
	}
	same(t, strings.Replace(twoInstances, "staging:", "lab:", 1)+"port: 3001 # mine\n", read(t, file))

	for range 2 {
		if err := Unset(file, "instances", "lab"); err != nil {
			t.Fatal(err)
		}
		before, _, _ := strings.Cut(twoInstances, "instances:")
		same(t, before+"# Where changes are tried first.\nport: 3001 # mine\n", read(t, file))
	}
}

func TestRemovingAnInstanceKeepsOneThatIsSetAside(t *testing.T) {
	const aside = "  # old:\n  #   url: https://old.example.com\n"
	const lab = "  lab:\n    url: https://lab.example.com\n"
	const live = "  live:\n    url: https://live.example.com\n"
	for _, instances := range []string{aside + lab, aside + lab + live, lab + aside + live, live + aside + lab} {
		file := write(t, "instances:\n"+instances)
		if err := Unset(file, "instances", "lab"); err != nil {
			t.Fatal(err)
		}
		if left := read(t, file); strings.Contains(left, "lab") || !strings.Contains(left, "#   url: https://old") {
			t.Errorf("of\n%sthis is left:\n%s", instances, left)
		}
	}
}

func TestAnInstanceThatIsMergedInCannotBeRenamed(t *testing.T) {
	file := write(t, "instances: {<<: {lab: {url: 'https://lab.example.com'}}}")
	if err := RenameInstance(file, "lab", "test"); err == nil {
		t.Errorf("no error, and the file says %s", read(t, file))
	}
}
