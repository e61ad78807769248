GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
GOVULNCHECK_VERSION := v1.11.0

.PHONY: build nogui test lint govulncheck bench clean

# The window and the subcommands. The first build compiles GLFW and takes minutes.
build:
	go build -o bin/tracefin .

# The subcommands alone, as a static binary for servers and boards.
nogui:
	CGO_ENABLED=0 go build -tags nogui -o bin/tracefin-nogui .

# The real window is drawn in software, so its tests have the cores to themselves.
test:
	go test -race -timeout 30m -skip 'TestTheRealWindow|TestJourneys' ./...
	go test -race -timeout 30m -run 'TestTheRealWindow|TestJourneys' .

lint: $(GOLANGCI_LINT)
	go vet ./...
	go vet -tags nogui .
	$(GOLANGCI_LINT) run

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

# Asks the Go vulnerability database, or the copy at the URL in VULNDB.
govulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) $(if $(VULNDB),-db '$(VULNDB)') ./...

# docs/performance.md has the method, and the flags that BENCH can hold.
bench: build nogui
	scripts/need.sh bench
	go run ./tools/bench $(BENCH)

include $(wildcard make/*.mk)

clean:
	rm -rf bin dist .bench
