package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

func (s *searcher) detail(name string) string {
	for _, detail := range s.set.Stream.Details {
		if detail.Name == name {
			return detail.Value
		}
	}
	return ""
}

// latencyTracer adds the one case that a latency buffer was kept for: the worst that its tracer saw.
func (s *searcher) latencyTracer(ctx context.Context) error {
	tracer, task := s.detail("tracer"), s.detail("task")
	microseconds, err := strconv.ParseInt(strings.TrimSuffix(s.detail("latency"), " µs"), 10, 32)
	pid, _ := strconv.ParseInt(task[strings.LastIndexByte(task, '-')+1:], 10, 32)
	cpu, _ := strconv.Atoi(s.detail("latency CPU"))
	if isBuffer := err == nil && microseconds > 0 && !s.set.Span.Empty(); !isBuffer || !s.admits(model.PID(pid), cpu, s.set.Span.Last) {
		return nil
	}
	f := Finding{
		Kind: SlowWakeup, Question: why.Question{PID: model.PID(pid), From: s.set.Span.First, To: s.set.Span.Last, About: "the tracer's worst case"},
		Set: s.set, Comm: task[:max(strings.LastIndexByte(task, '-'), 0)], CPU: cpu, Cost: model.Time(microseconds) * 1000, Count: 1, weight: 4, culprit: tracer,
	}
	length := model.Nanoseconds.FormatDuration(f.Cost)
	if f.Summary = fmt.Sprintf("%s waited %s after its wakeup, the worst that the %s tracer saw", task, length, tracer); !strings.HasPrefix(tracer, "wakeup") {
		off := cmp.Or(map[string]string{"irqsoff": "interrupts", "preemptoff": "preemption"}[tracer], "interrupts or preemption")
		f.Kind, f.Summary = IRQsOff, fmt.Sprintf("%s kept %s off on CPU %d for %s, the worst that the %s tracer saw", task, off, cpu, length, tracer)
		if from, to := s.detail("started at"), s.detail("ended at"); from != "" {
			f.Summary += ": from " + from + " to " + to
		}
	} else if row := s.set.Series(tables.Waits, pid).Cursor().After(f.From); row != nil {
		f.From, f.To = row.Start(), row.End()
		answer, err := s.walker(s.set).Explain(ctx, f.Question)
		if err != nil {
			return err
		}
		if len(answer.Causes) > 0 && answer.Causes[0].Kind != why.Unknown {
			f.Summary += ": " + answer.Causes[0].Phrase(s.set.Stream.Unit)
		}
	}
	if f.PID == model.Idle {
		f.PID = model.NoPID
	}
	s.found = append(s.found, f)
	return nil
}

// noiseTracers adds the spikes that timerlat, osnoise and hwlat measured.
func (s *searcher) noiseTracers() {
	if s.set.Kinds&record.Of(record.Noise, record.Interference) == 0 {
		return
	}
	irqLatencies := map[int]*table.Series{}
	for _, name := range []string{"IRQ latency", "thread latency", "hwlat inner", "hwlat outer"} {
		for _, series := range s.set.Tables[tables.Counters].All() {
			first := series.Cursor().Next()
			if first == nil || s.set.Text(tables.CounterOf(first).Name) != name {
				continue
			}
			if cpu := tables.CounterOf(first).CPU; name == "IRQ latency" {
				irqLatencies[cpu] = series
			} else if name == "thread latency" {
				s.eachSpike(series, func(at, latency model.Time) { s.timerlatSpike(cpu, irqLatencies[cpu], at, latency) })
			} else {
				s.eachSpike(series, func(at, length model.Time) {
					s.addSpike(IRQsOff, model.NoPID, cpu, at, length, "hardware", fmt.Sprintf("The hardware or the firmware took CPU %d for %s, as hwlat measured", cpu, s.duration(length)))
				})
			}
		}
	}
	spikes := 0
	s.eachMark(tables.NoiseMarks, func(cpu int, mark tables.Mark) {
		if mark.Kind == tables.Interfered && record.Noisemaker(mark.B) == record.AnyNoise && model.Time(mark.A) >= s.floor && spikes < maxPerSearch {
			spikes++
			s.osnoiseSpike(cpu, mark)
		}
	})
}

// eachSpike visits a counter's highest levels. One at the very end counts however low it is,
// if it is the highest: a tracer can be set to stop the trace at its first spike.
func (s *searcher) eachSpike(series *table.Series, each func(at, level model.Time)) {
	const timesLeast = 3
	whole, least := series.Whole(), float64(s.floor)
	if last := series.Cursor().MoveTo(series.Len() - 1); tables.CounterOf(last).Value == whole.High && whole.High >= timesLeast*whole.Low && whole.Count > leastCycles {
		least = min(least, whole.High)
	}
	var spikes []tables.Counter
	for row := range series.Search(*s.Span, func(run *table.Summary) bool { return run.High >= least }) {
		if c := tables.CounterOf(row); c.Value >= least {
			if spikes = append(spikes, c); len(spikes) > 2*maxPerTask {
				spikes = highest(spikes)
				least = spikes[len(spikes)-1].Value
			}
		}
	}
	for _, c := range highest(spikes) {
		each(c.Start, model.Time(c.Value))
	}
}

func highest(levels []tables.Counter) []tables.Counter {
	slices.SortStableFunc(levels, func(a, b tables.Counter) int { return cmp.Compare(b.Value, a.Value) })
	return levels[:min(len(levels), maxPerTask)]
}

