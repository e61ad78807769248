package perfring

import "errors"

// controls is what the kernel does for a ring, beyond filling it.
type controls interface {
	counts() (counts, error)
	pause(paused bool) error
}

// lane is one buffer's ring on one CPU.
type lane struct {
	ring     *ring
	controls controls
	layout   sampleLayout
	pager    *pager
	ledger   ledger
	fill     float64
	// mayHaveDropped is set from when the ring is found full until it is written again.
	mayHaveDropped bool
	// unechoed is the last sample, if the next may be an echo of it.
	unechoed sample
}

// batch is a copy of what a ring held.
type batch struct {
	data []byte
	// backward is set if the newest record comes first, and cut if older ones are missing.
	backward, cut bool
	// droppedEarlier is the kernel's count of drops before the pause in which a snapshot was taken.
	droppedEarlier uint64
}

func (l *lane) count() error {
	counted, err := l.controls.counts()
	if err == nil {
		l.ledger.kernel = counted
	}
	return err
}

// drain empties a forward ring into scratch.
func (l *lane) drain(scratch []byte) (b batch, err error) {
	b.data, b.cut = l.ring.readForward(scratch[:0])
	l.fill = float64(len(b.data)) / float64(l.ring.size())
	if len(b.data) == 0 {
		return b, nil
	}
	// The kernel tells of a loss only with the next event, which may never come.
	if l.mayHaveDropped = uint64(len(b.data))+maxRecordBytes > l.ring.size(); l.mayHaveDropped {
		err = l.count()
	}
	return b, err
}

// watch looks at a backward ring without reading it.
func (l *lane) watch() {
	l.fill = min(1, float64(l.ring.watchBackward())/float64(l.ring.size()))
}

// snapshot copies backward rings, all from the same moment. Nothing else is done
// while they are paused, because the events of that time are lost.
func snapshot(lanes []*lane) (batches []batch, err error) {
	batches = make([]batch, len(lanes))
	for i, l := range lanes {
		if err := l.count(); err != nil {
			return nil, err
		}
		room := make([]byte, min(l.ring.size(), 2*l.ring.watchBackward()))
		clear(room) // Takes the page faults now.
		batches[i] = batch{data: room[:0], backward: true, droppedEarlier: l.ledger.kernel.dropped}
	}
	for _, l := range lanes {
		err = errors.Join(err, l.controls.pause(true))
	}
	for i, l := range lanes {
		b := &batches[i]
		if b.data, b.cut = l.ring.readBackward(b.data); b.cut {
			err = errors.Join(err, l.count())
		}
		err = errors.Join(err, l.controls.pause(false))
	}
	return batches, err
}
