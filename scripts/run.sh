#!/bin/sh
# Installs what is missing, builds tracefin, and opens the given files or else the sample.
set -eu
top=$(cd "$(dirname "$0")/.." && pwd)
"$top/scripts/need.sh" build
make -s -C "$top" build
[ $# -gt 0 ] || set -- "$top/assets/sample.dat"
exec "$top/bin/tracefin" "$@"
