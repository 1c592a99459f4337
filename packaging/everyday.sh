#!/usr/bin/env bash
# Does twenty everyday jobs through the protocol, checks each answer, and prints what they cost.
#
#   packaging/everyday.sh       on the demo
#   AAP_MCP_LIVE_URL=https://awx.example.com AAP_MCP_LIVE_TOKEN=... \
#     packaging/everyday.sh -this-instance-is-disposable -playbooks GIT_ADDRESS [-prefix WORD]
#
# The Git repository needs the files of packaging/everyday at its top. The token is a superuser's.
# -transcript prints every call and its answer.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go

exec go test -count=1 -timeout=1h -v ./server/internal/everyday "$@"
