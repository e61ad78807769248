FUZZTIME ?= 10m
FUZZ ?= .
SWEEP_PLACES ?= 300

.PHONY: fuzz sweep

# Each fuzz target whose name matches FUZZ, in turn. A finding does not stop the others.
fuzz:
	@failed=; \
	for file in $$(grep -rl --include='*_test.go' '^func Fuzz' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' $$file | grep -E '$(FUZZ)'); do \
			echo "$$(dirname $$file) $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5s $$(dirname $$file) || failed="$$failed $$target"; \
		done; \
	done; \
	test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

# The tests that cut and corrupt each fixture, at hundreds of places and not a few.
sweep:
	SWEEP_PLACES=$(SWEEP_PLACES) go test -timeout 2h -run Sweep ./loader/...
