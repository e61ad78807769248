PERFETTO_SIZE ?= 5GB

.PHONY: fuzz-formats bench-perfetto

# The Perfetto, JSON and archive readers, for FUZZTIME each.
fuzz-formats:
	$(MAKE) fuzz FUZZ='^Fuzz(Perfetto|JSON|Archive)$$$$'

# Tiles the real trace PERFETTO to PERFETTO_SIZE, and times its load against the floor.
bench-perfetto:
	@test -n "$(PERFETTO)" || { echo 'name a trace with ftrace events: make bench-perfetto PERFETTO=FILE' >&2; exit 2; }
	folder=$$(mktemp -d -p "$${TMPDIR:-/var/tmp}") && trap 'rm -r "$$folder"' EXIT && \
		go run ./tools/perfettobench -tile $(PERFETTO_SIZE) -o "$$folder/tiled" "$(PERFETTO)" && go run ./tools/perfettobench "$$folder/tiled"
