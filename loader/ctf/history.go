package ctf

import "github.com/tracefin/tracefin/loader/ctf/schema"

// history is what a packet needs to know of those before it.
type history struct {
	started                    bool
	clock, sequence, discarded uint64
}

// skips reports whether whole packets are missing before this one.
func (h *history) skips(p *packet) bool {
	return h.started && p.Has(schema.Sequence) && p.Since(schema.Sequence, h.sequence) > 1
}

// discards returns the number of events dropped while a packet was open. The
// packet holds a running total, whose start is lost with the first packets.
func (h *history) discards(p *packet) uint64 {
	if p.unfinished || !h.started && p.Value(schema.Sequence) > 0 {
		return 0
	}
	// A total that went down has not gone nearly all the way round.
	if rise := p.Since(schema.Discarded, h.discarded); p.Value(schema.Discarded) >= h.discarded || rise < 1<<31 {
		return rise
	}
	return 0
}

// pass moves on over a packet, given the latest clock value read in it.
func (h *history) pass(p *packet, clock uint64) {
	h.started, h.clock, h.sequence = true, clock, p.Value(schema.Sequence)
	if !p.unfinished {
		h.clock, h.discarded = max(clock, p.Value(schema.EndTimestamp)), p.Value(schema.Discarded)
	}
}
