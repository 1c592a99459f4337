package scrub

import "strings"

// secrecy is what a name says about its value.
type secrecy int

const (
	public secrecy = iota
	maybe          // "key" or "auth" alone: a secret if the value looks random
	plural         // holds secrets, or counts them
	likely         // a secret, unless the value is a path or a small number
	sure
	chosen // named in mask_names: masked whatever it looks like
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	// describing words end the name of something about a secret, such as token_url.
	describing = set(`age algorithm at attempts bits budget checking command count created date days dir
		enabled endpoint env environment error expiration expire expires expiry field file filename files fingerprint format
		header host hosts id ids label len length lifetime limit max method min minutes mode modified name names
		namespace needed path paths policy port prefix prompt provider pub public ref regex required role scope scopes seconds
		server size source start state status time timeout ttl type uri url used user username validators var variable version
		c conf go html j java js json log md py rb rs sh ts txt yaml yml`)
	// plainKeys are the words before "key" that make it no secret.
	plainKeys = set(`authorized cache config dict foreign gpg group hash host idempotency index lookup map object
		partition primary pub public range s sort tag unique valid`)
	// notSecret are names that the rules would misjudge.
	notSecret = set(`confirm_token from_secret update_password oldpwd`)
	// harmless names keep their values where the rest are masked: in a
	// credential's inputs, an environment, headers, or below a secret's name.
	harmless = set(`accept api_url api_version auth_url authorize become_method become_username cloud_environment cloud_name
		content_type created description domain email enum events expires format from_secret gpg_public_key host hostname
		id images kind label maximum max_length minimum min_length modified name namespace note org_id organization port project
		project_domain_name project_region_name region repo_id request_timeout required scope server state subscription tenant
		type url user user_agent user_id username vault_id verify_ssl
		ad_hoc_command_id awx_host awx_private_data_dir home http_proxy https_proxy inventory_id inventory_source_id
		inventory_update_id job_id lang lc_all lc_ctype logname max_event_res no_proxy path project_revision project_update_id pwd
		pythonpath shell shlvl term tmp tmpdir tz virtual_env
		ansible_callback_plugins ansible_callbacks_enabled ansible_collections_path ansible_collections_paths ansible_config
		ansible_library ansible_roles_path ansible_ssh_control_path_dir ansible_stdout_callback`)
	secretEndings = []string{"password", "passwd", "passphrase", "secret", "token", "apikey", "privatekey", "secretkey", "accesskey"}
)

// knownHarmless takes a name in snake case.
func knownHarmless(name string) bool {
	return harmless[name] || strings.HasPrefix(name, "ansible_base_")
}

// classify takes a name in snake case.
func classify(name string) secrecy {
	switch name {
	case "key", "auth", "sig", "signature", "credentials":
		return maybe
	case "host_config_key":
		return sure
	}
	level, previous, last := public, "", false
	for word := range strings.SplitSeq(name, "_") {
		for word != "" && isDigit(word[len(word)-1]) {
			word = word[:len(word)-1]
		}
		if word == "" {
			continue
		}
		l := classifyWord(previous, word)
		if last = l != public; last {
			level = l
		}
		previous = word
	}
	switch {
	case level == public || notSecret[name]:
		return public
	case last:
		return level
	case strings.HasSuffix(name, "secret_id"), strings.Contains(name, "webhook") && strings.HasSuffix(name, "url"):
		return sure
	case describing[previous], strings.HasPrefix(name, "pass_"), level == maybe:
		return public
	}
	return min(level, likely)
}

func classifyWord(previous, word string) secrecy {
	switch word {
	case "key", "keys":
		switch {
		case previous == "" || plainKeys[previous]:
			return public
		case word == "keys":
			return plural
		case previous == "api" || previous == "private" || previous == "secret" || previous == "access":
			return sure
		}
		return likely
	case "pass", "pw", "pwd", "pin", "psk", "otp", "passcode", "authkey", "activationkey", "sessionid", "creds",
		"sshpass", "pgpass", "dbpass", "adminpass", "rootpass", "storepass", "keypass", "bindpw", "rootpw", "adminpw", "dbpwd":
		return likely
	case "community":
		if strings.HasPrefix(previous, "snmp") {
			return likely
		}
	case "pat": // a personal access token
		if strings.HasPrefix(previous, "git") || previous == "gh" || previous == "azure" {
			return likely
		}
	case "authorization", "cookie":
		return sure
	case "passwords", "secrets", "tokens", "cookies":
		return plural
	case "webhook", "auth", "credentials", "jwt", "salt":
		return maybe
	}
	if len(word) >= len("token") {
		for _, ending := range secretEndings {
			if word[len(word)-1] == ending[len(ending)-1] && strings.HasSuffix(word, ending) {
				return sure
			}
		}
	}
	return public
}

// snake writes apiKey, API-KEY and api.key as api_key.
func snake(name string) string {
	i := 0
	for i < len(name) && (isLower(name[i]) || isDigit(name[i]) || name[i] == '_') {
		i++
	}
	if i == len(name) {
		return name
	}
	out := append(make([]byte, 0, 64), name[:i]...)
	for ; i < len(name); i++ {
		switch c := name[i]; {
		case isUpper(c):
			if i > 0 && isLower(name[i-1]) && !strings.EqualFold(name[max(i-4, 0):min(i+4, len(name))], "password") {
				out = append(out, '_')
			}
			out = append(out, c+'a'-'A')
		case isLower(c) || isDigit(c):
			out = append(out, c)
		case len(out) > 0:
			out = append(out, '_')
		}
	}
	return string(out)
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }
