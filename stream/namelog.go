package stream

import (
	"bytes"
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// commRecord is a span through which a task was seen under one name.
type commRecord struct {
	model.Span
	pid  model.PID
	name string
	// isBirth is set for the name that a new task inherits.
	isBirth bool
}

// commSize is the size of the array that the kernel keeps a name in.
const commSize = 16

// nameLog gathers one block's records, folding repeats together so that the shared table
// is touched once a task and not once an event.
type nameLog struct {
	// slots holds, by the low bits of its pid, the latest name of a task.
	slots [1024]nameSlot
	// open lists the slots with a span that has not been passed on.
	open    []uint16
	records []commRecord
}

type nameSlot struct {
	commRecord
	// stored is the name as an event last held it, with whatever follows its end.
	// Comparing that takes two words, where the name itself would need a search.
	stored            [2]uint64
	hasStored, isOpen bool
}

// Through a pause a pid may have been another task's, on another CPU. That takes the
// kernel more than maxFold, so a record spans no longer pause. It spans none among
// a block's first unfolded names, which cost little and are all of a small trace's.
const (
	maxFold  = 1_000_000_000
	unfolded = 16
)

func (l *nameLog) add(t model.Time, pid model.PID, stored []byte) (news bool) {
	slot := &l.slots[int(pid)&(len(l.slots)-1)]
	if len(stored) != commSize || slot.pid != pid || !slot.isOpen || !slot.hasStored || slot.stored != words(stored) || l.ends(slot, t) {
		l.enter(t, pid, stored)
		news = true
	}
	slot.First, slot.Last = min(slot.First, t), max(slot.Last, t)
	return news
}

// ends reports whether t is too late to be folded into a slot's record.
func (l *nameLog) ends(slot *nameSlot, t model.Time) bool {
	return (t-slot.Last > maxFold || len(l.records) < unfolded) && slot.pid != model.Idle
}

// enter opens a task's slot for a name, passing on what else it held.
func (l *nameLog) enter(t model.Time, pid model.PID, stored []byte) {
	at := int(pid) & (len(l.slots) - 1)
	slot, name := &l.slots[at], stored
	if end := bytes.IndexByte(stored, 0); end >= 0 {
		name = stored[:end]
	}
	isSame := slot.name == string(name)
	if !slot.isOpen {
		slot.Span, slot.isOpen, l.open = model.NoTime(), true, append(l.open, uint16(at))
	} else if slot.pid != pid || !isSame || l.ends(slot, t) {
		l.records = append(l.records, slot.commRecord)
		slot.Span = model.NoTime()
	}
	if !isSame {
		slot.name = string(name)
	}
	slot.pid, slot.hasStored = pid, len(stored) == commSize
	if slot.hasStored {
		slot.stored = words(stored)
	}
}

func words(comm []byte) [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(comm), binary.LittleEndian.Uint64(comm[8:])}
}

// take ends a block and returns its records, which stay valid until the next add.
func (l *nameLog) take() []commRecord {
	taken := l.records
	for _, at := range l.open {
		slot := &l.slots[at]
		taken, slot.isOpen = append(taken, slot.commRecord), false
	}
	l.records, l.open = taken[:0], l.open[:0]
	return taken
}
