#!/usr/bin/env bash
# Prints the table of docs/performance.md, with each baseline measured in the
# same run. It needs Linux and ../shared.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/libraries.sh
need_go
install_missing $build_packages libgl1-mesa-dri xvfb xdotool dbus gnome-keyring python3

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT
CGO_ENABLED=0 go build -o "$work/" ./packaging/bench ./packaging/bench/bare
CGO_ENABLED=0 go build -o "$work/headless" ./cmd/aap-mcp
CGO_ENABLED=0 go test -c -o "$work/runs.test" ./server/internal/aap/runs
CGO_ENABLED=1 go build -o "$work/" ./cmd/aap-mcp ./packaging/bench/baretray

shared=$PWD/../shared
cd "$work"
python3 "$shared/tools/replay.py" gateway >replay &
until [ -s replay ]; do sleep 0.1; done

# A private desktop, so that the real settings and keychain are never touched.
mkdir -m 700 run
export HOME=$work XDG_RUNTIME_DIR=$work/run XDG_DATA_HOME=$work/data XDG_CONFIG_HOME=$work/config XDG_CACHE_HOME=$work/cache LANG=en_US.UTF-8
Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp -noreset 3>display 2>/dev/null &
dbus-daemon --session --nofork --print-address=3 3>bus 2>/dev/null &
until [ -s display ] && [ -s bus ]; do sleep 0.1; done
DISPLAY=:$(cat display) DBUS_SESSION_BUS_ADDRESS=$(cat bus)
export DISPLAY DBUS_SESSION_BUS_ADDRESS
gnome-keyring-daemon --foreground --unlock --components=secrets <<<bench >/dev/null 2>&1 &

./bench -shared "$shared" -instance "$(cat replay)" "$@"
