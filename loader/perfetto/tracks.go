package perfetto

import (
	"cmp"
	"fmt"

	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

const (
	// maxTracks bounds the descriptors in memory. Further tracks go by their numbers.
	maxTracks = 1 << 20
	// maxAncestors also ends a cycle.
	maxAncestors = 64
)

// owner is the task that an event is put under, and the name of its track there.
type owner struct {
	pid, process model.PID
	// label is "" for a thread's own stack of slices.
	label string
}

// track is a TrackDescriptor.
type track struct {
	owner
	// isTask is set for a thread's or a process's own track.
	isTask  bool
	parent  uint64
	name    string
	counter *counterTrack
}

type counterTrack struct {
	multiplier  int64
	incremental bool
	// builtin names Chrome's counters of a thread's time and instructions, and is otherwise "".
	builtin string
}

type trackTable struct {
	byUUID map[uint64]*track
	// processes holds the first process that has claimed each tid.
	processes map[model.PID]model.PID
}

func newTrackTable() trackTable {
	return trackTable{byUUID: map[uint64]*track{}, processes: map[model.PID]model.PID{}}
}

func processOwner(pid model.PID) owner {
	o := owner{pid: pid, process: pid, label: string(trackevent.AppendProcessTrack(nil, trackevent.AppendPID(nil, pid)))}
	if pid <= 0 {
		o.pid = model.NoPID
	}
	return o
}

// threadOwner gives a thread whose id is no kernel's, or is another process's too, a track of its process.
func (t *trackTable) threadOwner(pid model.PID, tid int64) owner {
	if first, claimed := t.processes[model.PID(tid)]; tid > 0 && tid == int64(model.PID(tid)) && (!claimed || first == pid) {
		return owner{pid: model.PID(tid), process: pid}
	}
	o := processOwner(pid)
	o.label = fmt.Sprintf("thread %d of %s", tid, o.label)
	return o
}

// addThread takes a ThreadDescriptor.
func (m *machine) addThread(thread []byte) owner {
	o := m.tracks.threadOwner(model.PID(numberIn(thread, 1)), int64(numberIn(thread, 2)))
	if o.label == "" && len(m.tracks.processes) < maxTracks {
		m.tracks.processes[o.pid] = o.process
		m.setProcess(o.pid, o.process, model.MinTime)
		m.nameThread(o.pid, bytesIn(thread, 5))
	}
	return o
}

// addProcess takes a ProcessDescriptor.
func (m *machine) addProcess(process []byte) owner {
	pid := model.PID(numberIn(process, 1))
	m.setProcess(pid, pid, model.MinTime)
	m.nameProcess(pid, bytesIn(process, 6))
	m.nameProcess(pid, bytesIn(process, 2))
	return processOwner(pid)
}

// addTrack takes a TrackDescriptor. A repeated one adds to what the track has.
func (m *machine) addTrack(descriptor []byte) {
	uuid := numberIn(descriptor, 1)
	t := m.tracks.byUUID[uuid]
	if t == nil {
		if len(m.tracks.byUUID) == maxTracks {
			return
		}
		t = &track{}
		m.tracks.byUUID[uuid] = t
	}
	isThread := false
	for c := (cursor{data: descriptor}); c.next(); {
		switch c.tag {
		case 2<<3 | bytesOf, 10<<3 | bytesOf, 13<<3 | bytesOf:
			t.name = cmp.Or(string(trackevent.Clip(c.bytes())), t.name)
		case 3<<3 | bytesOf:
			if o := m.addProcess(c.bytes()); !isThread {
				t.owner, t.isTask = o, true
			}
		case 4<<3 | bytesOf:
			t.owner, t.isTask, isThread = m.addThread(c.bytes()), true, true
		case 5<<3 | varint:
			t.parent = c.value
		case 8<<3 | bytesOf:
			t.counter = &counterTrack{
				multiplier: cmp.Or(int64(numberIn(c.bytes(), 4)), 1), incremental: numberIn(c.bytes(), 5) != 0,
				builtin: map[uint64]string{1: "thread_time", 2: "thread_instructions"}[numberIn(c.bytes(), 1)],
			}
		}
	}
	if _, named := m.names[t.pid]; isThread && t.label == "" && !named {
		m.nameThread(t.pid, []byte(t.name))
	}
}

// seal puts each other track under its nearest task, with a name that no other has.
func (t *trackTable) seal() {
	uses := map[string]int{trackevent.GlobalTrack: 1}
	for _, each := range t.byUUID {
		if each.isTask {
			uses[each.label]++
		} else {
			uses[each.name]++
		}
	}
	for uuid, each := range t.byUUID {
		if each.isTask {
			continue
		}
		each.owner = unknownOwner(uuid)
		if each.name != "" && uses[each.name] == 1 {
			each.label = each.name
		} else if each.name != "" {
			each.label = each.name + " " + each.label
		}
		for above, depth := t.byUUID[each.parent], 0; above != nil && depth < maxAncestors; above, depth = t.byUUID[above.parent], depth+1 {
			if above.isTask {
				each.pid, each.process = above.pid, above.process
				break
			}
		}
	}
}

func unknownOwner(uuid uint64) owner {
	if uuid == 0 {
		return owner{model.NoPID, model.NoPID, trackevent.GlobalTrack}
	}
	return owner{model.NoPID, model.NoPID, fmt.Sprintf("#%x", uuid)}
}
