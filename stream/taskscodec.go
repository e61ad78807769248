package stream

import (
	"maps"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// tasks writes what has been learned from events.
func (e *indexEncoder) tasks(ts *Tasks) {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	e.record()
	e.int(len(ts.names.texts))
	pids := ts.learned.pids()
	e.int(len(pids))
	e.int(len(ts.processes))
	for _, name := range ts.names.texts {
		e.record()
		e.string(name)
	}
	for _, pid := range pids {
		known := *ts.learned.get(pid)
		known.history = slices.Clone(known.history)
		known.thin(model.MaxTime)
		e.record()
		e.pid(pid)
		e.string(known.name)
		e.bool(known.renamed)
		e.bool(known.onlyBorn)
		e.int(len(known.history))
		for _, mark := range known.history {
			e.time(mark.time)
			e.int(int(mark.name))
			e.bool(mark.isEnd)
		}
	}
	for _, pid := range slices.Sorted(maps.Keys(ts.processes)) {
		e.record()
		e.pid(pid)
		e.int(len(ts.processes[pid]))
		for _, m := range ts.processes[pid] {
			e.time(m.since)
			e.pid(m.tgid)
		}
	}
}

func (d *indexDecoder) tasks() *Tasks {
	ts := NewTasks(nil)
	ts.processes = map[model.PID][]membership{}
	d.record()
	names, learned, processes := d.upTo(math.MaxInt32), d.upTo(math.MaxInt32), d.upTo(math.MaxInt32)
	for i := 0; i < names && d.record(); i++ {
		d.check(int(ts.names.idOf(d.string())) == i)
	}
	for ; learned > 0 && d.record(); learned-- {
		pid, known := d.pid(), &task{name: d.string(), renamed: d.bool(), onlyBorn: d.bool()}
		known.history = make(nameHistory, d.count(3))
		for i := range known.history {
			known.history[i] = nameMark{time: d.time(), name: nameID(d.upTo(max(names-1, 0))), isEnd: d.bool()}
		}
		if known.renamed {
			known.id = ts.names.idOf(known.name)
		}
		if d.check(pid > model.Idle && len(known.history) > 0); d.err == nil {
			ts.learned.put(pid, known)
			ts.highest = max(ts.highest, pid)
		}
	}
	for ; processes > 0 && d.record(); processes-- {
		pid := d.pid()
		known := make([]membership, d.count(2))
		for i := range known {
			known[i] = membership{since: d.time(), tgid: d.pid()}
		}
		ts.processes[pid] = known
	}
	return ts
}

// restore takes over what was learned from all the events.
func (ts *Tasks) restore(from *Tasks) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.names, ts.learned, ts.processes, ts.highest = from.names, from.learned, from.processes, max(ts.highest, from.highest)
}
