# Linux 6.12 with trace-cmd 3.3: large sub-buffers and zlib.
. /in/lib.sh
symbols none
record subbuf-16k-v7-zstd.dat $ZSTD -s 100000 --subbuf-size 16 -e sched load marks 30
record subbuf-64k-v6.dat $V6 -s 100000 --subbuf-size 64 -e sched load mix 40 1
echo 4 >$T/buffer_subbuf_size_kb
record subbuf-mixed-v7.dat $V7 -s 100000 $SCHED -B wide --subbuf-size 32 -e raw_syscalls load mix 30 2
record instances-v7-zlib.dat --file-version 7 --compression zlib -s 100000 $SCHED -B irqs -e irq load mix 40 3
convert instances-v7-zlib.dat instances-v7-zlib.plain $V7
