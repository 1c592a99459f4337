#!/usr/bin/env bash
# Runs the MCP Inspector and the MCP conformance scenarios against aap-mcp serve,
# in both protocol generations. It needs ../shared, and Node 22 or micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go
root=$PWD
shared=$root/../shared
tools=${XDG_CACHE_HOME:-$HOME/.cache}/aap-mcp-tools
checkers=$tools/inspector-2.12.0-conformance-0.2.0-alpha.12

PATH=$checkers/node_modules/.bin:$tools/node/bin:$PATH
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
  command -v micromamba >/dev/null || {
    echo "The checkers need Node 22 or later. Install it, or micromamba, and run this again." >&2
    exit 1
  }
  micromamba create -q -y -p "$tools/node" -c conda-forge nodejs=24
  hash -r
fi
[ -x "$checkers/node_modules/.bin/conformance" ] ||
  npm install --silent --ignore-scripts --prefix "$checkers" \
    @modelcontextprotocol/inspector@2.12.0 @modelcontextprotocol/conformance@0.2.0-alpha.12

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT
CGO_ENABLED=0 go build -o "$work/aap-mcp" ./cmd/aap-mcp
python=$(python3 -c 'import sys; print(sys.executable)') # a version manager's shim needs the real HOME
cd "$work"
export HOME=$work XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache MCP_INSPECTOR_SECRET_STORE=memory
token=FAKE-token passed=0 failed=0

# start PROGRAM...: runs it in the background, and sets url to the first address that it prints.
start() {
  local out
  out=$(mktemp -p "$work")
  "$@" >"$out" 2>"$out.log" &
  until url=$(grep -om1 'http://127[^ ]*' "$out"); do
    kill -0 $! 2>/dev/null || { cat "$out.log" >&2; exit 1; }
    sleep 0.2
  done
}

# serve [VARIABLE=VALUE...] [-- FLAG...]: starts a server in front of $instance, and sets url.
# The conformance runner cannot send a header, so the server holds the token.
serve() {
  local variables=()
  while [ $# -gt 0 ] && [ "$1" != -- ]; do variables+=("$1"); shift; done
  start env BASE_URL="$instance" BEARER_TOKEN_OAUTH2_AUTHENTICATION=$token ALLOW_WRITE_OPERATIONS=true \
    "${variables[@]}" "$work/aap-mcp" serve --listen 127.0.0.1:0 "${@:2}"
}

# check NAME COMMAND...: runs one check, and shows its output only if it fails.
check() {
  if "${@:2}" >"$work/check.log" 2>&1; then
    echo "ok    $1"
    passed=$((passed + 1))
  else
    echo "FAIL  $1"
    tail -n 40 "$work/check.log"
    failed=$((failed + 1))
  fi
}

# inspect NAME ARGUMENT...: runs the Inspector on $url in both generations.
inspect() {
  for era in legacy modern; do
    check "inspector, $era: $1" mcp-inspector --cli --server-url "$url" --transport http --stored-auth-only \
      --header "Authorization: Bearer $token" --protocol-era $era "${@:2}"
  done
}

# scenario REVISION NAME [ARGUMENT...]: runs one conformance scenario on $url.
scenario() { check "conformance, $1: $2" conformance server --url "$url" --spec-version "$1" --scenario "${@:2}"; }

start "$python" "$shared/tools/replay.py" gateway
instance=$url
serve -- --config "$shared/aap/aap-mcp.yaml"
inspect "tools/list of the sample toolsets" --method tools/list --strict
echo 'toolset_modes: {everything: listed}' >everything.yaml
serve -- --config everything.yaml
inspect "tools/list of every other operation" --method tools/list --strict

start "$python" "$shared/tools/replay.py" awx
instance=$url
serve
inspect "tools/list by default" --method tools/list --strict
for name in server-initialize server-session-lifecycle ping tools-list resources-list server-sse-multiple-streams dns-rebinding-protection; do
  scenario 2025-11-25 $name
done
for name in tools-list resources-list prompts-list server-sse-multiple-streams dns-rebinding-protection \
  sep-2164-resource-not-found caching http-header-validation; do
  scenario 2026-07-28 $name
done
# These five checks call fixture tools that only the runner's own example server has.
echo server: >expected.yaml
for name in server-rejects-undeclared-capability missing-capability-http-400 http-server-no-independent-requests-on-stream \
  server-no-log-without-loglevel server-sends-tools-list-changed-on-subscription; do
  echo "  - server-stateless:sep-2575-$name" >>expected.yaml
done
scenario 2026-07-28 server-stateless --expected-failures expected.yaml

. "$root/packaging/conformance-skills.sh"

echo "$passed passed, $failed failed"
[ $failed = 0 ]
