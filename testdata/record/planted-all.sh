#!/bin/bash
# Record ../planted again under QEMU, by way of DIR.
# usage: planted-all.sh DIR [amd64 | rt]...
set -euo pipefail
out=$(realpath -m "${1:?usage: planted-all.sh DIR [amd64 | rt]...}"); shift
(($#)) || set -- amd64 rt
cd "$(dirname "$(realpath "$0")")"
mkdir -p "$out/headers" ../planted
gcc -Wall -O1 -static -pthread planted.c -o "$out/planted"
deps() { apt-cache depends -i "$1" | awk '/Depends: linux-(headers|kbuild)/ {print $2}'; }

for kernel; do
	flavour=${kernel%amd64}
	headers=$(deps "linux-headers-${flavour:+$flavour-}amd64")
	tree=$out/headers/root/usr/src/$headers
	[[ -d $tree ]] || (
		cd "$out/headers"
		apt-get -qq -oAPT::Sandbox::User="$(id -un)" download "$headers" $(deps "$headers")
		for deb in ./*.deb; do dpkg -x "$deb" root; rm "$deb"; done
	)
	sed -i "s, /usr/src/, $out/headers/root/usr/src/," "$tree/Makefile"
	cp -rT faults "$out/faults-$kernel"
	make -s -C "$tree" M="$out/faults-$kernel" CONFIG_DEBUG_INFO_BTF_MODULES= modules

	# Time counts instructions, so the host's load plants nothing. Booting so with two CPUs hangs.
	rm -rf "${out:?}/$kernel"
	./guest --kernel "$kernel" --icount 0 --append maxcpus=1 --append no_hash_pointers --timeout 500 \
		--module crct10dif_generic --module crc64_rocksoft_generic --module sd_mod --module scsi_debug \
		--file lib.sh --file "$out/faults-$kernel/planted_faults.ko" --bin "$out/planted" planted.sh "$out/$kernel"
	[[ ! -f $out/$kernel/FAILED ]] || { cat "$out/$kernel/FAILED" >&2; exit 1; }
	install -m 644 "$out/$kernel"/*.dat ../planted
done
{ printf 'file\tkernel\tfinding\tvictim\tculprit\twhy\tkind\tname\ttime\n'; sort "$out"/*/truth.*.tsv; } >../planted/truth.tsv
