#!/bin/bash
# Pack the folders that lttng.sh recorded into testdata/ctf/, each with babeltrace2's text for it.
# usage: pack-ctf.sh DIR
set -euo pipefail
from=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/.."
mkdir -p ctf
scratch=$(mktemp -d); trap 'rm -rf "$scratch"' EXIT

for folder in "$from"/*/; do
	name=$(basename "$folder") readable=$folder
	tar -c --sort=name --owner=0 --group=0 --mtime=@0 -C "$folder" . | zstd -q -f -15 -o "ctf/$name.tar.zst"
	if [[ $name == crash-* ]]; then
		readable=$scratch/$name
		lttng-crash --extract "$readable" "$folder"
	fi
	# Its warnings tell of the losses, and follow the events.
	babeltrace2 --clock-seconds --no-delta --names=scope,context,payload --fields=emf "$readable" >"$scratch/events" 2>"$scratch/warnings"
	sed 's/ in trace .*//' "$scratch/warnings" | cat "$scratch/events" - | zstd -q -f -15 -o "ctf/$name.txt.zst"
done
chmod 644 ctf/*
