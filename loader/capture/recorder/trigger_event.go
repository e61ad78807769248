//go:build linux

package recorder

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
)

// eventTrigger waits for any of some events. The kernel evaluates their filters.
type eventTrigger struct {
	tap
	names map[uint16]string
}

func (r *recording) newEventTrigger(own tap, where scope) (trigger, error) {
	const bufferBytes = 16 << 10
	t := &eventTrigger{tap: own, names: map[uint16]string{}}
	available, err := r.availableEvents()
	if err != nil {
		return t, err
	}
	plan := settings{bytes: bufferBytes, pids: where.tids, wakesAtOnce: true}
	if len(where.leftOut) > 0 {
		plan.cpus = where.cpus
	}
	if plan.events, err = pickEvents(r.setup.SnapshotEvents, available); err != nil {
		return t, err
	}
	for _, e := range plan.events {
		if e.name == markerEvent {
			return t, errors.New("the kernel cannot filter markers: use a snapshot on a slice")
		}
		format, err := t.dir().Read(e.file("format"))
		id, idErr := formatID(format)
		if err := cmp.Or(err, idErr); err != nil {
			return t, fmt.Errorf("%s: %w", e.name, err)
		}
		t.names[uint16(id)] = e.name
	}
	return t, t.open(r.host, plan, r.note)
}

func (t *eventTrigger) check() (reason string, err error) {
	err = t.read(func(cpu int, page []byte) {
		for _, record := range t.page.Records {
			if payload := page[record.Offset:][:record.Size]; reason == "" && len(payload) >= 2 {
				if name, known := t.names[binary.NativeEndian.Uint16(payload)]; known {
					reason = fmt.Sprintf("%s occurred on CPU %d", name, cpu)
				}
			}
		}
	})
	return reason, err
}

func (t *eventTrigger) excuseUntilNow() error {
	_, err := t.check()
	return err
}
