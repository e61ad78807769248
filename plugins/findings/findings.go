// Package findings picks the few things in a trace that look wrong. Start with [Find].
// docs/findings.md has the rules and their thresholds.
//
// Some quick searches of the tables each propose delays. A delay's critical path then
// decides whether it is a fault, and of which kind. Delays with one cause are one finding.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/describe"
)

// Kind says what is wrong.
type Kind string

// The kinds.
const (
	PriorityInversion Kind = "priority-inversion"
	Throttled         Kind = "throttled"
	IRQsOff           Kind = "irqs-off"
	LongIRQ           Kind = "long-irq"
	SlowDisk          Kind = "slow-disk"
	LockContention    Kind = "lock-contention"
	MissedPeriod      Kind = "missed-period"
	IdleWhileWaiting  Kind = "idle-while-waiting"
	SlowWakeup        Kind = "slow-wakeup"
	SlowSlice         Kind = "slow-slice"
	Gap               Kind = "gap"
)

// bySpecificity has first the kinds that say most about a cause. Of two findings of one delay, that one stays.
var bySpecificity = []Kind{PriorityInversion, Throttled, IRQsOff, LongIRQ, SlowDisk, LockContention, MissedPeriod, IdleWhileWaiting, SlowWakeup, SlowSlice}

// Finding is one thing that looks wrong, however often it happened.
type Finding struct {
	Kind Kind
	// Summary is one sentence, about the worst time. It is not yet printable.
	Summary string
	// Question is the victim and that time, in the own time of Set's stream. Its PID is
	// [model.NoPID] if there is no task to follow.
	why.Question
	Set  *tables.Set
	Comm string
	// CPU is where it happened, or [tables.NoCPU].
	CPU int
	// Cost is the time lost by all Count of them.
	Cost  model.Time
	Count int

	// weight is how much the victim's time matters.
	weight float64
	// culprit is the same for the repeats of one fault.
	culprit string
	// involved holds the tasks between the victim and the cause.
	involved []model.PID
	// capped is set if there were too many like it to look at each.
	capped bool
	// doubtful is set if a stall of the whole machine would look the same.
	doubtful bool
	// behind is the task that had the CPU, if that alone suggests throttling.
	behind model.PID
	// yields is set if any other finding of the same delay says more.
	yields bool
	// needs is the least count at which it is a finding.
	needs int
	// others holds the labels of further victims.
	others []string
	// measured is set if a tracer measured it and its parts.
	measured bool
}

func (f *Finding) score() float64 { return f.weight * float64(f.Cost) }

func (f *Finding) vagueness() int {
	if f.measured {
		return -1
	} else if f.doubtful || f.yields {
		return len(bySpecificity) + slices.Index(bySpecificity, f.Kind)
	}
	return slices.Index(bySpecificity, f.Kind)
}

// Options narrows a search. The zero value is everything.
type Options struct {
	// Span, in the streams' own time, must hold a delay's end. nil is all times.
	Span *model.Span
	// PIDs and CPUs, unless they are empty, are those of the victims.
	PIDs []model.PID
	CPUs []int
}

// Find returns what stands out in some streams' tables, the costliest first and gaps last.
func Find(ctx context.Context, sets []*tables.Set, options Options) (all []Finding, err error) {
	if options.Span == nil {
		options.Span = new(model.AllTime())
	}
	for _, set := range sets {
		found, err := search(ctx, sets, set, options)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	all = joinVictims(joinRepeats(dropEchoes(all)))
	for i := range all {
		all[i].finish()
	}
	for _, set := range sets {
		all = append(all, gapsOf(set, options)...)
	}
	return all, nil
}

func costliestFirst(a, b Finding) int {
	return cmp.Or(cmp.Compare(b.score(), a.score()), cmp.Compare(a.From, b.From), cmp.Compare(a.PID, b.PID), cmp.Compare(a.Kind, b.Kind))
}

// coincides reports whether two findings share most of the shorter one's time, on one machine.
func (f *Finding) coincides(other *Finding) bool {
	shared := min(f.To, other.To) - max(f.From, other.From)
	return shared > 0 && shared >= min(f.To-f.From, other.To-other.From)/2 && f.Set.Stream.Tasks == other.Set.Stream.Tasks
}

// dropEchoes keeps one finding of each delay. Several searches can find one victim's, and
// one cause can delay several tasks.
func dropEchoes(all []Finding) []Finding {
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.vagueness(), b.vagueness()), costliestFirst(a, b))
	})
	all = keepFirst(all, func(kept, next *Finding) bool {
		same := kept.PID == next.PID && next.Cost < 3*kept.Cost && (kept.needs <= 1 || next.needs > 1 || next.Kind == SlowSlice)
		if same && next.needs <= 1 && !kept.doubtful {
			kept.weight, kept.needs = max(kept.weight, next.weight), 0
		}
		return same
	})
	slices.SortStableFunc(all, costliestFirst)
	return keepFirst(all, func(kept, next *Finding) bool {
		if kept.Kind == next.Kind && kept.culprit == next.culprit && kept.PID != next.PID && !kept.isOneEvent() {
			// Each victim keeps its own count, and joinVictims makes them one finding.
			return false
		}
		if kept.culprit == next.culprit {
			kept.addVictim(next)
			return true
		}
		return slices.Contains(kept.involved, next.PID) || slices.Contains(next.involved, kept.PID) && kept.PID != next.PID
	})
}

