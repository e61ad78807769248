// Package why finds the critical path of a task: what it, and whoever it waited for,
// was doing at each moment. Start with [Explain]. docs/why.md has the rules.
package why

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Question is a task over a range, from From up to To. Where a pid has several lives, it is the one just before To.
type Question struct {
	PID      model.PID
	From, To model.Time
	// About says what the range is, such as `slice "frame"`, or is "".
	About string
}

// Kind says what a task on the path was doing.
type Kind string

// The kinds. A [Segment]'s name is given with each.
const (
	// Running has the task's own name.
	Running Kind = "running"
	// Preempted wanted a CPU that the named task had.
	Preempted Kind = "preempted"
	// IRQ and SoftIRQ were interrupted by the named handler, or waited behind it.
	IRQ     Kind = "irq"
	SoftIRQ Kind = "softirq"
	// Idle wanted a CPU that was idle. The name is [IdleExit] or [Throttling].
	Idle Kind = "idle"
	// Timer slept until its timer, and has the task's own name.
	Timer Kind = "timer"
	// These waited for the named device, or for the interrupt if that is all that is known.
	Disk    Kind = "disk"
	Network Kind = "network"
	Device  Kind = "device"
	// Host was on a virtual CPU that was not running. The name is what the host ran.
	Host Kind = "host"
	// Unknown has the reason as its name.
	Unknown Kind = "unknown"
)

// The names of [Idle].
const (
	IdleExit   = "idle exit"
	Throttling = "throttling"
)

// Segment is a part of a path, from From up to To. Its names are text from the trace.
type Segment struct {
	From, To model.Time
	// PID and Comm are of the task on the path.
	PID  model.PID
	Comm string
	Kind Kind
	Name string
	// Named is the task that Name is of, or [model.NoPID], and Priority the kernel's number for it.
	Named    model.PID
	Priority int
	// CPU is the one that the task had or wanted, or [tables.NoCPU].
	CPU int
	// Late is how long after it was due a timer fired. For a kind other than [Timer], the
	// segment is part of that lateness. Queued and Served are a disk request's times.
	Late, Queued, Served model.Time
}

// Length returns how long the segment lasts.
func (s *Segment) Length() model.Time { return s.To - s.From }

// Link is one of the tasks that wait for each other, from the one asked about to the one on the path.
type Link struct {
	PID      model.PID
	Comm     string
	Priority int
	// Lock is the kind of lock that it waits for the next to release, or "", and Address that lock's, or 0.
	Lock    string
	Address uint64
	// Work is the function of the work item that it waits for the next to run, or "".
	Work string
	// Binder is set if it waits for the next's reply to a binder call.
	Binder bool

	// These tell where in the kernel it is blocked, if the trace does.
	function string
	forIO    bool
}

// Cause is the segments of one kind and name.
type Cause struct {
	Kind Kind
	Name string
	// PID is the task that Name is of, or [model.NoPID].
	PID  model.PID
	Time model.Time
	// Longest is the longest of the segments, and Chain who waited for whom then.
	Longest Segment
	Chain   []Link
}

// Answer is a question's path, and its causes.
type Answer struct {
	Question
	Comm string
	// Count is the number of ranges, and Time their total, which the causes add up to.
	// With several, the question is the longest, widened to reach from the first to the last.
	Count int
	Time  model.Time
	// Summary is a few plain sentences, not yet printable.
	Summary string
	// Causes has the longest first.
	Causes []Cause
	// Path tiles the range, unless it is Cut after [MaxPath] segments. [Walker.Path] gives all.
	Path []Segment
	Cut  bool
	// Missing names the events that would explain what is unknown.
	Missing []string
	// Stacks holds where the tasks on the path blocked and what they ran, the weightiest first.
	Stacks []Stack

	set *tables.Set
}

// MaxPath bounds the segments that an [Answer] holds, and maxCauses its causes. Further ones are "others".
const (
	MaxPath   = 1 << 17
	maxCauses = 1 << 16
)

// Explain answers some questions as one. Their times are the stream's own. The set may be any
// of the machine's.
func Explain(ctx context.Context, set *tables.Set, questions ...Question) (*Answer, error) {
	return NewWalker(set).Explain(ctx, questions...)
}

