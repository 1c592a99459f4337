package config

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/kind"
)

// DefaultInstance is the ID of the AAP instance that the top-level keys describe.
const DefaultInstance = "default"

// Kind is a service, such as AAP.
type Kind struct {
	Name    string // in lower case; unless Several, also its section in the settings and its instance's ID
	Title   string // as a person reads it
	Summary string // one sentence on what clients can do with it
	Local   bool   // it runs on this computer: it has no address or token, and may write whenever it is on
	Several bool   // it has no switch, and further instances can be added
}

// InstanceSettings say how one instance is reached and guarded.
type InstanceSettings struct {
	Name                    string // what people and clients call it
	URL                     string // with no final slash; empty when it is not set up
	AllowWrites             bool
	Confirm                 Confirm
	Production              bool
	CAFile                  string
	IgnoreCertificateErrors bool
	Proxy                   string // it may hold a password, so it is never shown whole
}

// Instance is one instance of any service, wherever the settings keep it.
type Instance struct {
	InstanceSettings
	ID       string // DefaultInstance, a name under "instances", or the name of its Kind
	Label    string // Name, or the service's title for an instance that needs no name
	Kind     Kind
	Enabled  bool
	MarkedBy string // the ID of another instance at this address, if Production comes from that one alone
}

// InUse reports whether the instance is switched on and has what it needs to be reached.
func (i Instance) InUse() bool { return i.Enabled && (i.Kind.Local || i.URL != "") }

// Added reports whether the instance stands under "instances".
func (i Instance) Added() bool { return i.Kind.Several && i.ID != DefaultInstance }

// Field is one setting that instances have.
type Field string

// The values of Field.
const (
	FieldEnabled            Field = "enabled"
	FieldURL                Field = "url"
	FieldWrites             Field = "allow_write_operations"
	FieldConfirm            Field = "confirm"
	FieldProduction         Field = "production"
	FieldCAFile             Field = "ca_file"
	FieldIgnoreCertificates Field = "ignore-certificate-errors"
	FieldProxy              Field = "proxy"
)

// Key returns the config key that sets a field of this instance, with a dot for
// each section on the way. It is empty if the instance has no such setting.
// An instance that shares a setting with the default one has that one's key.
func (i Instance) Key(field Field) string {
	switch {
	case i.Kind.Several && field == FieldEnabled:
		return ""
	case i.Added():
		return "instances." + i.ID + "." + string(field)
	case i.Kind.Several && field == FieldURL:
		return "base_url"
	case i.Kind.Several, field == FieldConfirm:
		return string(field)
	case field == FieldEnabled:
		return i.ID + "." + string(field)
	case i.Kind.Local, field == FieldProduction:
		return ""
	case field == FieldURL, field == FieldWrites:
		return i.ID + "." + string(field)
	}
	return string(field)
}

// AllInstances lists the instances of every service, those that are off or not
// set up too. The default one is first.
func (s Settings) AllInstances() []Instance {
	var all []Instance
	for _, k := range kind.All() {
		if k.Several {
			all = append(all, s.namedInstances(Kind(k))...)
		} else {
			all = append(all, s.onlyInstance(Kind(k)))
		}
	}
	return all
}

// FindInstance looks an instance up by its ID or its name, in any letter case.
func (s Settings) FindInstance(name string) (Instance, bool) {
	for _, instance := range s.AllInstances() {
		if instance.Answers(name) {
			return instance, true
		}
	}
	return Instance{}, false
}

// instanceWithID passes over names, which can go from one instance to another.
func (s Settings) instanceWithID(id string) (Instance, bool) {
	for _, instance := range s.AllInstances() {
		if fold(instance.ID) == fold(id) {
			return instance, true
		}
	}
	return Instance{}, false
}

// Answers reports whether name is this instance's ID or name, in any letter case.
func (i Instance) Answers(name string) bool {
	return fold(name) == fold(i.ID) || fold(name) == fold(i.Name)
}

