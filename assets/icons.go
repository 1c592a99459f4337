package assets

import "embed"

// Icons holds icons/app.png and the tray's icons/tray-STATE.png.
//
//go:embed icons/*.png
var Icons embed.FS
