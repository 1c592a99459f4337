#!/usr/bin/env bash
# Installs aap-mcp outside the checkout, and runs the main job with what was installed.
#
#   deb        unpacks the .deb from dist/ into a temporary folder
#   apt        installs it on this machine with apt, and removes it afterwards (as root)
#   go         runs "go install" on the last commit, through a local git URL
#   upgrade    builds release 0.1.0 from the history, and runs its bridge against today's app
#
# With no argument: deb, go and upgrade. It needs what packaging/test.sh installs.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
installed=
trap 'rm -rf "$work"; [ -z "$installed" ] || apt-get remove -qy aap-mcp' EXIT
fail() { echo "prove-install.sh: $*" >&2; exit 1; }
version=$(sed -n 's/^ *Version = "\(.*\)"/\1/p' FyneApp.toml)

find_deb() {
	package=$PWD/dist/aap-mcp_${version}_$(dpkg --print-architecture).deb
	[ -f "$package" ] || fail "$package is missing; run packaging/package.sh deb"
}

prove() {
	local program=$1 home report
	home=$(mktemp -d -p "$work")
	alone() { (cd "$home" && env -i HOME="$home" LANG=en_US.UTF-8 "$program" "$@"); }
	[[ $(alone version) == *"$version"* ]] || fail "$program is not version $version"
	# Nothing is set up, so doctor fails, but it loads what is embedded.
	report=$(alone doctor 2>&1 || true)
	grep -q '^ok  *Skills' <<<"$report" || fail "the skills are not embedded: $report"

	# CI makes a test that cannot run fail. The verdict is checked so that a renamed test cannot pass unseen.
	CI=1 AAP_MCP_TEST_BINARY=$program go test -count=1 -v -run '^TestMainJob$' ./app/internal/e2e | tee "$work/log"
	grep -q '^--- PASS: TestMainJob ' "$work/log" || fail "the main job did not run"
	echo "== proved $program"
}

[ $# -gt 0 ] || set -- deb go upgrade
for way; do
	case $way in
	deb)
		find_deb
		dpkg-deb --extract "$package" "$work/deb"
		prove "$work/deb/usr/bin/aap-mcp"
		;;
	apt)
		find_deb
		[ ! -e /usr/bin/aap-mcp ] || fail "aap-mcp is installed already, and this would remove it"
		apt-get install -qy --no-install-recommends "$package"
		installed=yes
		prove /usr/bin/aap-mcp
		;;
	go)
		module=$(go list -m) commit=$(git rev-parse HEAD)
		git init -q --bare "$work/repository"
		git push -q "$work/repository" HEAD:refs/heads/main
		git -C "$work/repository" symbolic-ref HEAD refs/heads/main
		(
			cd "$work"
			export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1
			export GIT_CONFIG_KEY_0="url.file://$work/repository.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
			GOBIN=$work/go GONOPROXY=$module GONOSUMDB="$module,$(go env GONOSUMDB)" go install "$module/cmd/aap-mcp@$commit"
		)
		prove "$work/go/aap-mcp"
		;;
	upgrade)
		mkdir "$work/release"
		git archive 403007e | tar -x -C "$work/release"
		(cd "$work/release" && CGO_ENABLED=0 go build -o "$work/0.1.0/aap-mcp" ./cmd/aap-mcp)
		name=TestTheFirstReleasesBridgeWorksWithThisApp
		CI=1 AAP_MCP_TEST_RELEASE=$work/0.1.0/aap-mcp go test -count=1 -v -run "^$name\$" ./app/internal/commands | tee "$work/log"
		grep -q "^--- PASS: $name " "$work/log" || fail "the old bridge did not run"
		;;
	*) fail "there is no way named $way; choose deb, apt, go or upgrade" ;;
	esac
done
