#!/bin/sh
# Fills a folder with what belongs below a prefix.
# usage: stage.sh PROGRAM PREFIX FOLDER
set -eu
. packaging/facts.sh
program=$1 prefix=$2 share=$3/share

# usage: put FILE, with its contents on standard input
put() { mkdir -p "$(dirname "$share/$1")" && cat >"$share/$1"; }
# usage: ask FILE ARGUMENT...
ask() { file=$1 && shift && put "$file" </dev/null && "$program" "$@" >"$share/$file"; }

# A desktop's PATH may lack the prefix. Exec is quoted only if it must be, since
# xdg-open on a bare window manager cannot read quotes.
command=$prefix/bin/tracefin
case $command in
*[!A-Za-z0-9/._+-]*) command=\"$(printf %s "$command" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')\" ;;
esac
COMMAND=$command awk '/^Exec=/ { $0 = "Exec=" ENVIRON["COMMAND"] " %F" } 1' packaging/$id.desktop | put applications/$id.desktop

install -D "$program" "$3/bin/tracefin"
put icons/hicolor/scalable/apps/$id.svg <assets/icon.svg
put mime/packages/$id.xml <packaging/$id.mime.xml
sed "s/@VERSION@/$(version_of "$program")/; s/@DATE@/$(date -u -d "@$SOURCE_DATE_EPOCH" +%F)/" packaging/$id.metainfo.xml |
	put metainfo/$id.metainfo.xml
ask man/man1/tracefin.1 manual
ask bash-completion/completions/tracefin completion bash
ask fish/vendor_completions.d/tracefin.fish completion fish
ask doc/tracefin/third-party-licences.txt licences
# They are for other machines, so here they are data.
for recorder in dist/tracefin-recorder-*; do
	[ ! -f "$recorder" ] || put "tracefin/${recorder#dist/}" <"$recorder"
done
find README.md CHANGELOG.md docs -type f | while read -r page; do put "doc/tracefin/$page" <"$page"; done

# polkit reads no other prefix, and a program that a user can change must have no policy.
if [ "$prefix" = /usr ]; then
	put polkit-1/actions/$id.policy <packaging/$id.policy
fi
ask zsh/site-functions/_tracefin completion zsh
