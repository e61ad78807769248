// Package describe puts a trace's totals and a stream's facts into words, for
// both the window and `tracefin info`.
package describe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Count returns a number and its noun, such as "1,204 events".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// View sums up a view in one line.
func View(view *stream.View) string {
	totals := view.Totals()
	parts := []string{Count(totals.Events, "event"), Count(int64(len(view.Streams())), "stream")}
	if totals.Events == 0 {
		parts[0] = "no events"
	}
	if totals.Losses > 0 {
		parts = append(parts, Losses(totals))
	}
	if gaps := len(view.UnlistedGaps()); gaps > 0 {
		parts = append(parts, Count(int64(gaps), "gap"))
	}
	return strings.Join(parts, " · ")
}

// Losses says how many events were lost, and in how many places.
func Losses(totals stream.Totals) string {
	if totals.Lost == 0 {
		return "events lost in " + Count(totals.Losses, "place")
	}
	return humanize.Comma(totals.Lost) + " lost in " + Count(totals.Losses, "place")
}

// Stream lists a stream's totals and details. The values are not yet printable.
func Stream(view *stream.View, s *stream.Stream) []stream.Detail {
	totals := view.StreamTotals(s)
	facts := []stream.Detail{{Name: "events", Value: "none"}}
	add := func(name, value string) { facts = append(facts, stream.Detail{Name: name, Value: value}) }
	if totals.Events > 0 {
		facts[0].Value = humanize.Comma(totals.Events)
	}
	if view.Progress() < 1 {
		facts[0].Value = humanize.Comma(totals.Events) + " so far"
	}
	if totals.Losses > 0 {
		add("losses", Losses(totals))
	}
	if gaps := view.Only(s).UnlistedGaps(); len(gaps) > 0 {
		add("gaps", gapCounts(gaps))
	}
	for _, omission := range omissions(&s.Omits) {
		add(omission.Name, omission.Value)
	}
	if span := totals.Span; !span.Empty() {
		add("time", fmt.Sprintf("%s to %s", s.Unit.Format(span.First), s.Unit.Format(span.Last)))
		add("duration", s.Unit.FormatDuration(model.Time(min(uint64(span.Last-span.First), math.MaxInt64))))
	}
	if s.Unit == model.Ticks {
		add("clock", cmp.Or(s.Clock, "unnamed")+" (counts ticks, not time)")
	} else if s.Clock != "" {
		add("clock", s.Clock)
	}
	if len(s.CPUs) > 0 {
		add("CPUs", cpuList(s.CPUs))
	}
	return append(facts, s.Details...)
}

// CPU names one. A trace that does not tell where an event happened has CPU -1.
func CPU(number int) string {
	if number < 0 {
		return "any CPU"
	}
	return "CPU " + strconv.Itoa(number)
}

// Clock names a stream's clock, such as "mono clock".
func Clock(s *stream.Stream) string {
	text := model.Printable(cmp.Or(s.Clock, "unnamed")) + " clock"
	if s.Unit == model.Ticks {
		text += ", in ticks"
	}
	return text
}

// Shift says how far a stream is moved, such as "shifted by +1.5 ms".
func Shift(unit model.Unit, offset model.Time) string {
	if offset > 0 {
		return "shifted by +" + unit.FormatDuration(offset)
	}
	return "shifted by " + unit.FormatDuration(offset)
}

// cpuList writes CPUs as the kernel does, such as "0-3,8".
func cpuList(cpus []stream.CPU) string {
	var runs []string
	for first := 0; first < len(cpus); {
		last := first
		for last+1 < len(cpus) && cpus[last+1].Number == cpus[last].Number+1 {
			last++
		}
		run := strconv.Itoa(cpus[first].Number)
		if last > first {
			run += "-" + strconv.Itoa(cpus[last].Number)
		}
		runs, first = append(runs, run), last+1
	}
	return strings.Join(runs, ",")
}

// ClockWarning returns a sentence if the streams that have events are on
// different clocks, and "" if not.
func ClockWarning(streams []*stream.Stream) string {
	var clocks []string
	for _, s := range streams {
		if len(s.CPUs) > 0 && s.Clock != "" && !slices.Contains(clocks, model.Printable(s.Clock)) {
			clocks = append(clocks, model.Printable(s.Clock))
		}
	}
	if len(clocks) < 2 {
		return ""
	}
	return fmt.Sprintf("streams are on different clocks (%s), so their times may not line up", strings.Join(clocks, ", "))
}

// Task names one as ftrace does, such as "bash-812". It is as printable as the name.
func Task(name string, pid model.PID) string { return name + "-" + strconv.Itoa(int(pid)) }
