package ctf

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/model"
)

// A CPU's lane merges several channels, so where one lacks events the rows of the
// others go on. Such a gap is therefore a span of time, and not a place among rows.

// isNearlyFull reports whether a record at a position may follow one that was
// dropped. While no other packet is free, LTTng still writes the records that fit.
func (p *packet) isNearlyFull(position uint64) bool {
	const usualRecordBits = 8 * 256
	return position+usualRecordBits > p.content
}

// endOf returns the time that a packet was closed at, or the end of time if it does not tell.
func (c *channel) endOf(p *packet) model.Time {
	if p.unfinished || !p.Has(schema.EndTimestamp) {
		return model.MaxTime
	}
	return c.time(p.Value(schema.EndTimestamp))
}

// mayHaveWrapped is true of the first packet from an LTTng that did not yet number them.
func (c *channel) mayHaveWrapped(p *packet) bool {
	return c.lttng && !c.after.started && !p.Has(schema.Sequence)
}

func (c *channel) addGap(from, to model.Time, reason model.GapReason) {
	if n := len(c.gaps); n > 0 && c.gaps[n-1].Reason == reason && from <= c.gaps[n-1].Span.Last {
		c.gaps[n-1].Span.Last = max(c.gaps[n-1].Span.Last, to)
	} else if from < to {
		c.gaps = append(c.gaps, model.Gap{Span: model.Span{First: from, Last: to}, Reason: reason})
	}
}

// findGaps notes what is missing before and within a packet, which is not yet part of the history.
func (c *channel) findGaps(file *dataFile, p *packet, beginClock uint64, times recordTimes) {
	begin, end, first := c.time(beginClock), c.endOf(p), !c.after.started
	discards := c.after.discards(p) > 0
	switch {
	case c.pending != nil:
		c.addGap(c.trusted, begin, model.GapDamage)
	case first && file.ring != nil && file.ring.Earlier > 0 && !file.ring.Overwrites:
		c.addGap(c.trusted, begin, model.GapLeftOut)
	// A stream's very first packet is opened ahead of time, and any other by its first record.
	case first && (p.Value(schema.Sequence) > 0 && c.lttng || file.ring != nil && file.ring.Earlier > 0),
		c.mayHaveWrapped(p) && times.count > 0 && times.first == beginClock:
		c.addGap(c.trusted, begin, model.GapWrapped)
	case c.broken && !p.cut:
		c.addGap(c.trusted, begin, model.GapDamage)
	case c.after.skips(p) || discards && !first:
		c.addGap(c.trusted, begin, model.GapLost)
	}
	if end == model.MaxTime {
		end = max(begin, c.time(times.last))
	}
	if discards {
		c.addGap(c.time(times.roomy), end, model.GapLost)
	}
	if c.trusted = end; p.cut {
		c.trusted = c.time(times.last)
	}
}

// gapsOf returns what is known to be missing from a trace's channels.
func (t *trace) gapsOf(channels []*channel) (gaps []model.Gap) {
	// A snapshot copies one ring after another while tracing goes on.
	snapshot, latest := strings.Contains(t.folders[0], "snapshot"), model.MinTime
	for _, c := range channels {
		snapshot, latest = snapshot || len(c.gaps) > 0 && c.gaps[0].Reason == model.GapWrapped, max(latest, c.trusted)
	}
	for _, c := range channels {
		if snapshot && c.lttng && t.recovery.rings == 0 && c.trusted < latest {
			c.addGap(c.trusted, model.MaxTime, model.GapCutShort)
		}
		for _, gap := range c.gaps {
			// A channel with no CPU of its own is all CPUs'.
			gap.CPU = c.cpu
			gaps = append(gaps, gap)
		}
	}
	gaps = append(gaps, t.unreadCPUs()...)
	slices.SortStableFunc(gaps, func(a, b model.Gap) int { return cmp.Compare(a.Span.First, b.Span.First) })
	return gaps
}

// unreadCPUs goes by LTTng's names for files, CHANNEL_CPU. A stream that is split
// over several files tells of a missing one by the numbers of its packets.
func (t *trace) unreadCPUs() (gaps []model.Gap) {
	cpuOf := func(name string) int {
		cpu, err := strconv.ParseUint(name[strings.LastIndexByte(name, '_')+1:], 10, 16)
		if err != nil {
			return noCPU
		}
		return int(cpu)
	}
	read := map[string]bool{}
	for _, file := range t.files {
		if read[filepath.Base(file.name)] = true; cpuOf(file.name) != writerOf(&file.first).cpu {
			return nil
		}
	}
	for _, name := range t.unread {
		if !read[name] && cpuOf(name) != noCPU {
			gaps = append(gaps, model.Gap{CPU: cpuOf(name), Span: model.AllTime(), Reason: model.GapDamage})
		}
	}
	return gaps
}
