package stream

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// sighting is a span through which a task was seen under one name.
type sighting struct {
	model.Span
	pid  model.PID
	name string
	// onlyName is set by [Tasks.learn] if the task is known by no other.
	onlyName bool
}

// commSize is the size of the array that the kernel keeps a name in.
const commSize = 16

// nameLog gathers sightings, folding repeats together so that the shared table
// is touched once a task and not once an event.
type nameLog struct {
	// slots holds, by the low bits of its pid, the latest name of a task.
	slots [1024]nameSlot
	// open lists the slots with a span that has not been passed on.
	open      []uint16
	sightings []sighting
}

type nameSlot struct {
	sighting
	// stored is the name as an event last held it, with whatever follows its end.
	// Comparing that takes two words, where the name itself would need a search.
	stored            [2]uint64
	hasStored, isOpen bool
	// steady is set once the table has this name and no other for the task.
	steady bool
}

var nameLogPool = sync.Pool{New: func() any { return new(nameLog) }}

func (l *nameLog) add(t model.Time, pid model.PID, stored []byte) (news bool) {
	slot := &l.slots[int(pid)&(len(l.slots)-1)]
	if len(stored) != commSize || slot.pid != pid || !slot.isOpen || !slot.hasStored || slot.stored != words(stored) {
		l.enter(pid, stored)
		news = true
	}
	slot.First, slot.Last = min(slot.First, t), max(slot.Last, t)
	return news
}

// enter opens a task's slot for a name, passing on what else it held.
func (l *nameLog) enter(pid model.PID, stored []byte) {
	at := int(pid) & (len(l.slots) - 1)
	slot, name := &l.slots[at], stored
	if end := bytes.IndexByte(stored, 0); end >= 0 {
		name = stored[:end]
	}
	if slot.pid != pid || slot.name != string(name) {
		if slot.isOpen {
			l.sightings = append(l.sightings, slot.sighting)
		}
		if slot.name != string(name) {
			slot.name = string(name)
		}
		slot.Span, slot.pid, slot.steady = model.NoTime(), pid, false
	}
	if !slot.isOpen {
		slot.Span, slot.isOpen, l.open = model.NoTime(), true, append(l.open, uint16(at))
	}
	if slot.hasStored = len(stored) == commSize; slot.hasStored {
		slot.stored = words(stored)
	}
}

func words(comm []byte) [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(comm), binary.LittleEndian.Uint64(comm[8:])}
}

// take returns the sightings so far, which stay valid until the next add. With
// holdSteady it keeps back those that tell the table nothing new but a time.
func (l *nameLog) take(holdSteady bool) []sighting {
	taken, kept := l.sightings, l.open[:0]
	for _, at := range l.open {
		if slot := &l.slots[at]; holdSteady && slot.steady {
			kept = append(kept, at)
		} else {
			taken, slot.isOpen = append(taken, slot.sighting), false
		}
	}
	l.sightings, l.open = taken[:0], kept
	return taken
}

// maxHeld is how many blocks a steady name's sightings are folded over. If the
// task does take another name meanwhile and then its old one again, the return
// can be seen this many blocks late.
const maxHeld = 32

// nameTeller passes one goroutine's sightings to the tables as it indexes. The
// tables' lines bounce between the cores' caches, so on a long trace telling
// them of every block would cost a tenth of the load.
type nameTeller struct {
	log nameLog
	// tasks is the table that the log's slots belong to.
	tasks        *Tasks
	blocks, held int
}

// begin readies the log for some blocks of a stream.
func (n *nameTeller) begin(tasks *Tasks) {
	if tasks == n.tasks {
		return
	}
	n.tell(false)
	for i := range n.log.slots {
		n.log.slots[i].steady = false
	}
	n.tasks = tasks
}

// end follows those blocks. A short trace holds nothing back.
func (n *nameTeller) end() {
	n.blocks++
	n.held++
	n.tell(n.held < min(n.blocks/maxHeld, maxHeld))
}

func (n *nameTeller) tell(holdSteady bool) {
	if !holdSteady {
		n.held = 0
	}
	if n.tasks == nil {
		return
	}
	told := n.log.take(holdSteady)
	n.tasks.learn(told)
	for i := range told {
		if slot := &n.log.slots[int(told[i].pid)&(len(n.log.slots)-1)]; slot.pid == told[i].pid {
			slot.steady = told[i].onlyName
		}
	}
}
