# A capture's journal whose frames hold several pages. Needs --bin tracefin, a static build.
# The second name keeps the journal once the file is saved.
tracefin record -F -e syscalls:sys_enter_write -f 'count == 7' -o saved.dat -- \
	sh -c 'ln saved.dat.journal v3.journal; dd if=/dev/zero of=/dev/null bs=7 count=3000'
