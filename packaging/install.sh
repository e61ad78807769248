#!/bin/sh
# Installs a program and its files below $DESTDIR$PREFIX, or with no program removes them.
# usage: PREFIX=FOLDER [DESTDIR=FOLDER] install.sh [PROGRAM]
set -eu
. packaging/facts.sh

# make is given a tilde as it was typed.
case $PREFIX in
\~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
/*) ;;
*) echo "install.sh: PREFIX must be an absolute path, not '$PREFIX'" >&2; exit 2 ;;
esac
PREFIX=${PREFIX%/} DESTDIR=${DESTDIR:-}
share=$DESTDIR$PREFIX/share
# The files and folders that installing made, in that order and without DESTDIR.
manifest=$share/tracefin/manifest

# usage: if_present TOOL ARGUMENT...
if_present() { if command -v "$1" >/dev/null; then "$@"; fi; }

# Renews the desktop's indexes, and removes one that has nothing left to list.
refresh() {
	[ -z "$DESTDIR" ] || return 0
	[ ! -d "$share/mime/packages" ] || if_present update-mime-database "$share/mime"
	if [ -z "$(ls -A "$share/mime/packages" 2>/dev/null)" ]; then
		for index in XMLnamespaces aliases generic-icons globs globs2 icons magic mime.cache subclasses treemagic types version; do
			rm -f "$share/mime/$index"
		done
		rmdir "$share/mime/application" 2>/dev/null || true
	fi
	if [ -n "$(find "$share/applications" -name '*.desktop' 2>/dev/null)" ]; then
		if_present update-desktop-database -q "$share/applications"
	else
		rm -f "$share/applications/mimeinfo.cache"
	fi
	if [ -f "$share/icons/hicolor/icon-theme.cache" ]; then
		if_present gtk-update-icon-cache -q -f -t "$share/icons/hicolor"
	fi
}

remove() {
	made=$(tac "$manifest")
	printf '%s\n' "$made" | while IFS= read -r path; do [ -d "$DESTDIR$path" ] || rm -f "$DESTDIR$path"; done
	rm "$manifest"
	refresh
	# A folder stays if something else has come to use it.
	printf '%s\n' "$made" | while IFS= read -r path; do rmdir "$DESTDIR$path" 2>/dev/null || true; done
}

# usage: make_folder PATH, which prints those that it makes
make_folder() {
	[ ! -d "$DESTDIR$1" ] || return 0
	make_folder "$(dirname "$1")"
	mkdir "$DESTDIR$1"
	printf '%s\n' "$1"
}

if [ $# = 0 ]; then
	[ -f "$manifest" ] || { echo "install.sh: make install has put nothing in $DESTDIR$PREFIX" >&2; exit 1; }
	remove
	exit
fi

staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT
packaging/stage.sh "$1" "$PREFIX" "$staged"
[ ! -f "$manifest" ] || remove
mkdir -p "$DESTDIR/"
made=$(make_folder "$PREFIX/share/tracefin") ||
	{ echo "install.sh: use sudo, or install for yourself with PREFIX=~/.local" >&2; exit 1; }
[ -z "$made" ] || printf '%s\n' "$made" >"$manifest"
(cd "$staged" && find bin share -type f) | while read -r file; do
	make_folder "$(dirname "$PREFIX/$file")"
	printf '%s\n' "$PREFIX/$file"
	install -m "$(stat -c %a "$staged/$file")" "$staged/$file" "$DESTDIR$PREFIX/$file"
done >>"$manifest"
refresh
echo "Installed $DESTDIR$PREFIX/bin/tracefin"
