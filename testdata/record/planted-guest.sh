#!/bin/bash
# Boot a guest that has the program planted and /in/planted_faults.ko, which are built in DIR.
# usage: planted-guest.sh DIR amd64|rt [OPTION OF guest]... SCRIPT OUTDIR
set -euo pipefail
here=$(dirname "$(realpath "$0")") out=$(realpath -m "$1") kernel=$2; shift 2
mkdir -p "$out/headers"
gcc -Wall -O1 -static -pthread "$here/planted.c" -o "$out/planted"

deps() { apt-cache depends -i "$1" | awk '/Depends: linux-(headers|kbuild)/ {print $2}'; }
flavour=${kernel%amd64}
headers=$(deps "linux-headers-${flavour:+$flavour-}amd64")
tree=$out/headers/root/usr/src/$headers
[[ -d $tree ]] || (
	cd "$out/headers"
	apt-get -qq -oAPT::Sandbox::User="$(id -un)" download "$headers" $(deps "$headers")
	for deb in ./*.deb; do dpkg -x "$deb" root; rm "$deb"; done
)
sed -i "s, /usr/src/, $out/headers/root/usr/src/," "$tree/Makefile"
cp -urT "$here/faults" "$out/faults-$kernel"
make -s -C "$tree" M="$out/faults-$kernel" CONFIG_DEBUG_INFO_BTF_MODULES= modules

# Time counts instructions, so the host's load plants nothing. Booting so with two CPUs hangs.
exec "$here/guest" --kernel "$kernel" --icount 0 --append maxcpus=1 \
	--module crct10dif_generic --module crc64_rocksoft_generic --module sd_mod --module scsi_debug \
	--file "$out/faults-$kernel/planted_faults.ko" --bin "$out/planted" "$@"
