#!/bin/bash
# Build printk_demo.ko for the kernel that "guest --kernel amd64" boots. Nothing is installed.
# usage: module.sh DIR
set -euo pipefail
src=$(dirname "$(realpath "$0")")/printk dir=$(realpath -m "$1")
mkdir -p "$dir"; cd "$dir"
deps() { apt-cache depends -i "$1" | awk '/Depends: linux-(headers|kbuild)/ {print $2}'; }
headers=$(deps linux-headers-amd64)
apt-get -qq -oAPT::Sandbox::User="$(id -un)" download "$headers" $(deps "$headers")
for deb in ./*.deb; do dpkg -x "$deb" root; done
sed -i "s, /usr/src/, $dir/root/usr/src/," "root/usr/src/$headers/Makefile"
cp -rT "$src" printk
make -s -C "root/usr/src/$headers" M="$dir/printk" CONFIG_DEBUG_INFO_BTF_MODULES= modules
strip -g -o printk_demo.ko printk/printk_demo.ko
