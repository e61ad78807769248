GUEST_KERNEL ?= amd64
GUEST_GOARCH = $(or $(filter arm64 s390x,$(GUEST_KERNEL)),$(if $(filter armhf,$(GUEST_KERNEL)),arm),$(if $(filter i386,$(GUEST_KERNEL)),386),amd64)

.PHONY: guest-perfring

# The perf source's tests against a real kernel, which GUEST_KERNEL names as testdata/record/guest does.
guest-perfring:
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	CGO_ENABLED=0 GOARCH=$(GUEST_GOARCH) go test -c -o $$dir/perfring.test ./loader/capture/perfring && \
	echo 'TRACEFIN_GUEST=1 GOMAXPROCS=4 perfring.test -test.v -test.run Guest' >$$dir/script && \
	testdata/record/guest --kernel $(GUEST_KERNEL) --timeout 90 --bin $$dir/perfring.test $$dir/script $$dir/out
