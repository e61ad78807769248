SOAK ?= 10m
SEED ?= 1

.PHONY: soak screenshots

# A user who opens, zooms, filters, searches, appends, cancels and closes at random.
soak:
	go test -race -count 1 -timeout 0 -v -run '^TestSoak$$' ./app/internal/window -soak $(SOAK) -seed $(SEED)

# The pictures in docs, taken of the real window under Xvfb.
screenshots:
	scripts/need.sh build test
	go test -count 1 -run '^TestScreenshots$$' . -screenshots $(CURDIR)/docs
