package stream

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// machine is three CPUs that share six tasks, with who truly ran and what was recorded.
type machine struct {
	truth   [3][]Run
	records [3][]record
	end     model.Time
}

// newMachine follows each switch with up to two rows of the old task, as stacks do.
func newMachine(random *rand.Rand, steps int) *machine {
	m, running := &machine{}, [3]model.PID{1, 2, 3}
	add := func(cpu int, r record) {
		m.end += model.Time(1 + random.IntN(9))
		r.time = m.end
		m.records[cpu] = append(m.records[cpu], r)
	}
	for cpu, pid := range running {
		m.truth[cpu] = []Run{{PID: pid}}
		m.records[cpu] = []record{{pid: pid}}
	}
	for range steps {
		cpu, next := random.IntN(3), model.PID(random.IntN(7))
		old := running[cpu]
		if next == old || next != model.Idle && slices.Contains(running[:], next) {
			add(cpu, record{pid: old})
			continue
		}
		add(cpu, record{kind: switched, pid: old, next: next})
		m.truth[cpu][len(m.truth[cpu])-1].End = m.end
		m.truth[cpu], running[cpu] = append(m.truth[cpu], Run{PID: next, Start: m.end}), next
		for range random.IntN(3) {
			add(cpu, record{pid: old})
		}
	}
	for cpu, pid := range running {
		add(cpu, record{pid: pid})
	}
	for _, runs := range m.truth {
		runs[len(runs)-1].End = m.end
	}
	return m
}

// view holds the records that keep passes, in blocks of some size.
func (m *machine) view(t *testing.T, size int, keep func(cpu int, r record) bool) *View {
	t.Helper()
	var sources []*memorySource
	for cpu, records := range m.records {
		kept := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return !keep(cpu, r) })
		sources = append(sources, &memorySource{blocks: slices.Collect(slices.Chunk(kept, size))})
	}
	return indexed(t, viewOf(sources...))
}

// busyAt returns the task that a lane's pixels show at each time.
func (m *machine) busyAt(t *testing.T, v *View, lane int) (tasks []model.PID) {
	t.Helper()
	for _, p := range pixelsOf(t, v, lane, NewGrid(0, m.end, int(m.end))) {
		tasks = append(tasks, p.Task)
	}
	return tasks
}

func tasksOf(runs []Run, end model.Time) []model.PID {
	tasks := slices.Repeat([]model.PID{model.NoPID}, int(end))
	for _, run := range runs {
		for at := run.Start; at < run.End; at++ {
			tasks[at] = run.PID
		}
	}
	return tasks
}

func TestABarRunsFromSwitchToSwitch(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 2))
		m := newMachine(random, 300)
		v := m.view(t, pick(random, 4, 7, 1000), func(int, record) bool { return true })
		for lane, truth := range m.truth {
			require.Equal(t, truth, slices.Collect(v.Runs(t.Context(), lane, 0)), "seed %d", seed)
			require.Equal(t, tasksOf(truth, m.end), m.busyAt(t, v, lane), "seed %d", seed)
		}
	}
}

func requireOneCPUAtATime(t *testing.T, m *machine, v *View) (drawn int) {
	t.Helper()
	var all []Run
	for lane := range v.Lanes() {
		runs := slices.Collect(v.Runs(t.Context(), lane, model.MaxTime))
		require.Equal(t, tasksOf(runs, m.end), m.busyAt(t, v, lane))
		all = append(all, runs...)
	}
	slices.SortFunc(all, func(a, b Run) int { return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.Start, b.Start)) })
	for i := 1; i < len(all); i++ {
		if all[i].PID != model.Idle && all[i].PID == all[i-1].PID {
			require.GreaterOrEqual(t, all[i].Start, all[i-1].End, "task %d", all[i].PID)
		}
	}
	return len(all)
}

func TestATaskIsNeverOnTwoCPUs(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 3))
		m := newMachine(random, 300)
		keep := pick(random,
			func(_ int, r record) bool { return r.kind != switched && r.pid < 3 },
			func(_ int, r record) bool { return r.pid == 1 || r.kind == switched && r.next == 1 },
			func(_ int, r record) bool { return r.kind == switched && r.next < 4 },
			func(int, record) bool { return random.IntN(3) == 0 },
			func(cpu int, r record) bool { return cpu == 0 || r.time > m.end/3 && r.time < m.end/2 },
		)
		requireOneCPUAtATime(t, m, m.view(t, pick(random, 1, 4, 1000), keep))
	}
}

func TestTheEndsOfALongTraceAreCheckedAlone(t *testing.T) {
	for seed := range uint64(6) {
		m := newMachine(rand.New(rand.NewPCG(seed, 4)), 6000)
		// Without the rows that trail switches, a block's edge leaves no mismatch.
		v := m.view(t, 2, func(cpu int, r record) bool {
			return r.kind == switched && (cpu == 0 || r.time > 900 && r.time < m.end-900)
		})
		assert.Greater(t, requireOneCPUAtATime(t, m, v), 3000)
		require.False(t, v.parts[0].search.isWhole)
	}
}

func TestAnInferredBarStaysUnlessItsTaskLeft(t *testing.T) {
	on := func(pid model.PID, times ...model.Time) (records []record) {
		for _, at := range times {
			records = append(records, record{time: at, pid: pid})
		}
		return records
	}
	v := indexed(t, viewOf(&memorySource{blocks: [][]record{on(1, 0, 10, 50, 60)}}, &memorySource{blocks: [][]record{on(1, 20, 30), on(2, 40, 70)}}))
	assert.Equal(t, []Run{{1, 0, 10}, {1, 50, 60}}, slices.Collect(v.Runs(t.Context(), 0, model.MaxTime)))
	assert.Equal(t, []Run{{1, 20, 30}, {2, 40, 70}}, slices.Collect(v.Runs(t.Context(), 1, model.MaxTime)))
}
