package flame

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// Tally finds where some tasks slept and what they ran, over the times that it is told
// of. It is for one goroutine.
type Tally struct {
	b   *builder
	set *tables.Set
	// sampled is the set of the machine that has samples, or nil.
	sampled   *tables.Set
	hasSleeps bool
	tasks     map[model.PID]*taskTally
	all       map[tallyKey]*Found
}

type taskTally struct {
	states, samples *table.Cursor
	switches        stackMarks
}

type tallyKey struct {
	pid   model.PID
	state tables.State
	node  int32
}

// Found is a stack of a task in one state.
type Found struct {
	PID model.PID
	// State is [tables.Running], [tables.Sleeping] or [tables.Blocked].
	State tables.State
	// Time is how long it slept there, or how long it ran at any stack. From and To are the longest stretch of that.
	Time, From, To model.Time
	// Samples is how many of a running task's samples have the stack, out of Of.
	Samples, Of int64
	// Frames has the innermost first.
	Frames []Frame
}

// NewTally returns one for the machine of the set that has the tasks' states, or nil if that has no stacks.
func NewTally(set *tables.Set) *Tally {
	t := &Tally{set: set, tasks: map[model.PID]*taskTally{}, all: map[tallyKey]*Found{}}
	for _, other := range set.Machine {
		if t.hasSleeps = t.hasSleeps || hasMarks(other, tables.SwitchStacks); t.sampled == nil && has(other, CPU) {
			t.sampled = other
		}
	}
	if t.sampled == nil && !t.hasSleeps {
		return nil
	}
	t.b = newBuilder(Query{})
	return t
}

func (t *Tally) task(pid model.PID) *taskTally {
	const maxTasks = 2048
	task := t.tasks[pid]
	if task == nil {
		if len(t.tasks) == maxTasks {
			clear(t.tasks)
		}
		task = &taskTally{states: t.set.Series(tables.States, int64(pid)).Cursor(), switches: stackMarksOf(t.set, tables.SwitchStacks, pid)}
		if t.tasks[pid] = task; t.sampled != nil {
			task.samples = t.sampled.Series(tables.Samples, int64(pid)).Cursor()
		}
	}
	return task
}

func (t *Tally) add(key tallyKey, from, to model.Time) {
	found := t.all[key]
	if found == nil {
		found = &Found{PID: key.pid, State: key.state}
		t.all[key] = found
	}
	if found.Time += to - from; to-from > found.To-found.From {
		found.From, found.To = from, to
	}
}

// Slept counts the sleep that a task is in at the start of a range, if it is in one and the trace has its stack.
func (t *Tally) Slept(pid model.PID, from, to model.Time) {
	if !t.hasSleeps {
		return
	}
	task := t.task(pid)
	row := task.states.At(from)
	if row == nil || tables.StateOf(row).State < tables.Sleeping {
		return
	}
	var key waitKey
	if key.stacks, key.set = task.switches.at(row.Start(), pid); key.set != nil {
		t.add(tallyKey{pid, tables.StateOf(row).State, t.b.placeWait(key)}, from, min(to, row.End()))
	}
}

// Ran counts a task's samples from one time up to another.
func (t *Tally) Ran(pid model.PID, from, to model.Time) {
	if t.sampled == nil {
		return
	}
	t.add(tallyKey{pid, tables.Running, 0}, from, to)
	samples, root := t.task(pid).samples, int32(0)
	for row := samples.After(from.Add(-1)); row != nil && row.Start() < to; row = samples.Next() {
		if sample := tables.SampleOf(row); sample.Stack != 0 && measuresCPU(counterOf(t.sampled.Text(sample.Event))) {
			if root == 0 {
				// The root's line tells whose it is.
				root = t.b.child(0, t.b.frameID(Frame{Function: Function{Name: strconv.Itoa(int(pid)), Class: Task}, Line: int(pid)}))
			}
			node := t.b.readerOf(t.sampled).place(root, sample.Stack)
			t.b.nodes[node].self.Value++
		}
	}
}

// Result returns each stack that a task slept at, and the commonest of each task that ran, with the most time first.
func (t *Tally) Result() (all []Found) {
	tree := t.b.TopDown()
	for _, root := range tree.Children(0) {
		best := root
		tree.Visit(root, 0, func(node int32) {
			if tree.Nodes[node].Self.Value > tree.Nodes[best].Self.Value {
				best = node
			}
		})
		found := *t.all[tallyKey{model.PID(tree.Frame(root).Line), tables.Running, 0}]
		for found.Samples, found.Of = tree.Nodes[best].Self.Value, tree.Nodes[root].Total.Value; best != root; best = tree.Nodes[best].Parent {
			found.Frames = append(found.Frames, *tree.Frame(best))
		}
		all = append(all, found)
	}
	for key, found := range t.all {
		if key.state != tables.Running {
			all = append(all, *found)
			for node := key.node; node > 0; node = t.b.nodes[node].parent {
				all[len(all)-1].Frames = append(all[len(all)-1].Frames, t.b.frames[t.b.nodes[node].frame])
			}
		}
	}
	slices.SortFunc(all, func(a, b Found) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.From, b.From), cmp.Compare(a.PID, b.PID))
	})
	return all
}
