#!/bin/sh
# Installs those of the named groups of Debian packages that are missing.
# usage: need.sh build|test|bench|deb|guest...
set -eu

wanted=
for group; do
	case $group in
	build) wanted="$wanted ca-certificates gcc libc6-dev make pkg-config libgl1-mesa-dev libgl1-mesa-dri xorg-dev libxkbcommon-dev" ;;
	test) wanted="$wanted xvfb openbox xdotool xclip appstream desktop-file-utils groff-base libglib2.0-bin shared-mime-info trace-cmd" ;;
	bench) wanted="$wanted xvfb trace-cmd kernelshark libkshark-dev libtracecmd-dev libjson-c-dev linux-perf babeltrace2" ;;
	deb) wanted="$wanted dpkg-dev" ;;
	guest) wanted="$wanted qemu-system-x86 qemu-system-arm cpio xz-utils" ;;
	*) echo "need.sh: there is no group $group" >&2; exit 2 ;;
	esac
done

if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian. If the next step fails, install the equivalents of:$wanted" >&2
	exit 0
fi
missing=
for package in $wanted; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing" >&2
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # The list is split on purpose.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
