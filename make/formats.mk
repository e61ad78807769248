.PHONY: fuzz-formats

# The Perfetto, JSON, archive and perf script readers, for FUZZTIME each.
fuzz-formats:
	$(MAKE) fuzz FUZZ='^Fuzz(Perfetto|JSON|Archive|PerfScript)$$$$'
