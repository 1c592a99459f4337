package scrub

import "strings"

// This file holds the words by which a name is judged. All are in lower case.

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// levels maps each word to the level that it is listed under.
func levels(lists map[secrecy]string) map[string]secrecy {
	members := map[string]secrecy{}
	for level, words := range lists {
		for word := range strings.FieldsSeq(words) {
			members[word] = level
		}
	}
	return members
}

// sureEndings name a secret at the end of any word, as in dbpassword.
const sureEndings = `password passwd passphrase secret token passwort kennwort wachtwoord motdepasse contrasena
	contrasenia contrasenya losenord passord adgangskode salasana jelszo authtok`

// nouns are the words that may name a secret.
var nouns = levels(map[secrecy]string{
	sure: sureEndings + ` authorization cookie passw pswd pword passwrd pasword senha haslo heslo parola parol sifre
		lozinka geslo geheim geheimnis secreto secrete segredo mdp dockerconfigjson dockercfg mnemonic`,
	likely: `pass pw pwd psk otp totp passcode sessionid creds zugangsdaten masterauth phash pwhash`,
	plural: `passwords passwds passphrases secrets tokens cookies`,
	// A PIN may be a version's or a board's, and a community may be BGP's.
	related: `pin`,
	someKey: `key keys clave chave schluessel cred secretid community communities`,
	maybe:   `webhook auth credentials jwt salt`,
	faint:   `credential pat shadow assertion unseal sp`,
	hint: `bearer license licence seed pepper encrypt priv preshared sas hec keytab keyfile hmac htpasswd
		authentication registration recovery signing unlock login sa`,
})

// qualifiers give a noun another level when they stand just before it.
var qualifiers = map[string]map[string]secrecy{
	"key": levels(map[secrecy]string{
		secretKey: `api private priv secret access`,
		likely: `account activation admin aes agent app application auth authentication bgp cipher client consumer
			crypt decrypt decryption deploy eigrp enc encrypt encryption enrollment fernet gossip hmac hsrp ike
			ingest instrumentation integration ipsec isis jwt licence license luks master md ntp ospf pass preshared
			privacy product psk radius recovery registration rndc root security serial session shared sign signing
			snmp subscription tacacs tsig unlock unseal vault vpn vrrp webhook wep wifi wlan wpa write`,
		maybe: `primary secondary`,
		about: `blob bucket data ec env file jira kms node org organization password pool queue reg registry site
			sonar tenant user zone`,
		hint: `aggregation allowed annotation artifact attribute binding business column composite configmap
			context correlation dashboard dedup dedupe dimension distribution duplicate entity entry epic event
			existing expected feature field filter flag grouping header hot id image invalid inventory issue item
			join json kv label leader list locale lock log match max message meta metadata metric min missing
			modifier name natural num option order ordering output param parameter parent path plan prefix project
			property query record redis repo repository required resource result route routing row s search
			section selector setting shard sharding shortcut source space state such surrogate sysctl table taint
			target template tfstate ticket time toleration topic topology total translation unknown username value
			var variable yaml`,
		public: `apt authorised authorized cache config dict foreign gpg group hash host idempotency index lookup map
			object partition pgp pub public publishable range recv rpm sort tag trusted unique valid yum`,
	}),
	"secret": levels(map[secrecy]string{
		about:      `existing pull tls ingress k8s kube kubernetes sealed`,
		secretName: `ca cert certs certificate external password key configuration config registry credentials`,
	}),
	"token": levels(map[secrecy]string{
		hint:   `max min num total expired invalid unexpected missing page`,
		public: `next continuation pagination idempotency`,
	}),
	"password": levels(map[secrecy]string{hint: `update ask expire`}),
	"pass": levels(map[secrecy]string{
		hint:    `fastcgi uwsgi scgi grpc single multi two fsck render tests low high band`,
		about:   `first second third last final`,
		related: `proxy`,
	}),
	"pin": levels(map[secrecy]string{
		likely: `sim card user so hsm token admin pkcs bitlocker tpm voicemail`,
		public: `version apt package pkg release kernel image chart gpio led relay sensor cpu core numa repo yum dnf
			pip`,
	}),
	"community": levels(map[secrecy]string{
		likely: `snmp snmpd snmpv ro rw read write trap`,
		hint:   `bgp route large ext extended send no`,
	}),
	"cookie":     levels(map[secrecy]string{hint: `sticky affinity persistence`}),
	"credential": levels(map[secrecy]string{likely: `bind`}),
	"auth":       levels(map[secrecy]string{related: `redis`}),
	"seed":       levels(map[secrecy]string{likely: `totp otp mfa wallet`, public: `random`}),
	"pat":        levels(map[secrecy]string{likely: `git github gitlab gitea gh azure ado devops docker jira api`}),
	"code": levels(map[secrecy]string{
		likely: `access activation auth backup enrollment license licence pin recovery reg registration security
			unlock`,
	}),
	"salt":   levels(map[secrecy]string{likely: `auth nonce in password hash`}),
	"answer": levels(map[secrecy]string{likely: `security secret`}),
	"hash":   levels(map[secrecy]string{likely: `nt ntlm lm admin root bcrypt shadow`}),
	"md":     levels(map[secrecy]string{likely: `bgp ospf tcp`}), // md5, less its digit
	"phrase": levels(map[secrecy]string{likely: `auth priv recovery seed`}),
	"shared": levels(map[secrecy]string{likely: `pre`, hint: `ipsec ike vpn radius tacacs`}),
	"passe":  levels(map[secrecy]string{sure: `de`}),
}

