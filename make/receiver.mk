.PHONY: guest-launchers

# `tracefin record` through the real sudo, pkexec and ssh, in a guest.
guest-launchers:
	testdata/record/launchers.sh
