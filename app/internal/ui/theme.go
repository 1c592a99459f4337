package ui

import (
	"bytes"
	"encoding/binary"
	"image/color"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/aap-mcp/aap-mcp/assets"
)

// Colours and sizes beside Fyne's own.
const (
	colorCard    fyne.ThemeColorName = "card"
	colorSidebar fyne.ThemeColorName = "sidebar"
	colorQuote   fyne.ThemeColorName = "quote"
	colorName    fyne.ThemeColorName = "name"
	colorMuted   fyne.ThemeColorName = "muted"
	colorInfoBg  fyne.ThemeColorName = "infoBackground"
	colorGoodBg  fyne.ThemeColorName = "successBackground"
	colorWarnBg  fyne.ThemeColorName = "warningBackground"
	colorErrorBg fyne.ThemeColorName = "errorBackground"
	colorAlarm   fyne.ThemeColorName = "alarm"
	colorOnAlarm fyne.ThemeColorName = "foregroundOnAlarm"

	sizeLeading fyne.ThemeSizeName = "leading"
)

// palette holds each colour as RGBA, for the light and the dark theme.
var palette = map[fyne.ThemeColorName][2]uint32{
	theme.ColorNameBackground:          {0xf7f8faff, 0x181a1fff},
	theme.ColorNameOverlayBackground:   {0xf7f8faff, 0x1f2228ff},
	theme.ColorNameMenuBackground:      {0xffffffff, 0x2a2e36ff},
	theme.ColorNameForeground:          {0x1a1e26ff, 0xe9ebefff},
	theme.ColorNameButton:              {0xffffffff, 0x2e323bff},
	theme.ColorNameDisabledButton:      {0xe9ebefff, 0x292c33ff},
	theme.ColorNameDisabled:            {0x969dabff, 0x6d7482ff},
	theme.ColorNameInputBackground:     {0xffffffff, 0x14161aff},
	theme.ColorNameInputBorder:         {0xc9ced8ff, 0x434955ff},
	theme.ColorNamePlaceHolder:         {0x7d8594ff, 0x838b99ff},
	theme.ColorNameSeparator:           {0xe2e5eaff, 0x30343dff},
	theme.ColorNamePrimary:             {0x2f5bd7ff, 0x7c9dffff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0x10131aff},
	theme.ColorNameFocus:               {0x2f5bd722, 0x7c9dff30},
	theme.ColorNameSelection:           {0x2f5bd730, 0x7c9dff40},
	theme.ColorNameSuccess:             {0x177a45ff, 0x58cf8fff},
	theme.ColorNameWarning:             {0x8f5a00ff, 0xf0bb57ff},
	theme.ColorNameError:               {0xc42b2bff, 0xff8585ff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x1c1010ff},
	theme.ColorNameScrollBar:           {0x1a1e2666, 0xffffff66},
	colorCard:                          {0xffffffff, 0x21242bff},
	colorSidebar:                       {0xeceef3ff, 0x121418ff},
	colorQuote:                         {0x1a2b5510, 0xffffff10},
	colorName:                          {0x1a2b551c, 0xffffff22},
	theme.ColorNameForegroundOnSuccess: {0xffffffff, 0x0e1a13ff},
	theme.ColorNameForegroundOnWarning: {0xffffffff, 0x1c160aff},
	colorMuted:                         {0x5f6878ff, 0x9ba3b2ff},
	colorInfoBg:                        {0xe6edfdff, 0x222c47ff},
	colorGoodBg:                        {0xe1f4e9ff, 0x1a3327ff},
	colorWarnBg:                        {0xfdf2d9ff, 0x382e19ff},
	colorErrorBg:                       {0xfdeaeaff, 0x3c2224ff},
	colorAlarm:                         {0xc42b2bff, 0xb32626ff},
	colorOnAlarm:                       {0xffffffff, 0xffffffff},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:           13.5,
	theme.SizeNameCaptionText:    12,
	theme.SizeNameSubHeadingText: 16,
	theme.SizeNameHeadingText:    21,
	sizeLeading:                  18,
	theme.SizeNameInnerPadding:   inset,
	theme.SizeNameInlineIcon:     18,
	theme.SizeNameLineSpacing:    2,
	theme.SizeNameInputRadius:    6,
	theme.SizeNameScrollBarSmall: 5,
}

// inset is the space that Fyne leaves round text.
const inset = 7

type appTheme struct{ fyne.Theme }

func (t appTheme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	pair, ok := palette[name]
	if !ok {
		return t.Theme.Color(name, variant)
	}
	c := pair[0]
	if variant == theme.VariantDark {
		c = pair[1]
	}
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: uint8(c)}
}

// monoFont is Fyne's, with a gap between lines. Fyne rounds the baseline down the line and
// cuts a text at the line's height, which with no gap takes the underscore and the descenders.
var monoFont = sync.OnceValue(func() fyne.Resource {
	const directory, record, gapOffset = 12, 16, 8 // in a TrueType file, and in its hhea table
	const gap = 300                                // of the font's 2,048 units
	font := bytes.Clone(theme.DefaultTextMonospaceFont().Content())
	for at := directory; ; at += record {
		if string(font[at:at+4]) == "hhea" {
			table := binary.BigEndian.Uint32(font[at+8:])
			binary.BigEndian.PutUint16(font[table+gapOffset:], gap)
			return fyne.NewStaticResource("mono.ttf", font)
		}
	}
})

func (t appTheme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return monoFont()
	}
	return t.Theme.Font(style)
}

func (t appTheme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return t.Theme.Size(name)
}

// tone is a text colour and the background that goes with it.
type tone struct{ ink, paper fyne.ThemeColorName }

var (
	neutral = tone{colorMuted, colorQuote}
	info    = tone{theme.ColorNamePrimary, colorInfoBg}
	good    = tone{theme.ColorNameSuccess, colorGoodBg}
	caution = tone{theme.ColorNameWarning, colorWarnBg}
	danger  = tone{theme.ColorNameError, colorErrorBg}
	alarm   = tone{colorOnAlarm, colorAlarm} // for production alone
)

// Icon returns the app's icon.
func Icon() fyne.Resource { return icon("app") }

func icon(name string) fyne.Resource {
	data, _ := assets.Icons.ReadFile("icons/" + name + ".png")
	return fyne.NewStaticResource(name+".png", data)
}
