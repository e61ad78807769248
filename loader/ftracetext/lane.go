package ftracetext

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
)

const (
	blockSize = 160 << 10
	// maxUnwritten bounds the unfinished blocks of all lanes together.
	maxUnwritten = 32 << 20
	maxCPU       = 1<<16 - 1
	// maxLanes is the most CPUs that Linux can be built for. Merging slows with more.
	maxLanes     = 1 << 13
	maxInstances = 1 << 10
	maxRuns      = 1 << 6
)

// lane gathers the events of one CPU of one buffer.
type lane struct {
	buffer    *buffer
	unwritten []byte
	runs      []run
	// lost is a loss that waits for the next event's time.
	lost    uint64
	lostAt  int64
	hasLost bool

	// leafExit waits too: its time is worked out, and must not pass the next event's.
	leafExit    record
	hasLeafExit bool
	// The graph layout may leave out the task and the time.
	running, firstTask model.PID
	estimate           model.Time
}

// run is a part of a lane. Another starts where a line is earlier than all of
// it, as in pasted pieces.
type run struct {
	model.Span
	blocks []*extent
	// lines holds where each row's line starts, if that was asked for.
	lines []int64
}

// buffer is the top buffer or an instance.
type buffer struct {
	name  string
	lanes map[int]*lane
	// low holds the lanes of the first CPUs again, which spares most lines the map.
	low [1 << 8]*lane
}

// laneOf returns nil if there are too many.
func (r *reader) laneOf(instance []byte, cpu int) *lane {
	b := r.buffers[0]
	if len(instance) > 0 {
		if b = r.instances[string(instance)]; b == nil {
			if len(r.instances) == maxInstances {
				return nil
			}
			b = &buffer{name: string(instance), lanes: map[int]*lane{}}
			r.buffers, r.instances[b.name] = append(r.buffers, b), b
		}
	}
	isLow := cpu >= 0 && cpu < len(b.low)
	if isLow && b.low[cpu] != nil {
		return b.low[cpu]
	}
	found := b.lanes[cpu]
	if found == nil && len(r.lanes) < maxLanes {
		found = &lane{buffer: b, running: model.NoPID, firstTask: model.NoPID}
		b.lanes[cpu], r.lanes = found, append(r.lanes, found)
	}
	if isLow {
		b.low[cpu] = found
	}
	return found
}

func (l *lane) addLoss(count uint64, offset int64) {
	if !l.hasLost {
		l.lostAt = offset
	}
	l.lost, l.hasLost = l.lost+min(count, math.MaxUint64-l.lost), true
}

// addEvent puts an event after whatever waited for it.
func (r *reader) addEvent(to *lane, eventType *textevent.Type, event record) {
	eventType.Learn(event.payload)
	event.index = eventType.Index
	r.settle(to, event.time)
	r.store(to, event)
	r.events++
	r.latest, to.estimate = max(r.latest, event.time), event.time
}

func (r *reader) settle(l *lane, next model.Time) {
	if l.hasLeafExit {
		if next >= l.runs[len(l.runs)-1].Last {
			l.leafExit.time = min(l.leafExit.time, next)
		}
		r.store(l, l.leafExit)
	}
	if l.hasLost {
		if next == model.MaxTime {
			next = r.latest // A loss that no event follows goes at the end.
		}
		r.store(l, record{time: next, index: specialIndex, payload: order.AppendUint64([]byte{lossRecord}, l.lost), offset: l.lostAt})
	}
	l.hasLeafExit, l.hasLost, l.lost = false, false, 0
}

func (r *reader) store(l *lane, event record) {
	if len(l.runs) == 0 || event.time < l.runs[len(l.runs)-1].First && len(l.runs) < maxRuns {
		r.endBlock(l)
		l.runs = append(l.runs, run{Span: model.Span{First: event.time, Last: event.time}})
	}
	last := &l.runs[len(l.runs)-1]
	last.Last = max(last.Last, event.time)
	if r.onRow != nil && event.isRow() {
		last.lines = append(last.lines, event.offset)
	}
	r.unwritten -= cap(l.unwritten)
	l.unwritten = event.appendTo(l.unwritten)
	r.unwritten += cap(l.unwritten)
	if len(l.unwritten) >= blockSize {
		r.endBlock(l)
	}
	if r.unwritten > maxUnwritten {
		for _, each := range r.lanes {
			r.endBlock(each)
			each.unwritten = nil
		}
		r.unwritten = 0
	}
}

func (r *reader) endBlock(l *lane) {
	if len(l.unwritten) > 0 {
		last := &l.runs[len(l.runs)-1]
		at, space := r.spool.write(l.unwritten)
		r.unwritten += cap(space) - cap(l.unwritten)
		last.blocks, l.unwritten = append(last.blocks, at), space
	}
}

// ordered puts the runs in order of time. If they overlap the clock stepped back,
// and the recorded order stays.
func (l *lane) ordered() []run {
	runs := slices.SortedStableFunc(slices.Values(l.runs), func(a, b run) int { return cmp.Compare(a.First, b.First) })
	for i := 1; i < len(runs); i++ {
		if runs[i].First < runs[i-1].Last {
			return l.runs
		}
	}
	for _, later := range runs[1:] {
		later.blocks[0].startsPiece = true
	}
	return runs
}
