#!/bin/bash
# Make programs.tar.zst and coverage.tar.zst again. It needs g++-aarch64-linux-gnu, and
# ARM64_PERF, a folder into which Debian's linux-perf for arm64 and its libraries were unpacked.
# usage: record.sh ARM64_PERF
set -euo pipefail
perf=$(realpath "$1") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$(dirname "$(realpath "$0")")"

build() { # NAME PREFIX FLAG...
	local out=$work/programs/opt/$1 flags=(-g -O2 "-fdebug-prefix-map=$PWD=/src" "${@:3}")
	mkdir -p "$out"
	"${2}gcc" "${flags[@]}" -shared -fPIC -o "$out/libmix.so" mix.c
	"${2}g++" "${flags[@]}" -pie -fPIE -o "$out/shapes" shapes.cc -L"$out" -lmix -Wl,-rpath,"\$ORIGIN" -Wl,--as-needed
}
build x86 ""
build fp "" -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
build arm aarch64-linux-gnu- -fomit-frame-pointer -Wl,-z,max-page-size=4096
./variants.sh "$work/programs"

guest=(../record/guest --mem 1024 --file "$work/programs/opt:/opt")
"${guest[@]}" --bin perf guest.sh "$work/out"
"${guest[@]}" --kernel arm64 --file "$perf:/p" guest.sh "$work/out"
mv "$work"/out/*-{dwarf,fp}.* "$work/programs"
tar -C "$work/programs" -c . | zstd -q -19 -f -o programs.tar.zst
tar -C "$work/out" -c . | zstd -q -19 -f -o coverage.tar.zst
