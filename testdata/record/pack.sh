#!/bin/bash
# Copy recordings into testdata/, and write their expected output.
# usage: pack.sh DIR     (DIR as all.sh fills it)
set -euo pipefail
from=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/.."
mkdir -p expected
squeeze() { zstd -q -f -15 -o "$1"; }

for file in "$from"/{core,latency,features,foreign,new,features-6.12}/*.dat; do
	[[ -f $file ]] || continue
	name=$(basename "$file" .dat) readable=$file
	[[ $file == */features-6.12/* ]] && name+=-6.12
	case $name in
	player) cp "$file" manual/; continue ;;
	sched-full-* | function-6.12 | user-stacks-6.12) continue ;;
	*-zlib) readable=${file%.dat}.plain ;; # trace-cmd 3.1.6 has no zlib, so it reads an uncompressed twin.
	esac
	if [[ $name == *-v[67] ]]; then squeeze "$name.dat.zst" <"$file"; else cp "$file" "$name.dat"; fi
	if [[ $name == latency-* ]]; then
		# trace-cmd prints the stored text between a "cpus=" line and a newline of its own.
		trace-cmd report "$file" | tail -n +2 | head -c -1 | squeeze "expected/$name.latency.zst"
	else
		trace-cmd report -t -N "$readable" | squeeze "expected/$name.report.zst"
	fi
	[[ ! -f ${file%.dat}.kernel.txt ]] || squeeze "expected/$name.kernel.zst" <"${file%.dat}.kernel.txt"
done
if [[ -d $from/text ]]; then
	mkdir -p text
	for file in "$from"/text/*.txt; do squeeze "text/$(basename "$file").zst" <"$file"; done
	cp "$from"/text/*.dat text
	# Given both CPUs at once, trace-cmd 3.1.6 can pair one's entry with the other's exit.
	for cpu in 0 1; do
		trace-cmd split -C $cpu -i text/graph.dat -o "$from/text/one-cpu" >/dev/null
		trace-cmd report -t "$from/text/one-cpu.1"
	done | squeeze text/graph-report.txt.zst
	trace-cmd report -t text/mixed.dat | squeeze text/mixed-report.txt.zst
	trace-cmd report -l --ts-diff text/mixed.dat | squeeze text/mixed-report-latency.txt.zst
	trace-cmd report -R text/mixed.dat | squeeze text/mixed-report-raw.txt.zst
	chmod 644 text/*
fi
chmod 644 ./*.dat ./*.zst expected/*
./record/perf-pack.sh "$from/perf"
