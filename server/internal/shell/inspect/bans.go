package inspect

import (
	"path"
	"slices"
	"strings"
)

// rule bans a program.
type rule struct {
	ban     ban
	program lazy
	with    lazy // if set, only with such an argument
	unless  lazy // such an argument makes it harmless,
	beside  lazy // if all the others match this, where it is set
}

func (r rule) bans(name string, args []string) bool {
	if !r.program().MatchString(name) || r.with != nil && !slices.ContainsFunc(args, r.with().MatchString) {
		return false
	}
	if r.unless == nil || !slices.ContainsFunc(args, r.unless().MatchString) {
		return true
	}
	return r.beside != nil && slices.ContainsFunc(args, func(arg string) bool {
		return !r.unless().MatchString(arg) && !r.beside().MatchString(arg)
	})
}

func whole(pattern string) lazy { return compile(`(?s)^(?:` + pattern + `)$`) }

var rules = []rule{
	// GNU tools take any unambiguous start of a long option.
	{ban: recursiveDelete, program: whole(`g?rm`), with: whole(`-[a-zA-Z]*[rR].*|--r[a-z]*`)},
	{ban: shutdown, program: whole(`shutdown|reboot|halt|poweroff|kexec`)},
	{ban: shutdown, program: whole(`systemctl|loginctl|launchctl`), with: whole(`(reboot|soft-reboot|poweroff|halt|kexec)(\.target)?`), unless: whole(`status|show|cat|list-.*`)},
	{ban: shutdown, program: whole(`init|telinit`), with: whole(`0|6`)},
	{ban: diskWrite, program: whole(`mkfs(\..*)?|newfs(_.*)?|mke2fs|mkdosfs|mkntfs|mkswap|blkdiscard|pvcreate`)},
	{ban: diskWrite, program: whole(`wipefs`), with: whole(`-[a-z]*[ao].*|--all|--offset.*`)},
	{ban: diskWrite, program: whole(`[cs]?fdisk|c?gdisk`), unless: whole(`-lu?|--list|-d|--dump`)},
	{ban: diskWrite, program: whole(`sgdisk`), unless: whole(`-p|--print`), beside: whole(`/.*`)},
	{ban: diskWrite, program: whole(`parted`), unless: whole(`-l|--list|print`), beside: whole(`(?i)[-/].*|unit|s|[kmgt]?i?b|free|all`)},
	{ban: diskWrite, program: whole(`diskutil`), with: whole(`(?i)erase.*|secureErase|zeroDisk|randomDisk|partitionDisk|reformat`)},
	{ban: diskWrite, program: whole(`cryptsetup|nvme`), with: whole(`luksFormat|luksErase|erase|format|sanitize`)},
}

func builtInBan(name string, args []string) error {
	if slices.Equal(args, []string{"--help"}) {
		return nil
	}
	options := args
	if i := slices.Index(args, "--"); i >= 0 && strings.HasSuffix(name, "rm") {
		options = args[:i] // the rest are file names
	}
	for _, r := range rules {
		if r.bans(name, options) {
			return r.ban
		}
	}
	for i, arg := range args {
		target, isOutput := strings.CutPrefix(arg, "of=")
		if name == "dd" && isOutput || name == "tee" || name == "shred" || name == "cp" && i == len(args)-1 {
			if err := writesTo(target); err != nil {
				return err
			}
		}
	}
	return nil
}

// harmlessDevice lists what may be written under /dev, since disks have no end of names.
var harmlessDevice = whole(`/dev/(null|zero|full|u?random|std(in|out|err)|console|tty.*|(fd|pts|shm|tcp|udp)(/.*)?)`)

func writesTo(file string) error {
	file = path.Clean(file)
	switch {
	case file == "/proc/sysrq-trigger":
		return shutdown
	case strings.HasPrefix(file, "/dev/") && !harmlessDevice().MatchString(file):
		return diskWrite
	}
	return nil
}
