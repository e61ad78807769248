#!/bin/bash
# Record everything again under QEMU, into DIR, then replace testdata/.
# usage: all.sh DIR [big]     "big" also records DIR/big/big-10m.dat, which stays out of the repository.
set -euo pipefail
out=$(realpath -m "${1:?usage: all.sh DIR [big]}")
build=$out/build
cd "$(dirname "$(realpath "$0")")"
PATH=$PATH:/usr/sbin:/sbin

mkdir -p "$build"
gcc -w -O1 -fno-omit-frame-pointer -static -pthread load.c -o "$build/load"
./module.sh "$build/module"
truncate -s 8M "$build/ext4.img"
mkfs.ext4 -q -F "$build/ext4.img"

record() { # RECIPE FOLDER [GUEST OPTION]...
	local recipe=$1 dir=$out/$2 tries=3 status; shift 2
	echo "== $recipe $* (${SECONDS}s)"
	# Pointers are unhashed at boot: with the hash-ptr option off, Linux 6.1 on x86 and s390 drops each event's first %s.
	until rm -f "$dir/FAILED"; ./guest --timeout 900 --append no_hash_pointers --file lib.sh --bin "$build/load" "$@" "$recipe.sh" "$dir"; do
		status=$?
		# An emulated kernel now and then dies on an int3 while it patches its own code.
		((status == 125 && --tries > 0)) || exit $status
	done
	[[ ! -f $dir/FAILED ]] || { cat "$dir/FAILED" >&2; exit 1; }
}
rt=(--bin hackbench --bin cyclictest)
disk=(--mem 1024 --file "$build/ext4.img" --module loop --module crc32c_generic --module ext4)

record core core --cpus 4 "${rt[@]}"
record player core --cpus 4 "${rt[@]}"
record features features --mem 1024 --file "$build/module/printk_demo.ko"
record events features "${disk[@]}"
record new new --kernel 6.12 --suite trixie
record rt latency --kernel rt "${rt[@]}"
record late latency --kernel rt
record text text --append log_buf_len=4M --append loglevel=0
record interrupted interrupted
./pack-interrupted.sh "$out/interrupted"
record kvm features --cpu EPYC --module kvm_amd
record perf perf --mem 1024 --bin perf
record perf-killed perf --mem 1024 --bin perf
./perf-foreign.sh s390x "$build/perf-s390x"
record perf perf --mem 1024 --kernel s390x --file "$build/perf-s390x:/opt/perf"
for kernel in s390x armhf ppc64el arm64; do record foreign foreign --kernel $kernel --mem 1024; done
for recipe in features events; do record $recipe features-6.12 --kernel 6.12 --suite trixie "${disk[@]}"; done
for recipe in latency latency-long; do record $recipe latency --kernel rt "${rt[@]}"; done
./lttng-modules.sh "$build/lttng"
gcc -Iust ust/app.c -o "$build/ust-app" -pthread -llttng-ust -ldl
gcc -finstrument-functions -pthread ust/calls.c -o "$build/ust-calls"
libs=/usr/lib/x86_64-linux-gnu
record lttng ctf --mem 1024 --bin "$build/ust-app" --bin "$build/ust-calls" --bin perf --bin lttng --bin lttng-sessiond \
	--bin $libs/lttng/libexec/lttng-consumerd --file /usr/share/xml/lttng:/usr/share/xml/lttng \
	--file "$build/lttng/lib/modules:/lib/modules" --file $libs/liblttng-ust-cyg-profile.so:/in/cyg-profile.so
./pack-ctf.sh "$out/ctf"
if [[ ${2-} == big ]]; then
	record big big --mem 1500 "${rt[@]}"
	trace-cmd convert -i "$out/big/big-10m-v6.dat" -o "$out/big/big-10m.dat" --file-version 7 --compression zstd
fi
./pack.sh "$out"
