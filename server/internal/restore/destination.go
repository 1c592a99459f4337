package restore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/scrub"
	"github.com/aap-mcp/aap-mcp/server/internal/vars"
)

var (
	// destinationWords end the name of a place that a secret can be sent to.
	destinationWords = strings.Fields(`addr address addresses domain dsn endpoint endpoints fqdn host hostname
		hosts ip proxy registry server servers uri url urls`)
	// fillerWords say nothing of the system that a secret or a destination belongs to.
	fillerWords = strings.Fields(`access admin api auth authorization base bearer client config configuration
		conn connection cred credential credentials creds default header headers inputs key keys login main master
		oauth pass passphrase passwd password passwords primary private pw pwd remote root secret secrets service
		social target token tokens upstream user vars variables`)
	// secretless systems take no password or token.
	secretless = strings.Fields(`chrony dns listen max min name no ntp num rsyslog search syslog time`)
	// synonyms are words for one system. The first stands for the rest.
	synonyms = [][]string{
		strings.Fields(`db database mariadb mongo mongodb mssql mysql oracle pg postgres postgresql rds sql`),
		strings.Fields(`ldap ad bind dc directory freeipa idm ipa kerberos krb`),
		strings.Fields(`mail email postfix relay smtp`),
		strings.Fields(`registry container docker harbor image podman pull quay`),
		strings.Fields(`git github gitlab repo scm`),
		strings.Fields(`aws minio s`), // s3, without its digit
		strings.Fields(`vmware esxi vcenter vsphere`),
		strings.Fields(`controller aap awx tower`),
		strings.Fields(`kube k8s kubernetes ocp openshift`),
		strings.Fields(`redhat analytics insights rhsm subscriptions`),
		strings.Fields(`amqp broker mq rabbit rabbitmq`),
	}
)

// isDestination reports whether a path names a host or an address, or one of several.
func isDestination(path vars.Path) bool {
	path = names(path)
	if len(path) == 0 {
		return false
	}
	last := words(path[len(path)-1])
	if len(last) > 1 && (last[len(last)-1] == "name" || last[len(last)-1] == "names") {
		last = last[:len(last)-1] // db_host_name
	}
	switch {
	case endsIn(last, "address") && endsIn(last[:len(last)-1], "email", "mail", "mac"):
		return false
	case endsIn(last, destinationWords...), isConnection(path):
		return true
	}
	return len(path) > 1 && endsIn(words(path[len(path)-2]), "hosts", "servers", "urls", "endpoints") &&
		endsIn(last, "primary", "secondary", "replica", "standby", "main", "master", "default", "read", "write")
}

// isAPI tells dns_api_url, which takes a token, from dns_server, which does not.
func isAPI(path vars.Path) bool {
	path = names(path)
	return endsIn(words(path[len(path)-1]), "url", "uri", "endpoint")
}

// isConnection reports the variables that decide which machine Ansible logs in
// to. Any secret of a host may be copied there.
func isConnection(path vars.Path) bool {
	path = names(path)
	name := strings.ToLower(path[len(path)-1])
	return strings.HasPrefix(name, "ansible_") && (strings.HasSuffix(name, "_host") || strings.HasSuffix(name, "_args"))
}

func endsIn(words []string, endings ...string) bool {
	return len(words) > 0 && slices.Contains(endings, words[len(words)-1])
}

// words splits a name, and reads ldap_server1 as ldap server, and pghost as pg host.
func words(name string) []string {
	var found []string
	for _, word := range scrub.Words(name) {
		word = strings.TrimRight(word, "0123456789")
		system, isHost := strings.CutSuffix(word, "host")
		if isHost && system != "" {
			found = append(found, system, "host")
		} else if word != "" {
			found = append(found, word)
		}
	}
	return found
}

func isIndex(name string) bool { return strings.Trim(name, "0123456789") == "" }

// names leaves out of a path the indexes of lists, and the keys that stand for tags such as !unsafe.
func names(path vars.Path) vars.Path {
	return slices.DeleteFunc(slices.Clone(path), func(name string) bool {
		return isIndex(name) || strings.HasPrefix(name, "__ansible_")
	})
}

// maxComparisons bounds the pairs of a kept secret and a changed destination.
const maxComparisons = 100_000

// checkDestinations refuses an edit that keeps a secret and changes where it goes.
// Whoever wrote the edit could otherwise collect a secret that they cannot read.
func (e *editor) checkDestinations() error {
	if len(e.kept)*len(e.destinations) > maxComparisons {
		return refusal(nil, "keeps many secrets and changes too many hosts and addresses to check; make it in smaller parts")
	}
	slices.SortFunc(e.destinations, slices.Compare)
	for _, destination := range e.destinations {
		for _, secret := range e.kept {
			if mayReceive(destination, secret.to) {
				why := fmt.Sprintf("keeps a masked secret and also changes %.100q, which may be where that secret goes",
					destination.String())
				return refusal(secret.to, why)
			}
		}
	}
	return nil
}

// mayReceive reports whether a destination can be that of a secret. Names that
// tell of one system belong together. A name that tells of none, such as url or
// password, goes with whatever is beside it.
func mayReceive(destination, secret vars.Path) bool {
	for len(names(destination[1:])) > 0 && len(secret) > 1 && destination[0] == secret[0] {
		destination, secret = destination[1:], secret[1:]
	}
	if slices.Equal(destination, secret) || isIndex(destination[0]) && isIndex(secret[0]) {
		return false // a URL with its own password, or two items of a list
	}
	destinationOf, secretOf := systems(destination), systems(secret)
	switch {
	case slices.ContainsFunc(destinationOf, func(word string) bool { return slices.Contains(secretOf, word) }):
		return true
	case slices.ContainsFunc(destinationOf, func(word string) bool { return slices.Contains(secretless, word) }):
		return len(secretOf) == 0 && isAPI(destination)
	case len(destinationOf) == 0, slices.Contains(destinationOf, "proxy"):
		return true
	}
	beside := len(names(destination)) == 1
	return beside && (len(secretOf) == 0 || isConnection(destination))
}

// systems gives the words of a path that say which system it is about.
func systems(path vars.Path) []string {
	var found []string
	for _, name := range names(path) {
		for _, word := range words(name) {
			namesSystem := word == "proxy" || word == "registry" || !slices.Contains(destinationWords, word)
			if namesSystem && !slices.Contains(fillerWords, word) {
				found = append(found, commonName(word))
			}
		}
	}
	return found
}

func commonName(word string) string {
	for _, group := range synonyms {
		if slices.Contains(group, word) {
			return group[0]
		}
	}
	return word
}