// Explain is as the function of that name.
func (w *Walker) Explain(ctx context.Context, questions ...Question) (*Answer, error) {
	longest := slices.MaxFunc(questions, func(a, b Question) int { return cmp.Compare(a.To-a.From, b.To-b.From) })
	a := &Answer{Question: longest, Comm: w.comm(longest.PID, longest.To), Count: len(questions), set: w.Set}
	var parts parts
	stacks := newStackTally(w)
	w.missing = nil
	for _, q := range questions {
		a.From, a.To, a.Time = min(a.From, q.From), max(a.To, q.To), a.Time+q.To-q.From
		err := w.Walk(ctx, q, func(s *Segment, chain []Link) {
			parts.add(s, chain)
			stacks.add(s, chain)
			if last := len(a.Path) - 1; a.Cut || last >= 0 && a.Path[last].join(s) {
				return
			}
			if a.Cut = len(a.Path) == MaxPath; !a.Cut {
				a.Path = append(a.Path, *s)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(parts.all, longestFirst)
	a.Causes, a.Missing = causesOf(parts.all), slices.Sorted(slices.Values(w.missing))
	a.Summary, a.Stacks = w.summary(a, parts.all), stacks.result()
	return a, nil
}

// Path passes on a question's segments in order, however many they are.
func (w *Walker) Path(ctx context.Context, q Question, each func(*Segment)) error {
	var last Segment
	err := w.Walk(ctx, q, func(s *Segment, _ []Link) {
		if last.join(s) {
			return
		}
		if last.Kind != "" {
			each(&last)
		}
		last = *s
	})
	if last.Kind != "" && err == nil {
		each(&last)
	}
	return err
}

// join lengthens a segment by the next, if they differ only in their times.
func (s *Segment) join(next *Segment) bool {
	same := s.To == next.From && s.PID == next.PID && s.Kind == next.Kind && s.Name == next.Name && s.Named == next.Named && s.CPU == next.CPU
	if same {
		s.To = next.To
	}
	return same
}

// parts holds the causes apart for each task on the path, so that a sentence can say who waited.
type parts struct {
	all       []Cause
	positions map[partKey]int
	// recent holds positions by a hash that is cheaper than the map's.
	recent [64]int
}

type partKey struct {
	kind       Kind
	name       string
	named, pid model.PID
}

func (p *parts) add(s *Segment, chain []Link) {
	at := &p.recent[(uint(s.PID)*31+uint(s.Named)*7+uint(len(s.Name))+uint(len(s.Kind)))%uint(len(p.recent))]
	if *at >= len(p.all) || p.all[*at].PID != s.Named || p.all[*at].Longest.PID != s.PID || p.all[*at].Kind != s.Kind || p.all[*at].Name != s.Name {
		*at = p.find(partKey{s.Kind, s.Name, s.Named, s.PID})
	}
	part := &p.all[*at]
	if part.Time += s.Length(); s.Length() > part.Longest.Length() {
		part.Longest, part.Chain = *s, append(part.Chain[:0], chain...)
	}
}

func (p *parts) find(key partKey) int {
	at, found := p.positions[key]
	if !found && len(p.all) >= maxCauses {
		key = partKey{key.kind, "others", model.NoPID, model.NoPID}
		at, found = p.positions[key]
	}
	if !found {
		if p.positions == nil {
			p.positions = map[partKey]int{}
		}
		at, p.positions[key], p.all = len(p.all), len(p.all), append(p.all, Cause{Kind: key.kind, Name: key.name, PID: key.named})
	}
	return at
}

func longestFirst(a, b Cause) int { return cmp.Compare(b.Time, a.Time) }

func causesOf(parts []Cause) (causes []Cause) {
	positions := map[partKey]int{}
	for _, part := range parts {
		key := partKey{kind: part.Kind, name: part.Name, named: part.PID}
		if at, found := positions[key]; !found {
			positions[key], causes = len(causes), append(causes, part)
		} else if causes[at].Time += part.Time; part.Longest.Length() > causes[at].Longest.Length() {
			causes[at].Longest, causes[at].Chain = part.Longest, part.Chain
		}
	}
	slices.SortStableFunc(causes, longestFirst)
	return causes
}
