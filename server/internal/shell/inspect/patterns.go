package inspect

import (
	"strings"
)

// Pieces of the patterns, which stand in for a parser.
const (
	// separator comes before a command.
	separator = `(?:^|[;&|({]|\)\s*(?:do|then|else)\s|\s(?:/|--?)(?:c|k|command|exec)\s)[\s"'@]*`
	// runner is a word that runs the rest of its line, with its own options.
	runner = `(?:sudo|doas|wsl|env|xargs|nohup|nice|time|timeout|do|then|else|and|or|not|call|start|exec)(?:\s+(?:-[ug]\s+\S+|-\S+|\w+=\S*|\d\S*|\{\}))*\s[\s"'@]*`
	// lead is a condition or an assignment, which a command follows.
	lead = `(?:if\s*\([^)]*\)|if\s+(?:not\s+)?(?:exist|defined|errorlevel)\s+(?:"[^"]*"|\S+)\s|if\s|command\s|\$\w+\s*=)\s*`
	// atStart is where a program's name may stand, up to the name.
	atStart = separator + `(?:` + runner + `|` + lead + `)*(?:[^\s"']*[/\\])?`
	// named ends a program's name.
	named = `(?:\.exe|\.com)?["']?`
	// anyArgs is any of the same command's arguments.
	anyArgs = `(?:[^;&|\n]*)`
	end     = `(?:$|[\s;&|)}"'/])`
	fetches = `\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b`
)

var patterns = []struct {
	ban ban
	re  lazy
}{
	{recursiveDelete, pattern(atStart + `rm` + named + `(?:\s` + anyArgs + `)?\s(?:-[dfiv]*r[dfirv]*|--r[a-z]*)` + end)},
	{recursiveDelete, pattern(atStart + `(?:remove-item|ri|rm|rmdir|rd|del|erase)` + named + `(?:\s` + anyArgs + `)?\s-r(?:e[curse]*)?(?:` + end + `|:)`)},
	{recursiveDelete, pattern(atStart + `(?:rmdir|rd|del|erase)(?:[\s/]` + anyArgs + `)?/s` + end)},
	{recursiveDelete, pattern(`\s-r(?:e[curse]*)?\b[^;\n]*\|\s*(?:remove-item|ri|rm|del)` + end + `|` + atStart + `find\s` + anyArgs + `-(?:delete|exec\s+rm)\b`)},
	{shutdown, pattern(atStart + `(?:shutdown|reboot|halt|poweroff|stop-computer|restart-computer|systemctl\s+(?:reboot|poweroff|halt))` + named + end)},
	{diskWrite, pattern(atStart + `(?:format|mkfs(?:\.\w+)?|wipefs|diskpart|format-volume|clear-disk|initialize-disk|remove-partition|diskutil\s+erase\w+)` + named + end)},
	{diskWrite, pattern(`(?:\bof=|>\s*)["']?(?:/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper)|\\\\\.\\physicaldrive)`)},
	{forkBomb, pattern(`%0\s*\|\s*%0|:\s*\(\)\s*\{.*:\s*\|\s*:|\bwhile\s*\(\s*(?:\$true|1)\s*\)\s*\{\s*(?:start-process|start-job|start)\b`)},
	{runDownload, pattern(fetches + `[^;\n]*\|\s*(?:sudo\s+)?(?:\S*[/\\])?(?:iex|invoke-expression|source|pwsh|powershell|cmd|(?:ba|da|z|k|fi|t?c)?sh)` + named + end)},
	{runDownload, pattern(`\b(?:iex|invoke-expression|eval)\b[^;\n]*` + fetches)},
}

func pattern(text string) lazy { return compile(`(?im)` + text) }

// unescape joins what the escapes of cmd and PowerShell, and empty quotes, split.
var unescape = strings.NewReplacer("^\n", "", "`\n", "", "^", "", "`", "", `""`, "", "''", "")

func matchPatterns(command string) error {
	command = unescape.Replace(command)
	for _, p := range patterns {
		if p.re().MatchString(command) {
			return p.ban
		}
	}
	return nil
}
