#!/usr/bin/env bash
# Installs what the tests need, then lints, vets and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go
install_missing $build_packages libgl1-mesa-dri xvfb xdotool x11-utils xclip openbox wmctrl dbus gnome-keyring python3

lint_version=v2.15.0
lint_dir=${XDG_CACHE_HOME:-$HOME/.cache}/aap-mcp-tools/golangci-lint-$lint_version
[ -x "$lint_dir/golangci-lint" ] ||
  GOBIN=$lint_dir go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$lint_version"

echo "== golangci-lint $lint_version"
"$lint_dir/golangci-lint" run --allow-serial-runners ./...
echo "== go vet"
go vet ./...
echo "== the program, with and without cgo"
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
# Every test that starts the program uses these. The odd folder name tests how its path is quoted.
export AAP_MCP_TEST_BINARY=$built/aap-mcp AAP_MCP_TEST_HEADLESS="$built/My Apps é/aap-mcp"
go build -o "$AAP_MCP_TEST_BINARY" ./cmd/aap-mcp
CGO_ENABLED=0 go build -o "$AAP_MCP_TEST_HEADLESS" ./cmd/aap-mcp
echo "== the released Go API"
go test -count=1 -run TestTheReleasedGoAPIIsKept ./packaging
echo "== go test"
# The race detector makes the tests several times slower, so only CI waits for it.
go test -json ${CI:+-race} -vet=off -count=1 -timeout 30m ./... | go run ./packaging/report
