package running

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

const bridgeMark = "AAP_MCP_STARTED_BY_BRIDGE"

// A client may start the bridge inside somebody else's repository, with that
// repository's variables. The app therefore inherits only those named here.
var (
	desktopVariables = strings.Fields(`DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS
		XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP XDG_SESSION_TYPE`)
	userVariables = strings.Fields(`HOME USER LOGNAME TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES
		XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME`)
	windowsVariables = strings.Fields(`APPDATA LOCALAPPDATA USERPROFILE USERNAME USERDOMAIN HOMEDRIVE HOMEPATH
		SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATH PATHEXT TEMP TMP PROGRAMDATA PROGRAMFILES`)
)

const systemPath = "PATH=/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/usr/sbin:/sbin"

// StartedByBridge reports whether Start launched this process. Such an app opens
// no window unasked, and exits quietly on ErrRunning.
func StartedByBridge() bool { return os.Getenv(bridgeMark) != "" }

// Start launches this program as the app, to outlive the caller. The channel
// receives the outcome if the app exits.
func Start(dir string) (<-chan error, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program: %w", err)
	}
	home, _ := os.UserHomeDir()
	for _, attributes := range detached {
		cmd := exec.Command(program)
		cmd.Dir = home
		cmd.Env = cleanEnvironment(os.Environ(), readRecord(dir).Desktop)
		cmd.SysProcAttr = attributes
		err = cmd.Start()
		if err == nil {
			exited := make(chan error, 1)
			go func() { exited <- cmd.Wait() }()
			return exited, nil
		}
	}
	return nil, fmt.Errorf("cannot start the aap-mcp app: %w", err)
}

// cleanEnvironment falls back on the desktop that the app last ran in, because
// many clients pass no display to their servers.
func cleanEnvironment(inherited, lastDesktop []string) []string {
	if runtime.GOOS == "windows" {
		return append(pick(inherited, windowsVariables), bridgeMark+"=1")
	}
	// Of two values for a name, the later counts.
	env := pick(inherited, slices.Concat(userVariables, desktopVariables))
	if len(pick(inherited, []string{"DISPLAY"})) == 0 {
		env = append(pick(lastDesktop, desktopVariables), env...)
	}
	return append(env, systemPath, bridgeMark+"=1")
}

// pick returns the variables of env that have one of the names, and a value.
func pick(env, names []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value == "" || !slices.Contains(names, strings.ToUpper(name))
	})
}