var (
	// joinedEndings are nouns that may be run together with a qualifier, as in ftppass.
	joinedEndings = strings.Fields(`pass pwd pw psk key keys cred creds community`)
	// ordinaryWords only end like a noun.
	ordinaryWords = set(`bypass compass encompass overpass underpass surpass trespass askpass getpass gopass keepass
		lastpass nopass nopasswd chpasswd gpasswd htpasswd mkpasswd ldappasswd slappasswd oldpwd sacred monkey
		donkey turkey hockey jockey whiskey hotkey turnkey valkey hkey fkey rekey hotkeys monkeys`)
	packageSigners = set(`apt git gpg pgp repo rpm yum`)
	// otherScripts end the name of a secret, in letters that are not ASCII.
	otherScripts = strings.Fields(`contraseña lösenord hasło şifre jelszó schlüssel пароль токен секрет 密码 密碼 密钥 口令
		パスワード 비밀번호`)

	// describing words end the name of something about a secret, such as token_url.
	describing = set(`age algorithm alias arn at attempts bits budget checking command comment count created date
		days dir enabled endpoint env environment error expiration expire expires expiry field file filename files
		fingerprint format header host hosts id ids label len length lifetime limit max method min minutes mode modified
		name names namespace needed path paths policy port prefix prompt provider pub public recipients ref regex
		required role scope scopes seconds server size source start state status time timeout ttl type uri url used user
		username validators var variable version c conf go html j java js json log md py rb rs sh ts txt yaml yml`)
	// topics after a noun make the name one about a secret too, unless its value looks random.
	topics = set(`action age alg algo algorithms annotations attr attribute aud audience authentication backend
		backends blacklist bucket cache change characters chars charset check checks cipher claim claims class cmd
		complexity cost curve delay description dest destination detection dictionary difok digits directory disabled
		domain driver duration encoder encoding encryption engine exchange expiration expire expiry flag flags flow
		format generation generator grace group groups handler helper hint history hours httponly identity index
		interval issuer iterations kind labels last lease length level lifespan link location lock lockout login
		management manager margin max maxage maximum maxlen mechanism message methods min minimum minlen modes module
		mount number option options order owner page pair param parameter pattern period permissions plugin policies
		priority project prompt protocol quality question rate realm regexp region remember renew renewal requirements
		reset retention retries retry reuse ring rotate rotation rounds rule rules samesite schedule scheme secure
		selector separator sha spec src storage store strategy strength subject suffix sync tags target template
		threshold timeout title types unit usage validation validity version warn warning window`)
	// accounts are the topics that may also say whose password it is, as in password_owner.
	accounts = set(`cache dest destination directory domain group login manager owner project src storage target`)
	// carriers after a noun leave it the secret itself, as in password_hash.
	carriers = set(`admin b base bytes clear code confirm confirmation content contents crypt current data default
		dev encoded encrypted hash hashed hex material new old pem phrase plain plaintext previous prod production
		raw root staging str string test text unlock v val value word`)

	// wholeNames are names that their words would misjudge.
	wholeNames = levels(map[secrecy]string{
		sure:   `host_config_key mattermost_url rocketchat_url`,
		maybe:  `key sig signature x_amz_signature x_goog_signature`,
		public: `keys confirm_token from_secret update_password`,
	})

	// labelNames say what the value beside them is, as in {"name": "DB_PASSWORD", "value": "x"}.
	labelNames = set(`name key variable var option param parameter parameter_key parameter_name setting property
		question`)
	valueNames = set(`value val default parameter_value`)

	// harmless names keep their values where the rest are masked: in a
	// credential's inputs, an environment, headers, or below a secret's name.
	harmless = set(`accept api_url api_version auth_url authorize become_method become_username cloud_environment
		cloud_name content_type created description domain email enum events expires format from_secret gpg_public_key
		host hostname id images kind label maximum max_length minimum min_length modified name namespace note org_id
		organization port project project_domain_name project_region_name region repo_id request_timeout required scope
		server state subscription tenant type url user user_agent user_id username vault_id verify_ssl
		ad_hoc_command_id awx_host awx_private_data_dir home http_proxy https_proxy inventory_id inventory_source_id
		inventory_update_id job_id lang lc_all lc_ctype logname max_event_res no_proxy path project_revision
		project_update_id pwd pythonpath shell shlvl term tmp tmpdir tz virtual_env
		ansible_callback_plugins ansible_callbacks_enabled
		ansible_collections_path ansible_collections_paths ansible_config ansible_library ansible_roles_path
		ansible_ssh_control_path_dir ansible_stdout_callback`)
)
