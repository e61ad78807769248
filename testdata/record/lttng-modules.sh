#!/bin/bash
# Build LTTng's kernel tracer, with a few of its probes, for the kernel that "guest --kernel amd64" boots.
# DIR/lib/modules is then for the guest. Nothing is installed.
# usage: lttng-modules.sh DIR
set -euo pipefail
dir=$(realpath -m "$1")
mkdir -p "$dir"; cd "$dir"
deps() { apt-cache depends -i "$1" | awk '/Depends: linux-(headers|kbuild)/ {print $2}'; }
headers=$(deps linux-headers-amd64)
release=${headers#linux-headers-}
apt-get -qq -oAPT::Sandbox::User="$(id -un)" download lttng-modules-dkms "$headers" $(deps "$headers")
for deb in ./*.deb; do dpkg -x "$deb" root; done
sed -i "s, /usr/src/, $dir/root/usr/src/," "root/usr/src/$headers/Makefile"
source=$(echo "$dir"/root/usr/src/lttng-modules-*)
sed -i -E '/obj-.*lttng-probe-/{/lttng-probe-(sched|irq|statedump)\.o/!s/obj-\$\(CONFIG_LTTNG\)/unused/}' "$source/src/probes/Kbuild"
sed -i '/tests\//d' "$source/src/Kbuild"
make -s -j2 -C "$source" KERNELDIR="$dir/root/usr/src/$headers" CONFIG_DEBUG_INFO_BTF_MODULES= KCFLAGS=-g0 modules
mkdir -p "lib/modules/$release"
find "$source" -name '*.ko' -exec cp -t "lib/modules/$release" {} +
# libkmod refuses a folder whose index of built-in modules is empty.
echo kernel/none.ko >"lib/modules/$release/modules.builtin"
printf 'none.alias=none\0' >"lib/modules/$release/modules.builtin.modinfo"
: >"lib/modules/$release/modules.order"
depmod -b "$dir" "$release"
