#!/bin/bash
# Record ../planted again under QEMU, by way of DIR.
# usage: planted-all.sh DIR [amd64 | rt]...
set -euo pipefail
out=$(realpath -m "${1:?usage: planted-all.sh DIR [amd64 | rt]...}"); shift
(($#)) || set -- amd64 rt
cd "$(dirname "$(realpath "$0")")"
mkdir -p ../planted

for kernel; do
	rm -rf "${out:?}/$kernel"
	./planted-guest.sh "$out" "$kernel" --append no_hash_pointers --timeout 500 --file lib.sh planted.sh "$out/$kernel"
	[[ ! -f $out/$kernel/FAILED ]] || { cat "$out/$kernel/FAILED" >&2; exit 1; }
	install -m 644 "$out/$kernel"/*.dat ../planted
done
{ printf 'file\tkernel\tfinding\tvictim\tculprit\twhy\tkind\tname\ttime\n'; sort "$out"/*/truth.*.tsv; } >../planted/truth.tsv
cp ../planted/inversion.plain.dat ../../assets/sample.dat
