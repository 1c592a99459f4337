#!/usr/bin/env bash
# Compares previews and undo with what a live AWX does, in an organization of its own.
#
#   AAP_MCP_LIVE_URL=https://awx.example.com AAP_MCP_LIVE_TOKEN=... \
#     packaging/live.sh -this-instance-is-disposable -playbooks GIT_ADDRESS [-seed N] [-writes N]
#
# The Git repository needs the files of packaging/live at its top. The token is a superuser's.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go

program=${XDG_CACHE_HOME:-$HOME/.cache}/aap-mcp-tools/live
CGO_ENABLED=0 go build -o "$program" ./server/internal/live
# With exec, a signal reaches the program, which then removes what it made.
exec "$program" "$@"
