package perfdata

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// coverage is what the file tells of the tasks, CPUs and times that were recorded.
type coverage struct {
	// threadsTold is set if a record lists the threads, and someThreads if it lists any.
	threadsTold, someThreads bool
	sawIdle, byTask          bool
	// cpus holds the CPUs that each event was opened on, if a record tells.
	cpus map[*attr]map[int]bool

	lostAnywhere, lostAtEnd, timeless bool
	// cutShort is set if records are missing at the end, or a whole file of them.
	cutShort  bool
	damaged   []model.Gap
	throttles []throttle
}

// readThreadMap reads the threads that perf was attached to. With -a or -C there is one, -1.
func (v *coverage) readThreadMap(c *cursor) {
	count, first := c.uint64(), model.PID(c.uint64())
	if !c.short {
		v.threadsTold, v.someThreads = true, count > 0 && first != model.NoPID
	}
}

// readIDIndex reads the CPU of each counter.
func (f *File) readIDIndex(c *cursor) {
	if f.coverage.cpus == nil {
		f.coverage.cpus = map[*attr]map[int]bool{}
	}
	for n := c.uint64(); n > 0; n-- {
		id, _, cpu, _ := c.uint64(), c.uint64(), int(int32(c.uint64())), c.uint64()
		if c.short {
			return
		}
		// Each id is one CPU's, so a repeated record adds nothing.
		if a := f.attrs.byID[id]; a != nil && len(f.coverage.cpus[a]) < a.counters {
			if f.coverage.cpus[a] == nil {
				f.coverage.cpus[a] = map[int]bool{}
			}
			f.coverage.cpus[a][cpu] = true
		}
	}
}

// isByTask must be called before the tasks' changes are replayed.
func (f *File) isByTask() bool {
	switch v := &f.coverage; {
	case v.threadsTold && v.someThreads:
		return true
	// The idle tasks are in no cgroup that can be chosen.
	case v.sawIdle:
		return false
	case parseOptions(f.features.words).byCgroup:
		return true
	case v.threadsTold:
		return false
	}
	// Before it records a whole machine, perf lists all its processes.
	listed := func(isWanted func(process model.PID) bool) bool {
		return slices.ContainsFunc(f.tasks.threads, func(m membership) bool { return m.since == 0 && isWanted(m.process) })
	}
	return !listed(func(p model.PID) bool { return p == 1 }) || !listed(func(p model.PID) bool { return p != 1 })
}

// omissions lists no task as whole. A recording of some tasks has the events that
// they cause, and so neither the switches to them nor most of their wakeups.
func (f *File) omissions(types *typeTable) stream.Omissions {
	omits := stream.Omissions{ByTask: f.coverage.byTask, Times: f.coverage.timeless}
	omits.Gaps = slices.Concat(f.leftOutCPUs(), f.coverage.damaged, f.throttledGaps())
	add := func(cpu int, from, to model.Time, reason model.GapReason) {
		omits.Gaps = append(omits.Gaps, model.Gap{CPU: cpu, Span: model.Span{First: from, Last: to}, Reason: reason})
	}
	for _, cpu := range slices.Sorted(maps.Keys(f.lanes)) {
		// Nothing tells whether a ring that overwrites has wrapped.
		if l := f.lanes[cpu]; l.firstKept != model.MaxTime && l.firstKept != afterAll {
			add(cpu, model.MinTime, l.firstKept, model.GapWrapped)
		}
		// The kernel reports a loss before the next record that fits, so one that it never reported came last.
		if l := f.lanes[cpu]; f.coverage.lostAtEnd && l.last != 0 {
			add(cpu, l.last, model.MaxTime, model.GapLost)
		}
	}
	if f.coverage.lostAnywhere {
		add(model.AllCPUs, model.MinTime, model.MaxTime, model.GapLost)
	}
	options := parseOptions(f.features.words)
	for _, a := range f.attrs.all {
		if t := types.all[a.index]; a.filtered || a.isSampledTracepoint() || options.filters(a, t) {
			omits.Filtered = append(omits.Filtered, t.FullName())
		}
	}
	slices.Sort(omits.Filtered)
	omits.Filtered = slices.Compact(omits.Filtered)
	return omits
}

