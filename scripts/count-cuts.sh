#!/bin/bash
# Cuts each trace.dat in testdata at evenly spaced places, and counts the cut files
# that tracefin and trace-cmd each get events from.
# usage: count-cuts.sh TRACEFIN [PLACES]
set -euo pipefail
tracefin=$(realpath "${1:?usage: count-cuts.sh TRACEFIN [PLACES]}") places=${2:-10}
cd "$(dirname "$0")/../testdata"
tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT

event='\[[0-9]+\] +[0-9.]+:|[0-9] ?us.? ?[:|] '
ours() { "$tracefin" report "$1" 2>/dev/null | grep -aqE "$event"; }
theirs() { timeout 20 trace-cmd report -N "$1" 2>/dev/null | grep -aqE "$event"; }
set +o pipefail

declare -A cuts by_us by_them
for file in *.dat *.dat.zst; do
	zstd -qdcf "$file" >"$tmp/whole"
	# A file that either cannot read whole would say nothing about cuts.
	if ! ours "$tmp/whole" || ! theirs "$tmp/whole"; then continue; fi
	kind="version $(head -c 11 "$tmp/whole" | tail -c 1)" size=$(wc -c <"$tmp/whole")
	for ((i = 1; i <= places; i++)); do
		head -c $((size * i / (places + 1))) "$tmp/whole" >"$tmp/cut"
		cuts[$kind]=$((${cuts[$kind]-0} + 1))
		if ours "$tmp/cut"; then by_us[$kind]=$((${by_us[$kind]-0} + 1)); fi
		if theirs "$tmp/cut"; then by_them[$kind]=$((${by_them[$kind]-0} + 1)); fi
	done
done
printf '%-10s %9s %9s %9s\n' '' 'cut files' tracefin trace-cmd
for kind in 'version 6' 'version 7'; do
	printf '%-10s %9d %9d %9d\n' "$kind" "${cuts[$kind]}" "${by_us[$kind]-0}" "${by_them[$kind]-0}"
done
