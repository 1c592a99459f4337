#!/usr/bin/env bash
# Runs Claude Code, Codex and Gemini CLI against the tray app, with a stand-in for
# their models. Each runs on a desktop of its own, in a network namespace that has
# only loopback. It needs Linux and Node 20. To run only some: clients.sh codex gemini
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go
# shellcheck disable=SC2086 # a list of packages
install_missing $build_packages libgl1-mesa-dri xvfb xdotool openbox dbus gnome-keyring iproute2 util-linux

claude=2.1.358 codex=0.177.3 gemini=0.72.0
installed=${XDG_CACHE_HOME:-$HOME/.cache}/aap-mcp-tools/clients-$claude-$codex-$gemini

node=$(node -p 'parseInt(process.versions.node) >= 20 ? process.execPath : ""' 2>/dev/null || true)
[ -n "$node" ] || {
  echo "The clients need Node 20 or later. Install it, and run this again." >&2
  exit 1
}
# With no install scripts, none of the clients' code runs outside the namespace.
if [ ! -e "$installed/complete" ]; then
  npm install --silent --ignore-scripts --prefix "$installed" \
    "@anthropic-ai/claude-code@$claude" "@openai/codex@$codex" "@google/gemini-cli@$gemini"
  touch "$installed/complete"
fi

work=$(mktemp -d)
mkdir "$work/bin"
echo "Building. The first time takes a few minutes..."
CGO_ENABLED=1 go build -o "$work/bin/aap-mcp" ./cmd/aap-mcp
go build -o "$work/bin/drive" ./packaging/clients
ln -s "$node" "$installed"/node_modules/.bin/{codex,gemini} "$work/bin"
# Claude Code's install script would put the program for this machine in place.
programs=("$installed"/node_modules/@anthropic-ai/claude-code-linux-*/claude)
ln -s "${programs[0]}" "$work/bin/claude"

[ $# -gt 0 ] || set -- claude-code codex gemini
failed=()
for client in "$@"; do
  echo "== $client"
  home=$(mktemp -d -p "$work" home.XXXX)
  # The process namespace ends whatever is left running, the tray app included.
  env -i HOME="$home" PATH="$work/bin:/usr/sbin:/usr/bin:/sbin:/bin" LANG=C.UTF-8 \
    unshare --map-root-user --net --pid --mount-proc --fork --kill-child \
    bash packaging/clients/desktop.sh drive "$client" </dev/null || failed+=("$client")
done

if [ ${#failed[@]} -gt 0 ]; then
  echo "Failed: ${failed[*]}. The home folders, with the logs and what the model received, are in $work." >&2
  exit 1
fi
rm -rf "$work"
echo "All passed."