func (s *searcher) addSpike(kind Kind, pid model.PID, cpu int, end, length model.Time, culprit, summary string) {
	if s.admits(pid, cpu, end) {
		s.found = append(s.found, Finding{
			Kind: kind, Summary: summary, Question: why.Question{PID: pid, From: end - length, To: end, About: "a spike"}, Set: s.set,
			Comm: s.set.Comm(pid, end), CPU: cpu, Cost: length, Count: 1, weight: 10, culprit: culprit, measured: true,
		})
	}
}

// part is one share of a spike.
type part struct {
	kind        Kind
	what, whose string
	time        model.Time
}

// noiseIn sums the interference that ended within a range, by its source. Each time is net of those nested in it.
func (s *searcher) noiseIn(cpu int, from, to model.Time, each func(mark tables.Mark, p *part)) (parts []part) {
	for row := range s.set.MarksOf(tables.NoiseMarks, int64(cpu)).Over(model.Span{First: from, Last: to}) {
		mark := tables.MarkOf(row)
		maker, name := record.Noisemaker(mark.B), s.set.Text(mark.Name)
		if mark.Kind != tables.Interfered || maker == record.AnyNoise {
			continue
		}
		p := part{LongIRQ, strings.TrimSpace([...]string{"NMIs", "interrupt", "softirq", "thread"}[maker] + " " + name), name, model.Time(mark.A)}
		if maker == record.ThreadNoise {
			p.kind, p.what = SlowWakeup, "thread "+describe.Task(name, mark.PID)
		}
		if each(mark, &p); slices.ContainsFunc(parts, func(known part) bool { return known.what == p.what }) {
			parts[slices.IndexFunc(parts, func(known part) bool { return known.what == p.what })].time += p.time
		} else {
			parts = append(parts, p)
		}
	}
	return parts
}

// split words the parts of a spike, and returns the largest. What they leave is the last argument's.
func (s *searcher) split(whole model.Time, parts []part, rest part) (text string, largest part) {
	const maxParts = 5
	rest.time = whole
	for i := range parts {
		parts[i].time = min(parts[i].time, rest.time)
		rest.time -= parts[i].time
	}
	parts = append(parts, rest)
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.time, a.time) })
	var words []string
	for _, p := range parts[:min(len(parts), maxParts)] {
		if p.time > 0 {
			words = append(words, fmt.Sprintf("%s %s (%.1f %%)", p.what, s.duration(p.time), 100*float64(p.time)/float64(whole)))
		}
	}
	return strings.Join(words, ", "), parts[0]
}

// timerlatSpike splits a late timer thread as rtla does: the delay of the timer's interrupt, that
// interrupt, the thread that was running and would not yield, and then whatever else interfered.
func (s *searcher) timerlatSpike(cpu int, irqLatencies *table.Series, at, latency model.Time) {
	fired, delay := at-latency, part{kind: IRQsOff, what: "interrupt delay"}
	for row := range irqLatencies.Over(model.Span{First: at - latency, Last: at}) {
		if c := tables.CounterOf(row); c.Start >= at-latency && delay.time == 0 {
			fired, delay.time = c.Start, model.Time(c.Value)
		}
	}
	if pid := s.ranAt(cpu, fired); pid == model.Idle {
		delay.kind, delay.what, delay.whose = SlowWakeup, "interrupt delay in the exit from idle", "idle"
	} else if pid != model.NoPID {
		delay.whose = s.set.Comm(pid, fired)
		delay.what += " under " + describe.Task(delay.whose, pid)
	}
	var sawTimer, sawThread bool
	parts := s.noiseIn(cpu, fired, at, func(mark tables.Mark, p *part) {
		switch maker := record.Noisemaker(mark.B); {
		case maker == record.IRQNoise && !sawTimer:
			p.what, sawTimer = "the timer's interrupt", true
		case maker == record.ThreadNoise && !sawThread:
			p.what, sawThread = "blocking "+p.what, true
		}
	})
	text, largest := s.split(latency, append([]part{delay}, parts...), part{kind: SlowWakeup, what: "not recorded"})
	pid := s.ranAt(cpu, at)
	s.addSpike(largest.kind, pid, cpu, at, latency, largest.whose, fmt.Sprintf("%s ran %s after its timer was due: %s", s.labelAt(pid, cpu, at, "timerlat"), s.duration(latency), text))
}

func (s *searcher) osnoiseSpike(cpu int, mark tables.Mark) {
	length := model.Time(mark.A)
	parts := s.noiseIn(cpu, mark.Time-length, mark.Time, func(tables.Mark, *part) {})
	rest := part{kind: IRQsOff, what: "hardware, or sources that were not recorded", whose: "hardware"}
	text, largest := s.split(length, parts, rest)
	s.addSpike(largest.kind, mark.PID, cpu, mark.Time, length, largest.whose, fmt.Sprintf("%s lost its CPU for %s: %s", s.labelAt(mark.PID, cpu, mark.Time, "osnoise"), s.duration(length), text))
}

func (s *searcher) ranAt(cpu int, t model.Time) model.PID {
	if row := cmp.Or(s.set.With(1<<record.Switch), s.set).Series(tables.CPUSlices, int64(cpu)).Cursor().At(t - 1); row != nil {
		return tables.CPUSliceOf(row).PID
	}
	return model.NoPID
}

func (s *searcher) labelAt(pid model.PID, cpu int, t model.Time, tracer string) string {
	if pid <= model.Idle {
		return fmt.Sprintf("%s's thread on CPU %d", tracer, cpu)
	}
	return why.Label(s.set.Comm(pid, t), pid, s.priorityAt(pid, t))
}
