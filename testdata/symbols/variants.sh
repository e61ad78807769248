#!/bin/bash
# Make in DIR/variants the other forms that DIR/opt/x86's symbols can take, and stand-ins for a kernel and a module.
# usage: variants.sh DIR
set -euo pipefail
source=$(dirname "$(realpath "$0")")
mkdir -p "$1/variants" && cd "$1/variants"
strip -o stripped ../opt/x86/shapes
objcopy --only-keep-debug --compress-debug-sections ../opt/x86/shapes shapes.debug
nm -S ../opt/x86/shapes >shapes.nm
objcopy --only-keep-debug -S -K main ../opt/x86/shapes mini && xz -f mini
objcopy --add-section .gnu_debugdata=mini.xz stripped with-mini && rm mini.xz

flags=(-g -O2 "-fdebug-prefix-map=$source=/src" -nostdlib "$source/mix.c")
gcc "${flags[@]}" -gdwarf-4 -shared -fPIC -Wl,--build-id=none,-z,noseparate-code -o linked
objcopy --only-keep-debug linked linked.dbg
objcopy -S --add-gnu-debuglink=linked.dbg linked
gcc "${flags[@]}" -static -mcmodel=kernel -fno-pie -Wl,--build-id,-n,-e,mix,-Ttext-segment=0xffffffff81000000,--defsym=_text=mix -o vmlinux
gcc "${flags[@]}" -r -Wl,--build-id -o mix.ko
