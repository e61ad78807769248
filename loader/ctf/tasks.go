package ctf

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// LTTng's kernel events do not say which task was running, unless a context was
// added. It is the task that the last switch handed the CPU to or, where that
// switch is lost or came before the trace, the task that the next one takes it from.

// handover is what one block tells its neighbours.
type handover struct {
	// passes is set if the block has neither a switch nor a loss of any.
	passes bool
	// first runs as the block starts, and last as it ends. Either may be NoPID.
	// For a block that passes, last is only known once settled is set.
	first, last model.PID
	settled     bool
}

// maxLookAhead is how many blocks are searched for a next switch, so that the
// first block of a CPU that never switches is not kept waiting for the last.
const maxLookAhead = 64

func (r *row) isBoundary() bool { return r.next != model.NoPID || r.hidesSwitches }

func summarise(rows []row) *handover {
	first := slices.IndexFunc(rows, func(r row) bool { return r.isBoundary() })
	if first < 0 {
		return &handover{passes: true}
	}
	last := len(rows) - 1
	for !rows[last].isBoundary() {
		last--
	}
	return &handover{first: rows[first].pid, last: rows[last].next, settled: true}
}

func (l *lane) handoverOf(block int) *handover {
	if l.handovers[block].Load() == nil {
		b, _ := batchPool.Get().(*batch)
		defer batchPool.Put(b)
		data, _ := bufferPool.Get().(*[]byte)
		defer bufferPool.Put(data)
		b.data = (*data)[:0]
		_ = l.read(block, b) // Its faults are told when it is shown.
		l.handovers[block].CompareAndSwap(nil, summarise(b.rows))
		*data, b.data = b.data, nil
	}
	return l.handovers[block].Load()
}

// runningBefore returns the task that the last switch before a block left running.
func (l *lane) runningBefore(block int) model.PID {
	running, from := model.NoPID, block
	for ; from > 0; from-- {
		if h := l.handoverOf(from - 1); h.settled {
			running = h.last
			break
		}
	}
	for settled := (&handover{passes: true, last: running, settled: true}); from < block; from++ {
		l.handovers[from].Store(settled)
	}
	return running
}

// runningAfter returns the task that the first switch after a block takes the CPU from.
func (l *lane) runningAfter(block int) model.PID {
	for next := block + 1; next < min(l.blocks, block+1+maxLookAhead); next++ {
		if h := l.handoverOf(next); !h.passes {
			return h.first
		}
	}
	return model.NoPID
}

// inferTasks gives a task to the rows of a block that state none.
func (l *lane) inferTasks(block int, rows []row) {
	l.handovers[block].CompareAndSwap(nil, summarise(rows))
	for start := 0; start < len(rows); {
		end, unknown := start, false
		for ; end < len(rows) && !rows[end].isBoundary(); end++ {
			unknown = unknown || rows[end].role != nil && rows[end].pid == model.NoPID
		}
		if unknown {
			running := l.runningBetween(block, rows, start, end)
			for i := start; i < end; i++ {
				if rows[i].pid == model.NoPID {
					rows[i].pid = running
				}
			}
		}
		start = end + 1
	}
}

// runningBetween returns the task of some rows that lie between two boundaries.
// It asks the block's own switches first, which spares reading any other.
func (l *lane) runningBetween(block int, rows []row, start, end int) model.PID {
	running := model.NoPID
	if start > 0 {
		running = rows[start-1].next
	}
	if running == model.NoPID && end < len(rows) {
		running = rows[end].pid
	}
	if running == model.NoPID && start == 0 {
		running = l.runningBefore(block)
	}
	if running == model.NoPID && end == len(rows) {
		running = l.runningAfter(block)
	}
	return running
}
