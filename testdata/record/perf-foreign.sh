#!/bin/bash
# Gather Debian's perf for another architecture, with the libraries that it loads, into DIR.
# usage: perf-foreign.sh ARCH DIR
set -euo pipefail
arch=$1 out=$(realpath -m "$2")
tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT
mkdir -p "$tmp/lists/partial" "$out"
cd "$tmp"
apt=(-qq -oAPT::Architecture="$arch" -oAPT::Architectures="$arch" -oAPT::Sandbox::User="$(id -un)"
	-oDir::State::Lists="$tmp/lists" -oDir::State::status=/dev/null -oDir::Cache="$tmp/lists/partial" -oAPT::Update::Post-Invoke::=)
apt-get "${apt[@]}" update
mapfile -t libraries < <(apt-cache "${apt[@]}" depends -i --recurse linux-perf | grep -E '^(lib|zlib)' | grep -v : | sort -u)
apt-get "${apt[@]}" download linux-perf "${libraries[@]}"
for deb in *.deb; do dpkg -x "$deb" root; done

gather() {
	local name
	cp -L "$1" "$out/"
	for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		[[ -e $out/$name || $name == ld* ]] || gather "$(find root -name "$name" -print -quit)"
	done
}
gather root/usr/bin/perf