// isOneEvent reports whether the fault is the culprit's alone, whichever tasks it happened to hit.
func (f *Finding) isOneEvent() bool { return f.Kind == LongIRQ || f.Kind == IRQsOff }

func (f *Finding) addVictim(other *Finding) {
	label := describe.Task(other.Comm, other.PID)
	if other.PID > model.Idle && other.PID != f.PID && !isHousekeeping(other.Comm) && !slices.Contains(f.involved, other.PID) && !slices.Contains(f.others, label) {
		f.others = append(f.others, label)
	}
}

func keepFirst(all []Finding, echoes func(kept, next *Finding) bool) []Finding {
	kept := all[:0]
	for i := range all {
		isEcho := false
		for j := 0; j < len(kept) && !isEcho; j++ {
			isEcho = kept[j].coincides(&all[i]) && echoes(&kept[j], &all[i])
		}
		if !isEcho {
			kept = append(kept, all[i])
		}
	}
	return kept
}

// joinRepeats takes findings with the costliest first. Tasks of one name count as one victim.
func joinRepeats(all []Finding) (joined []Finding) {
	type key struct {
		kind          Kind
		set           *tables.Set
		comm, culprit string
	}
	positions := map[key]int{}
	for _, f := range all {
		k := key{f.Kind, f.Set, f.Comm, f.culprit}
		if f.isOneEvent() {
			k.comm = ""
		}
		if at, known := positions[k]; known {
			first := &joined[at]
			first.Cost, first.Count, first.capped = first.Cost+f.Cost, first.Count+f.Count, first.capped || f.capped
			first.needs = min(first.needs, f.needs)
		} else {
			positions[k], joined = len(joined), append(joined, f)
		}
	}
	// Two tasks that each wait long for the other share fairly, in long turns.
	waits := map[[2]model.PID]bool{}
	for _, f := range joined {
		waits[[2]model.PID{f.PID, f.behind}] = f.behind > model.Idle
	}
	joined = slices.DeleteFunc(joined, func(f Finding) bool { return f.Count < f.needs || waits[[2]model.PID{f.behind, f.PID}] })
	slices.SortStableFunc(joined, costliestFirst)
	return joined
}

// joinVictims keeps the first victim of each culprit, and has it name the others.
func joinVictims(all []Finding) (joined []Finding) {
	for _, f := range all {
		at := slices.IndexFunc(joined, func(first Finding) bool {
			return first.Kind == f.Kind && first.Set == f.Set && first.culprit == f.culprit
		})
		if at < 0 {
			joined = append(joined, f)
		} else if first := &joined[at]; first.PID == f.PID && f.PID > model.Idle {
			// The task has changed its name.
			first.Cost, first.Count = first.Cost+f.Cost, first.Count+f.Count
		} else {
			first.addVictim(&f)
		}
	}
	return joined
}

// finish ends the sentence.
func (f *Finding) finish() {
	if least := ""; f.Count > 1 {
		if f.capped {
			least = "at least "
		}
		f.Summary += fmt.Sprintf(" (the worst of %s%d, %s in all)", least, f.Count, f.Set.Stream.Unit.FormatDuration(f.Cost))
	}
	if len(f.others) > 0 {
		f.Summary += "; the same cause delayed " + someOf(f.others, "tasks")
	}
	f.Summary += "."
}

// someOf lists a few names, and counts the rest under a plural noun.
func someOf(names []string, noun string) string {
	const maxNamed = 3
	if n := len(names); n > maxNamed {
		names = append(names[:maxNamed-1:maxNamed-1], fmt.Sprint(n-maxNamed+1, " other ", noun))
	}
	return english.WordSeries(names, "and")
}

// Healthy is what to say of a trace with no findings.
const Healthy = "Nothing stands out."
