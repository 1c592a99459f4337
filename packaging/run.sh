#!/usr/bin/env bash
# Builds aap-mcp into bin/ and starts it: the tray app, or with no display the demo server.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go

if [ "$(uname)" = Linux ] && [ -z "${DISPLAY:-}" ]; then
  echo "There is no display, so this starts the server alone, on the demo. Building..."
  CGO_ENABLED=0 go build -o bin/aap-mcp-headless ./cmd/aap-mcp
  exec bin/aap-mcp-headless serve --demo "$@"
fi

[ "$(uname)" != Linux ] || install_missing $build_packages libgl1-mesa-dri
echo "Building. The first time takes a few minutes..."
CGO_ENABLED=1 go build -o bin/aap-mcp ./cmd/aap-mcp
exec bin/aap-mcp "$@"
