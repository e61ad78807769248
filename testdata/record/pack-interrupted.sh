#!/bin/bash
# Copy what interrupted.sh recorded into testdata/interrupted, with its expected output.
# usage: pack-interrupted.sh DIR
set -euo pipefail
from=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/.."
mkdir -p interrupted
squeeze() { zstd -q -f -15 -o "interrupted/$1.zst"; }

for file in "$from"/killed/*; do squeeze "$(basename "$file")" <"$file"; done
for name in full-v6 full-v7; do squeeze $name.dat <"$from/$name/trace.dat"; done
trace-cmd report -t -N "$from/restored.dat" | squeeze top.report
trace-cmd report -t -N "$from/restored-irqs.dat" | squeeze irqs.report
chmod 644 interrupted/*
