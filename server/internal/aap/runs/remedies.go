package runs

import (
	"slices"
	"strings"

	"github.com/aap-mcp/aap-mcp/server/internal/logtext"
)

// wellKnown are causes that have a usual fix. The first that has one of its signs in
// a message applies, so a narrow cause stands before a wide one. Signs are in lower case.
var wellKnown = []struct {
	signs  []string
	remedy string
}{{
	[]string{
		"errimagepull", "imagepullbackoff", "manifest unknown", "error pulling image", "failed to pull image",
		"pull access denied", "initializing source docker://", "image not known", "unable to pull", "toomanyrequests",
	},
	"The execution environment's image could not be pulled. Check its name and tag, its registry credential, " +
		"and that the execution node can reach the registry.",
}, {
	[]string{"oomkilled", "out of memory", "memoryerror", "cannot allocate memory", "worker was found in a dead state"},
	"It ran out of memory. Lower forks, slice the job, or raise the memory of the pod, node or host where that happened.",
}, {
	[]string{"failed to json parse a line from worker stream", "unexpected empty line encountered during worker stream"},
	"AAP lost the worker's output. Usually the job's container ran out of memory, " +
		"or Kubernetes rotated its log (raise the kubelet's containerLogMaxSize). Check the pod or the execution node.",
}, {
	[]string{"not enough available capacity", "exceeded quota", "insufficient cpu", "insufficient memory"},
	"There is no capacity for it. See with instances_list whether the nodes of its instance group are up and how full " +
		"they are, or check the container group's quota. Fewer forks need less.",
}, {
	[]string{
		"marked as running", "received a shutdown signal", "receiving a shutdown signal",
		"not present in the job queue",
	},
	"The node that ran it was restarted or lost. Check its health with instances_list.",
}, {
	[]string{"no vault secrets found", "a vault password must be specified", "vault password is required"},
	"Vault-encrypted data was found, but the run has no vault password. Add a Vault credential to the template.",
}, {
	[]string{"decryption failed", "no vault secrets were found that could decrypt"},
	"The vault password is wrong for this data. Check the Vault credential's password and its vault identifier.",
}, {
	[]string{
		"could not read username", "authentication failed for", "could not read from remote repository",
		"repository not found", "http basic: access denied", "does not appear to be a git repository",
	},
	"Git could not open the repository. Check its URL, and that the source control credential is valid and may read it.",
}, {
	[]string{
		"couldn't find remote ref", "failed to checkout", "did not match any file(s) known to git",
		"unknown revision",
	},
	"Git does not have that branch, tag or commit. Check scm_branch and scm_refspec, and that it was pushed.",
}, {
	[]string{"fatal: unable to access", "failed to download remote objects"},
	"Git could not reach its server. Check the URL, and the name resolution, proxy and trusted " +
		"certificates of AAP's nodes.",
}, {
	[]string{
		"failed to resolve the requested dependencies", "when getting collection version metadata", "galaxy server",
		"galaxy at '", "galaxy api", "was not installed successfully", "failed to download collection",
		"when getting available versions of collection", "when finding available api versions",
	},
	"Galaxy could not supply a requirement. Check the names and versions in requirements.yml, " +
		"the organization's Galaxy credentials, and that AAP can reach that server.",
}, {
	[]string{"couldn't resolve module/action", "was not found in configured module paths", "specifies unknown plugin"},
	"A module or plugin is missing. Check its spelling. Otherwise add its collection to the project's " +
		"collections/requirements.yml and sync the project, or use an execution environment that has it.",
}, {
	[]string{"was not found in either the main handlers list"},
	"A task notifies a handler that does not exist. Correct the name in its notify.",
}, {
	// as in: the role 'web' was not found in /runner/project/roles
	[]string{"' was not found in /", "' was not found in ansible."},
	"A role is missing. Check its spelling. Otherwise add it to the project's roles/requirements.yml " +
		"(or its collection to collections/requirements.yml) and sync the project.",
}, {
	[]string{"failed to import the required python library"},
	"A Python library is missing where the module runs. Install it on that host, " +
		"or for a task on localhost use an execution environment that has it.",
}, {
	[]string{
		"kerberos", "kinit", "cannot find kdc", "cannot contact any kdc", "clock skew too great",
		"authgssclientstep",
	},
	"Kerberos sign-in failed. Check that the user is written as user@REALM in capitals, that the execution environment " +
		"has krb5.conf and reaches the KDC, that the host is addressed by its full DNS name, and that clocks agree.",
}, {
	[]string{
		"missing sudo password", "incorrect sudo password", "sudo: a password is required", "incorrect su password",
		"waiting for privilege escalation prompt", "missing become password",
	},
	"sudo wants a password that is missing or wrong. Set the privilege escalation password in the machine credential, " +
		"or allow that user sudo without one.",
}, {
	[]string{"not in the sudoers", "is not allowed to execute", "must have a tty to run sudo", "sudo: not found"},
	"That user cannot use sudo there. Check the host's sudoers, and the machine credential's escalation method and user.",
}, {
	[]string{"host key verification failed", "remote host identification has changed"},
	"SSH does not trust the host's key. Find out whether the host was rebuilt, then correct the known " +
		"hosts that AAP uses.",
}, {
	[]string{
		"permission denied (", "permission denied, please try again", "invalid/incorrect password",
		"too many authentication failures", "error in libcrypto",
	},
	"SSH refused the sign-in. Check the machine credential's user and key or password, any " +
		"ansible_user that overrides it, " +
		"and the host's authorized_keys.",
}, {
	[]string{"could not resolve hostname"},
	"SSH cannot resolve the host's name. Check ansible_host, and DNS on the execution node.",
}, {
	[]string{"ssh: connect to host", "failed to connect to the host via ssh", "can be reached over ssh"},
	"SSH could not connect. Check that the host is up, its address and port (ansible_host, ansible_port), " +
		"and any firewall or jump host between the execution node and it.",
}, {
	[]string{"no space left on device"},
	"A disk is full. Free space there, also in Ansible's temporary folder.",
}}

// remedies gives the fix for each message that has a well-known cause, two at most.
func remedies(messages ...string) string {
	var found []string
	for _, message := range messages {
		remedy := remedyFor(strings.ToLower(strings.Join(strings.Fields(message), " ")))
		if remedy != "" && len(found) < 2 && !slices.Contains(found, remedy) {
			found = append(found, remedy)
		}
	}
	return sentences(found...)
}

func remedyFor(message string) string {
	for _, cause := range wellKnown {
		if logtext.ContainsAny(message, cause.signs) {
			return cause.remedy
		}
	}
	return ""
}
