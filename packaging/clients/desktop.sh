# shellcheck shell=bash
# Runs a command on a private desktop: a display, a session bus and a keyring.
# clients.sh starts this inside its namespaces.
set -euo pipefail
cd "$HOME"
ip link set lo up

export XDG_RUNTIME_DIR=$HOME/run TMPDIR=$HOME/tmp
mkdir -m 700 "$XDG_RUNTIME_DIR" "$TMPDIR"

# wait_for COMMAND...: tries it for a minute.
wait_for() {
  for _ in {1..300}; do
    "$@" &>/dev/null && return
    sleep 0.2
  done
  echo "Gave up waiting for: $*" >&2
  return 1
}

# /tmp is shared with the machine, so the display has only its abstract socket.
export DISPLAY=:97
Xvfb $DISPLAY -screen 0 1280x900x24 -nolisten tcp -nolisten unix -nolock -noreset &>>desktop.log &
wait_for xdotool getmouselocation
openbox --sm-disable --startup "touch window-manager-ready" &>>desktop.log &
wait_for test -e window-manager-ready

# This bus knows no services, so it can start none of the machine's.
export DBUS_SESSION_BUS_ADDRESS=unix:path=$XDG_RUNTIME_DIR/bus
cat >bus.xml <<XML
<busconfig>
  <listen>$DBUS_SESSION_BUS_ADDRESS</listen>
  <policy context="default">
    <allow own="*"/>
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
  </policy>
</busconfig>
XML
dbus-daemon --config-file bus.xml --nofork &>>desktop.log &
wait_for test -S "$XDG_RUNTIME_DIR/bus"
printf made-up | gnome-keyring-daemon --foreground --unlock --components=secrets &>>desktop.log &
wait_for dbus-send --session --print-reply --dest=org.freedesktop.secrets \
  /org/freedesktop/secrets org.freedesktop.DBus.Peer.Ping

"$@"
