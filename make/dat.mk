.PHONY: count-cuts

# How many cut trace.dat files tracefin and trace-cmd each get events from.
count-cuts: nogui
	scripts/count-cuts.sh bin/tracefin-nogui
