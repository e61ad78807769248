//go:build linux

package recorder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// markerSource is the markers of a flight recording that snapshots on a long slice.
// Only one buffer gets them and reading empties it, so they are read as they come, and the
// latest pages are held here for the next snapshot. They become a stream of their own.
type markerSource struct {
	*ftrace
	timer  sliceTimer
	layout ringbuf.Layout
	// id is the marker event's. Its pid and text lie at the two offsets.
	id, pidAt, textAt int

	held    map[int]*heldPages
	page    ringbuf.Page
	traffic int64
}

type heldPages struct {
	pages [][]byte
	bytes int64
}

// tickClocks count no time, so a slice has no length on them.
var tickClocks = []string{"counter", "uptime", "x86-tsc", "ppc-tb"}

func (r *recording) openMarkers(plan settings, where scope) (*markerSource, error) {
	if slices.Contains(tickClocks, plan.clock) {
		return nil, fmt.Errorf("a slice cannot be timed on the %s clock, which counts ticks", plan.clock)
	}
	m := &markerSource{
		ftrace: &ftrace{top: r.top, flight: true}, held: map[int]*heldPages{},
		timer: sliceTimer{limit: r.setup.SnapshotSlice, pattern: r.setup.SliceName},
	}
	plan.events, plan.tracer, plan.functions, plan.needsMarkers, plan.stacks = []event{{name: markerEvent}}, noTracer, nil, true, false
	err := r.addBuffer(m.ftrace, capture.MarkersBuffer, plan, where)
	if err == nil {
		err = m.readFormat()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("watching slices: %w", err), m.close())
	}
	return m, nil
}

func (m *markerSource) readFormat() error {
	if m.all[0].IsText {
		return errors.New("that needs raw pages")
	}
	format := m.known.text[markerEvent]
	id, idErr := formatID(format)
	pid, pidErr := tracefs.FindField(format, "common_pid")
	text, textErr := tracefs.FindField(format, "buf")
	layout, layoutErr := m.top.Layout()
	m.id, m.pidAt, m.textAt, m.layout = id, pid.Offset, text.Offset, layout
	return cmp.Or(idErr, pidErr, textErr, layoutErr)
}

func (m *markerSource) readMarkers() error {
	return m.read(pageSink{size: m.all[0].PageSize, take: m.hold}, m.readers())
}

func (m *markerSource) hold(cpu int, page []byte) error {
	if err := m.layout.Decode(page, &m.page); err != nil {
		return err
	}
	if m.traffic += int64(len(page)); m.page.Lost {
		m.timer.forget()
	}
	for _, record := range m.page.Records {
		if payload := page[record.Offset:][:record.Size]; len(payload) >= max(m.pidAt+4, m.textAt) && int(binary.NativeEndian.Uint16(payload)) == m.id {
			text, _, _ := bytes.Cut(payload[m.textAt:], []byte{0})
			m.timer.waiting = append(m.timer.waiting, marker{record.Time, int(binary.NativeEndian.Uint32(payload[m.pidAt:])), string(text)})
		}
	}
	if m.held[cpu] == nil {
		m.held[cpu] = &heldPages{}
	}
	held := m.held[cpu]
	held.pages, held.bytes = append(held.pages, bytes.Clone(page)), held.bytes+int64(len(page))
	for held.bytes > m.bytes && len(held.pages) > 1 {
		held.bytes -= int64(len(held.pages[0]))
		held.pages[0], held.pages = nil, held.pages[1:]
		m.layout.MarkLost(held.pages[0])
	}
	return nil
}

func (m *markerSource) snapshot(sink capture.Sink) error {
	if err := m.readMarkers(); err != nil {
		return err
	}
	for _, cpu := range m.all[0].CPUs {
		held := cmp.Or(m.held[cpu], &heldPages{})
		delete(m.held, cpu)
		for _, page := range held.pages {
			if err := sink.Pages(0, cpu, page); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *markerSource) finish(sink capture.Sink) (capture.Status, error) {
	if err := errors.Join(m.halt(), m.snapshot(sink)); err != nil {
		return capture.Status{}, err
	}
	return m.ftrace.finish(sink)
}

// sliceTrigger is a [markerSource] as a [trigger]. It starts and closes as a source.
type sliceTrigger struct{ *markerSource }

func (sliceTrigger) start() error { return nil }

func (sliceTrigger) close() error { return nil }

func (t sliceTrigger) bytesRead() int64 { return t.traffic }

func (t sliceTrigger) check() (reason string, err error) {
	err = t.readMarkers()
	return t.timer.check(time.Now()), err
}

// excuseUntilNow passes over the slices that ended in time for the snapshot.
func (t sliceTrigger) excuseUntilNow() error {
	for range 2 {
		t.timer.check(time.Now())
	}
	return nil
}
