.PHONY: fuzz-formats

# The Perfetto, JSON and archive readers, for FUZZTIME each.
fuzz-formats:
	$(MAKE) fuzz FUZZ='^Fuzz(Perfetto|JSON|Archive|PerfScript)$$$$'