// WithWrites returns the settings with one instance's write switch on or off.
func (s Settings) WithWrites(id string, on bool) Settings {
	s = s.clone()
	if id == DefaultInstance {
		s.AllowWrites = on
	}
	for i := range s.Instances {
		if s.Instances[i].Name == id {
			s.Instances[i].AllowWrites = on
		}
	}
	if own := s.sectionOf(id); own != nil {
		own.AllowWrites = on
	}
	return s
}

func (s Settings) namedInstances(k Kind) []Instance {
	first := Instance{ID: DefaultInstance, Label: s.InstanceName, Kind: k, Enabled: true, InstanceSettings: InstanceSettings{
		Name: cmp.Or(s.InstanceName, DefaultInstance), URL: s.BaseURL,
		AllowWrites: s.AllowWrites, Confirm: s.Confirm, Production: s.Production,
		CAFile: s.CAFile, IgnoreCertificateErrors: s.IgnoreCertificateErrors, Proxy: s.Proxy,
	}}
	if len(s.Instances) > 0 {
		first.Label = first.Name
	} else if first.Label == "" {
		first.Label = k.Title
	}
	all := []Instance{first}
	for _, added := range s.Instances {
		all = append(all, Instance{InstanceSettings: added, ID: added.Name, Label: added.Name, Kind: k, Enabled: true})
	}
	shareProductionMarks(all)
	return all
}

// shareProductionMarks keeps a second name for a production server from getting round its mark.
func shareProductionMarks(all []Instance) {
	marked := map[string]string{}
	for _, instance := range slices.Backward(all) {
		if instance.Production && instance.URL != "" {
			marked[serverOf(instance.URL)] = instance.ID
		}
	}
	for i := range all {
		if by := marked[serverOf(all[i].URL)]; by != "" && !all[i].Production {
			all[i].Production = true
			all[i].MarkedBy = by
		}
	}
}

// serverOf is the same for the spellings of one server's address. The scheme is
// left out, since one server often answers to both.
func serverOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	port := strings.TrimLeft(u.Port(), "0")
	if port == "80" || port == "443" {
		port = ""
	}
	return host + " " + port + " " + strings.ToLower(strings.Trim(u.Path, "/"))
}

// onlyInstance is the instance of a service that has just one. It shares the
// default instance's confirm, and on the network its TLS settings and proxy.
func (s Settings) onlyInstance(k Kind) Instance {
	instance := Instance{ID: k.Name, Label: k.Title, Kind: k}
	instance.Name = k.Name
	instance.Confirm = s.Confirm
	if k.Name == kind.Shell.Name {
		instance.Enabled = s.Shell.Enabled
	} else if own := s.sectionOf(k.Name); own != nil {
		instance.Enabled = own.Enabled
		instance.URL = own.URL
		instance.AllowWrites = own.AllowWrites
	}
	if k.Local {
		instance.AllowWrites = instance.Enabled
		return instance
	}
	instance.CAFile = s.CAFile
	instance.IgnoreCertificateErrors = s.IgnoreCertificateErrors
	instance.Proxy = s.Proxy
	return instance
}

// emptySections is nil unless a service has no field of its own in Settings.
func emptySections() map[string]*Section {
	var sections map[string]*Section
	for _, name := range sectionNames() {
		if name == kind.Woodpecker.Name || name == kind.Shell.Name {
			continue
		}
		if sections == nil {
			sections = map[string]*Section{}
		}
		sections[name] = new(Section)
	}
	return sections
}

// sectionOf returns nil for a name that has no section.
func (s *Settings) sectionOf(name string) *Section {
	if name == kind.Woodpecker.Name {
		return (*Section)(&s.Woodpecker)
	}
	return s.Sections[name]
}

// clone returns settings whose instances and sections can be changed without changing s.
func (s Settings) clone() Settings {
	s.Instances = slices.Clone(s.Instances)
	s.Sections = maps.Clone(s.Sections)
	for name, own := range s.Sections {
		s.Sections[name] = new(*own)
	}
	return s
}
