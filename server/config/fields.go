package config

// This file declares the options that instances have in common. prefix is the
// section that holds one. subject names the instance in a sentence, and scope is
// " for " and the subject, or empty.

func addressOption(key string, into *string, subject string) option {
	return option{key: key, set: address(into), loosens: whenMoved{into, subject}}
}

func writesOption(prefix string, into *bool, subject string) option {
	return option{
		key: prefix + string(FieldWrites), set: boolean(into),
		loosens: whenOn{into, "Write access to " + subject + " is turned on."},
	}
}

func productionOption(prefix string, into *bool) option {
	return option{key: prefix + string(FieldProduction), set: boolean(into), loosens: whenUnmarked{into}}
}

func confirmOption(prefix string, into *Confirm, scope string) option {
	sentence := "Launches, edits and other writes" + scope + " run without a question; only destructive ones ask."
	return option{
		key: prefix + string(FieldConfirm), set: choice(into, ConfirmWrites, ConfirmDestructive),
		loosens: whenAskingLess{into, sentence},
	}
}

func certificatesOption(prefix string, into *bool, scope string) option {
	return option{
		key: prefix + string(FieldIgnoreCertificates), set: boolean(into),
		loosens: whenOn{into, "TLS certificates are no longer checked" + scope + "."},
	}
}

func caFileOption(prefix string, into *string, scope, dir string) option {
	return option{
		key: prefix + string(FieldCAFile), set: path(into, dir),
		loosens: whenAnother{into, "The certificate authorities in %q are trusted" + scope + ".", *into},
	}
}

// Unlike the first address, the first proxy waits too: the tokens are there already.
func proxyOption(prefix string, into *string, scope string) option {
	return option{
		key: prefix + string(FieldProxy), set: proxyAddress(into),
		loosens: whenAnother{into, "Requests and their tokens" + scope + " go through the proxy %q.", withoutUser(*into)},
	}
}

func (o option) orVariable(name string) option {
	o.variable = name
	return o
}

func (o option) orUpstreamVariable(name string) option {
	o.upstream = true
	return o.orVariable(name)
}
