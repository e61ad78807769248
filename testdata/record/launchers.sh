#!/bin/bash
# Run launchers-guest.sh in a guest that has Debian's sudo, pkexec and sshd. Nothing is installed on the host.
# usage: launchers.sh [TRACEFIN]     a static build, by default of this tree
set -euo pipefail
tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT
tracefin=$(realpath "${1:-$tmp/tracefin}")
cd "$(dirname "$(realpath "$0")")"
[[ ${1-} ]] || CGO_ENABLED=0 go build -tags nogui -o "$tracefin" ../..
CGO_ENABLED=0 go build -o "$tmp/tracefin-recorder-amd64" ../../app/recorder

root=$tmp/root
(cd "$tmp" && apt-get -qq -oAPT::Sandbox::User="$(id -un)" download sudo openssh-server openssh-client libwrap0 libpam-modules \
	pkexec polkitd libpolkit-agent-1-0 libpolkit-gobject-1-0 libduktape207 libdbus-1-3 dbus-daemon dbus-system-bus-common)
for deb in "$tmp"/*.deb; do dpkg -x "$deb" "$root"; done
rm -rf "$root"/usr/share/{doc,locale,man} "$root"/{etc,usr/lib}/pam.d
find "$root" -xtype l -delete
for program in "$root"/usr/{bin/{sudo,ssh,pkexec,dbus-daemon},sbin/sshd,lib/polkit-1/polkitd,libexec/sudo/sudoers.so} "$root"/lib/*/security/pam_unix.so; do
	LD_LIBRARY_PATH=$root/lib/x86_64-linux-gnu:$root/usr/lib/x86_64-linux-gnu:$root/usr/libexec/sudo ldd "$program"
done | grep -o '/[^ ]*' | grep -v "^$root" | sort -u | xargs cp -L --parents -t "$root"
# The guest unpacks it. Copied over the guest's tree here, a link in either could lead to the host's files.
tar cf "$tmp/root.tar" --owner 0 --group 0 -C "$root" .
./guest --mem 1024 --timeout 480 --file "$tmp/root.tar" --file "$tracefin:/usr/bin/tracefin" --file "$tmp/tracefin-recorder-amd64" \
	--bin script launchers-guest.sh "$tmp/out"