// isSampledTracepoint allows for the kernel, which ignores a fixed period if samples state their own.
func (a *attr) isSampledTracepoint() bool {
	return a.kind == kindTracepoint && (a.frequency || a.period == 0 || a.period > 1 && !a.has(samplePeriod))
}

// isDummy is true of the event that only collects names and mappings, on all CPUs.
func (a *attr) isDummy() bool {
	const dummy = 9
	return a.kind == kindSoftware && a.config == dummy
}

// leftOutCPUs also marks as filtered a tracepoint that has fewer CPUs than the others.
func (f *File) leftOutCPUs() (gaps []model.Gap) {
	events := slices.DeleteFunc(slices.Clone(f.attrs.all), (*attr).isDummy)
	if len(events) == 0 {
		events = f.attrs.all
	}
	recorded, count := map[int]bool{}, 0
	for _, a := range events {
		maps.Copy(recorded, f.coverage.cpus[a])
		count = max(count, a.counters)
	}
	if len(recorded) > 0 {
		for _, a := range events {
			a.filtered = a.filtered || a.kind == kindTracepoint && len(f.coverage.cpus[a]) > 0 && len(f.coverage.cpus[a]) < len(recorded)
		}
		count = len(recorded)
	} else if !f.coverage.byTask {
		// An older perf tells only how many there were, so those with no events may be any of them.
		for cpu := range f.lanes {
			recorded[cpu] = true
		}
	}
	if len(recorded) == 0 || recorded[noCPU] || count == 0 || count >= int(min(f.features.online, f.features.cpus)) {
		return nil
	}
	for cpu := range int(min(max(f.features.cpus, f.features.online), maxCPUs)) {
		if !recorded[cpu] {
			gaps = append(gaps, model.Gap{CPU: cpu, Span: model.AllTime(), Reason: model.GapLeftOut})
		}
	}
	return gaps
}

// throttle is the kernel stopping a counter that fires too often, or starting it again.
type throttle struct {
	attr    *attr
	time    model.Time
	counter uint64
	cpu     int
	stops   bool
}

// maxThrottles bounds those that are placed. An event with more counts as filtered.
const maxThrottles = 1 << 16

func (v *coverage) addThrottle(stops bool, at stamp, c *cursor) {
	time, _, counter := model.Time(c.uint64()), c.uint64(), c.uint64()
	switch {
	case c.short || at.attr == nil || at.cpu < noCPU || at.cpu >= maxCPUs:
	case len(v.throttles) == maxThrottles:
		at.attr.filtered = true
	default:
		v.throttles = append(v.throttles, throttle{at.attr, time, counter, at.cpu, stops})
	}
}

// throttledGaps marks a counter as filtered instead, if a gap would hide tracepoints that are whole.
func (f *File) throttledGaps() (gaps []model.Gap) {
	// The next tick starts a counter again. If its task has left the CPU by then, it misses nothing meanwhile.
	const longestTick = 10_000_000
	traces := f.switches || slices.ContainsFunc(f.attrs.all, func(a *attr) bool { return a.kind == kindTracepoint })
	all := f.coverage.throttles
	slices.SortStableFunc(all, func(a, b throttle) int { return cmp.Or(cmp.Compare(a.counter, b.counter), cmp.Compare(a.time, b.time)) })
	for i, t := range all {
		if !t.stops {
			continue
		}
		if traces && t.attr.kind != kindTracepoint {
			t.attr.filtered = true
			continue
		}
		end := t.time.Add(longestTick)
		if i+1 < len(all) && all[i+1].counter == t.counter && (!f.coverage.byTask || all[i+1].time < end) {
			end = all[i+1].time
		}
		gaps = append(gaps, model.Gap{CPU: t.cpu, Span: model.Span{First: t.time, Last: end}, Reason: model.GapLost})
	}
	slices.SortStableFunc(gaps, func(a, b model.Gap) int { return cmp.Compare(a.Span.First, b.Span.First) })
	return gaps
}
