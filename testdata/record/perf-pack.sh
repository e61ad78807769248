#!/bin/bash
# Replace testdata/perf with what perf.sh recorded into DIR.
# usage: perf-pack.sh DIR
set -euo pipefail
from=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/.."
rm -rf perf
mkdir -p perf/killed
for file in "$from"/{*.data,*.script,kallsyms-*}; do
	if [[ -d $file ]]; then cp -r "$file" perf/; else zstd -q -19 -o "perf/$(basename "$file").zst" <"$file"; fi
done
for file in "$from"/killed/*; do zstd -q -19 -o "perf/killed/$(basename "$file").zst" <"$file"; done
chmod -R u=rwX,go=rX perf
