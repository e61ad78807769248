PREFIX ?= /usr/local
# The scripts read these from the environment, where no character needs quoting.
export PREFIX DESTDIR

RELEASE_FLAGS := -trimpath -ldflags '-s -w'
DIST := $(addprefix dist/tracefin-nogui-,amd64 arm64 armv7)
# The recorders that `record --host` sends to a machine with no tracefin. Any GOARCH can be asked for by name.
RECORDERS := $(addprefix dist/tracefin-recorder-,amd64 arm64 armv7 riscv64)
NOTICES := app/internal/release/notices.txt

.PHONY: install uninstall deb dist $(DIST) recorders always notices notices-check cross

# sudo installs what the user has built: root may have no Go, and would own what it made.
install: $(if $(and $(SUDO_USER),$(wildcard bin/tracefin)),,build recorders)
	packaging/install.sh bin/tracefin

uninstall:
	packaging/install.sh

deb: notices-check recorders
	scripts/need.sh build deb
	go build -buildmode=pie -trimpath -ldflags '-s -w -bindnow' -o bin/tracefin-deb .
	packaging/deb.sh bin/tracefin-deb dist

dist: $(DIST) recorders
	cp $(NOTICES) dist/third-party-licences.txt
	cd dist && sha256sum $(notdir $(DIST) $(RECORDERS)) >SHA256SUMS

$(DIST): dist/tracefin-nogui-%: notices-check
	CGO_ENABLED=0 GOOS=linux GOARCH=$(subst armv7,arm,$*) GOARM=7 go build -tags nogui $(RELEASE_FLAGS) -o $@ .

recorders: $(RECORDERS)

dist/tracefin-recorder-%: always
	CGO_ENABLED=0 GOOS=linux GOARCH=$(subst armv7,arm,$*) GOARM=7 go build $(RELEASE_FLAGS) -o $@ ./app/recorder

# The licences that `tracefin licences` prints. Run it when a module comes or goes.
notices:
	go run ./packaging/notices >$(NOTICES).new
	mv $(NOTICES).new $(NOTICES)

notices-check:
	@go run ./packaging/notices | diff - $(NOTICES) >/dev/null || { echo '$(NOTICES) is out of date: run make notices' >&2; exit 1; }

# With Fyne's ci tag the window's own code compiles too, on a driver that needs no C compiler.
# For macOS Fyne needs Apple's SDK even then, so only the subcommands are built.
cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -tags nogui -o /dev/null .
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -tags ci ./...
	CGO_ENABLED=0 GOOS=linux GOARCH=arm go build -tags nogui -o /dev/null .
