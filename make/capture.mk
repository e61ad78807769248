# Kernels as testdata/record/guest names them, and a pattern of the checks to run.
CAPTURE_KERNELS ?= amd64 6.12 rt arm64
CAPTURE_RUN ?= .

.PHONY: check-capture

# Live capture on real kernels, under QEMU. docs/capture-checks.md has the method.
check-capture:
	scripts/need.sh guest
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && echo '$(CAPTURE_RUN)' >$$dir/run && status=0 && \
	guest() { testdata/record/guest --mem 1024 --timeout 900 --bin $$dir/tracefin --bin $$dir/guestcheck.test --file $$dir/run \
		"$$@" loader/capture/guestcheck/guest.sh $$dir/out || status=1; } && \
	for kernel in $(CAPTURE_KERNELS); do \
		export CGO_ENABLED=0 GOARCH=amd64; [ $$kernel != arm64 ] || GOARCH=arm64; \
		go build -tags nogui -o $$dir/tracefin . && go test -c -o $$dir/guestcheck.test ./loader/capture/guestcheck || exit; \
		guest --kernel $$kernel; \
		if echo TestCostBesideTraceCmd | grep -Eqf $$dir/run; then guest --kernel $$kernel --cpus 1 --icount 1 --cpu EPYC; fi; \
		if [ $$kernel = amd64 ] && echo TestPlanted | grep -Eqf $$dir/run; then \
			testdata/record/planted-guest.sh $$dir/planted $$kernel --mem 1024 --timeout 1800 --bin $$dir/tracefin --bin $$dir/guestcheck.test \
				loader/capture/guestcheck/planted.sh $$dir/out || status=1; \
		fi; \
	done; exit $$status
