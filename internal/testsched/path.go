package testsched

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

// Segment is a part of a critical path.
type Segment struct {
	From, To model.Time
	// PID is the task on the path.
	PID  model.PID
	Kind Kind
	Name string
}

// Task returns the life that a pid has at a time, or else the last before it, or
// else its first. It is nil if no task has the pid.
func (m *Machine) Task(pid model.PID, at model.Time) (found *Task) {
	for _, t := range m.Tasks {
		if t.PID == pid && (found == nil || t.Born <= at) {
			found = t
		}
	}
	return found
}

// Path is [Task.Path] for the life that a pid has just before to.
func (m *Machine) Path(pid model.PID, from, to model.Time) []Segment {
	return m.Task(pid, to-1).Path(from, to)
}

// Path returns the true critical path, which tiles the range. The package comment has its rules.
func (t *Task) Path(from, to model.Time) []Segment {
	var p path
	p.follow(t, from, to)
	return p
}

type path []Segment

func (p *path) add(t *Task, from, to model.Time, c cause) {
	if from >= to {
		return
	}
	if n := len(*p); n > 0 {
		if last := &(*p)[n-1]; last.PID == t.PID && last.Kind == c.kind && last.Name == c.name {
			last.To = to
			return
		}
	}
	*p = append(*p, Segment{from, to, t.PID, c.kind, c.name})
}

func (p *path) follow(t *Task, from, to model.Time) {
	if from >= to {
		return
	}
	if start := min(t.States[0].From, to); t.Parent != nil {
		p.follow(t.Parent, from, start)
	} else {
		p.add(t, from, start, cause{kind: KindUnknown})
	}
	first := sort.Search(len(t.States), func(i int) bool { return t.States[i].To > from })
	for _, s := range t.States[first:] {
		if s.From >= to {
			break
		}
		if from, to := max(from, s.From), min(to, s.To); s.State == Sleeping || s.State == Blocked {
			p.sleep(t, s.Wake, from, to)
		} else {
			p.onCPU(t, s.CPU, from, to)
		}
	}
	p.add(t, max(from, t.States[len(t.States)-1].To), to, cause{kind: KindUnknown})
}

func (p *path) sleep(t *Task, w *Wake, from, to model.Time) {
	if w == nil {
		p.add(t, from, to, cause{kind: KindUnknown})
		return
	}
	waking := min(max(w.Waking, from), to)
	switch {
	case w.item != nil:
		queued := min(max(w.item.queued, from), waking)
		p.follow(w.item.by, from, queued)
		p.follow(w.by, queued, waking)
	case w.by != nil:
		p.follow(w.by, from, waking)
	default:
		p.add(t, from, waking, w.cause)
	}
	p.onCPU(t, w.TargetCPU, waking, to)
}

// onCPU adds a stretch in which a task has or wants a CPU.
func (p *path) onCPU(t *Task, cpu int, from, to model.Time) {
	t.machine.CPUs[cpu].eachHolding(from, to, func(h holding, from, to model.Time) {
		if h.pid == t.PID {
			h.kind = KindRunning
		}
		p.add(t, from, to, h.cause)
	})
}

func (c *CPU) eachHolding(from, to model.Time, visit func(h holding, from, to model.Time)) {
	i := sort.Search(len(c.holders), func(i int) bool { return c.holders[i].from > from }) - 1
	for ; from < to; i++ {
		end := to
		if i+1 < len(c.holders) {
			end = min(to, c.holders[i+1].from)
		}
		visit(c.holders[i], from, end)
		from = end
	}
}

// holdersSince sums what has kept a task from its CPUs since it was woken.
func (t *Task) holdersSince(woken, now model.Time) (holders []Holder) {
	for _, s := range slices.Backward(t.States) {
		if s.From < woken {
			break
		}
		t.machine.CPUs[s.CPU].eachHolding(s.From, min(s.To, now), func(h holding, from, to model.Time) {
			i := slices.IndexFunc(holders, func(known Holder) bool {
				return known == Holder{h.kind, h.name, h.pid, s.CPU, known.Time}
			})
			if i < 0 {
				i, holders = len(holders), append(holders, Holder{h.kind, h.name, h.pid, s.CPU, 0})
			}
			holders[i].Time += to - from
		})
	}
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(b.Time, a.Time) })
	return holders
}
