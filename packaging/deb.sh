#!/bin/sh
# Packs a program for this machine's Debian, into a folder.
# usage: deb.sh PROGRAM FOLDER
set -eu
. packaging/facts.sh
version=$(version_of "$1") architecture=$(dpkg --print-architecture)

# Whoever builds the package answers for it.
name=${DEBFULLNAME:-$(git config user.name || id -un)}
address=${DEBEMAIL:-$(git config user.email || echo "$(id -un)@$(uname -n)")}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/tracefin
doc=$root/usr/share/doc/tracefin
mkdir -p "$root/DEBIAN" "$2"
packaging/stage.sh "$1" /usr "$root/usr"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
install -m 644 packaging/copyright "$doc/copyright"
cat >"$doc/changelog" <<END
tracefin ($version) unstable; urgency=medium

  * Built from the source of tracefin $version.

 -- $name <$address>  $(date -u -R -d "@$SOURCE_DATE_EPOCH")
END
gzip -9n "$doc/changelog" "$root/usr/share/man/man1/tracefin.1"

# dpkg-shlibdeps wants to be in a source package.
echo 'Source: tracefin' >"$work/debian/control"
linked=$(cd "$work" && dpkg-shlibdeps -O debian/tracefin/usr/bin/tracefin)
# GLFW opens these by name as it starts.
loaded='libglx0, libx11-xcb1, libxcursor1, libxi6, libxinerama1, libxrandr2, libxrender1, libxxf86vm1'

cat >"$root/DEBIAN/control" <<END
Package: tracefin
Version: $version
Architecture: $architecture
Maintainer: $name <$address>
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Depends: ${linked#shlibs:Depends=}, $loaded
Recommends: desktop-file-utils, hicolor-icon-theme, pkexec | sudo, shared-mime-info
Suggests: openssh-client, xdg-desktop-portal, xwayland
Section: devel
Priority: optional
Description: viewer for Linux kernel traces
 tracefin opens trace-cmd's trace.dat, ftrace text, perf.data, CTF, Perfetto
 traces and Chrome's JSON, and merges them on one timeline. It says what went
 wrong and why, and shows the events that prove it.
 .
 Its subcommands record, explain, query and export traces without a display.
END
(cd "$root" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$2/tracefin_${version}_$architecture.deb"
