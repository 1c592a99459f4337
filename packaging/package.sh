#!/usr/bin/env bash
# Builds release packages into dist/. See docs/packages.md.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

usage() {
	cat <<END
usage: packaging/package.sh [TARGET...]

  deb          the tray app for Debian and Ubuntu            (on Linux)
  tarball      the tray app for any Linux                    (on Linux)
  windows      the tray app for Windows                      (needs MinGW-w64)
  macos        the tray app as a .app                        (on macOS)
  macos-check  type-checks the macOS app                     (on Linux)
  headless     six static binaries, with every command but the tray

With no target: all but macos on Linux; macos and headless on macOS.
END
}

field() { sed -n "s/^ *$1 = \"\(.*\)\"/\1/p" FyneApp.toml; }
version=$(field Version) id=$(field ID) icon=$(field Icon)
arch=$(go env GOARCH)
dist=$PWD/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() { echo "package.sh: $*" >&2; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is missing; install $2"; }
on() { [ "$(uname)" = "$1" ] || fail "$2 can only be built on $1"; }
build() { go build -trimpath -ldflags "-s -w ${2:-}" -o "$1" ./cmd/aap-mcp; }

# Lays the Linux app out as under /usr, once, for the .deb and the tarball.
linux_tree() {
	tree=$work/linux
	[ -d "$tree" ] && return
	CGO_ENABLED=1 build "$tree/bin/aap-mcp"
	install -Dm644 packaging/aap-mcp.desktop "$tree/share/applications/$id.desktop"
	install -Dm644 "$icon" "$tree/share/icons/hicolor/512x512/apps/$id.png"
	install -Dm644 README.md "$tree/share/doc/aap-mcp/README.md"
	cp -r docs "$tree/share/doc/aap-mcp/"
	for file in bash-completion/completions/aap-mcp zsh/vendor-completions/_aap-mcp fish/vendor_completions.d/aap-mcp.fish; do
		mkdir -p "$(dirname "$tree/share/$file")"
		LC_ALL=en_US.UTF-8 "$tree/bin/aap-mcp" completion "${file%%[-/]*}" >"$tree/share/$file"
	done
}

deb() {
	on Linux deb
	need dpkg-shlibdeps dpkg-dev
	linux_tree
	local root=$work/debian/aap-mcp linked
	mkdir -p "$root/DEBIAN"
	cp -r "$tree" "$root/usr"
	touch "$work/debian/control"
	linked=$(cd "$work" && dpkg-shlibdeps -O debian/aap-mcp/usr/bin/aap-mcp)
	# The window library opens the last four only at run time, where dpkg-shlibdeps cannot see them.
	cat >"$root/DEBIAN/control" <<END
Package: aap-mcp
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-aap-mcp <aap-mcp@example.invalid>}
Section: admin
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${linked#*=}, ca-certificates, libxcursor1, libxi6, libxinerama1, libxrandr2
Recommends: default-dbus-session-bus | dbus-session-bus, gnome-keyring | kwalletmanager | keepassxc, xdg-utils
Description: Ansible Automation Platform for AI clients, with approval
 A tray app with a local MCP server for Ansible Automation Platform and AWX.
 The token stays in the keychain, and a change waits for a click.
END
	(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
	dpkg-deb --root-owner-group -Zxz --build "$root" "$dist/aap-mcp_${version}_$(dpkg --print-architecture).deb" >/dev/null
}

tarball() {
	on Linux tarball
	linux_tree
	local name=aap-mcp-$version-linux-$arch
	tar -C "$work" --owner=0 --group=0 --sort=name --transform "s,^linux,$name," -czf "$dist/$name.tar.gz" linux
}

headless() {
	local os cpu
	for os in linux darwin windows; do
		for cpu in amd64 arm64; do
			GOOS=$os GOARCH=$cpu CGO_ENABLED=0 build "$dist/aap-mcp-headless-$version-$os-$cpu$(GOOS=$os go env GOEXE)"
		done
	done
}

windows() {
	need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
	# The icon and version go straight to the linker, so that nothing is written into the source tree.
	go run github.com/tc-hib/go-winres@v0.3.3 simply --arch amd64 --out "$work/resources" --manifest none --icon "$icon" \
		--product-name aap-mcp --file-description aap-mcp --product-version "$version" --file-version "$version"
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc \
		build "$dist/aap-mcp-$version-windows-amd64.exe" "-H windowsgui -extldflags $work/resources_windows_amd64.syso"
}

macos() {
	on Darwin macos
	local bundle=$work/aap-mcp.app
	mkdir -p "$bundle/Contents/Resources"
	CGO_ENABLED=1 build "$bundle/Contents/MacOS/aap-mcp"
	sed "s/@ID@/$id/; s/@VERSION@/$version/" packaging/Info.plist >"$bundle/Contents/Info.plist"
	sips -s format icns "$icon" --out "$bundle/Contents/Resources/app.icns" >/dev/null
	codesign --force --sign "${SIGNING_IDENTITY:--}" "$bundle"
	ditto -c -k --keepParent "$bundle" "$dist/aap-mcp-$version-macos-$arch.zip"
}

# Two of Fyne's macOS files need Apple's SDK whatever the tags, so a copy of Fyne gets their portable twins.
macos-check() {
	on Linux macos-check
	go mod download fyne.io/fyne/v2
	cp -r --no-preserve=mode "$(go list -m -f '{{.Dir}}' fyne.io/fyne/v2)" "$work/fyne"
	local file
	for file in widget/scroller_behavior app/theme; do
		rm "$work/fyne/internal/$file"_darwin.*
		sed -i '/^\/\/go:build/d' "$work/fyne/internal/${file}_other.go"
	done
	cp go.mod go.sum "$work"
	go mod edit -replace "fyne.io/fyne/v2=$work/fyne" "$work/go.mod"
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build -trimpath -modfile "$work/go.mod" -tags ci ./app/... ./cmd/...
}

if [ $# -eq 0 ]; then
	case $(uname) in
	Darwin) set -- macos headless ;;
	*) set -- deb tarball headless windows macos-check ;;
	esac
fi
for target; do
	case $target in
	deb | tarball | headless | windows | macos | macos-check) ;;
	-h | --help) usage; exit ;;
	*) usage >&2; fail "there is no target $target" ;;
	esac
done

mkdir -p "$dist"
for target; do
	echo "== $target"
	"$target"
done

cd "$dist"
shopt -s nullglob
files=(aap-mcp*[-_]"$version"[-_]*)
if [ ${#files[@]} -gt 0 ]; then
	shasum -a 256 "${files[@]}" | tee SHA256SUMS
fi
