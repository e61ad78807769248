//go:build linux

package recorder

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"

	"github.com/tracefin/tracefin/loader/capture"
)

// trigger says when a flight recorder takes a snapshot. It reads a buffer of its own,
// since reading the flight recorder's would empty it.
type trigger interface {
	start() error
	// descriptors poll as readable when it needs checking before the next round.
	descriptors() []int
	// check returns why a snapshot is due, or "".
	check() (reason string, err error)
	// bytesRead counts those of all checks.
	bytesRead() int64
	// excuseUntilNow overlooks what a snapshot just taken has in it, or may have caused.
	excuseUntilNow() error
	close() error
}

// tap is an instance whose pages a trigger reads.
type tap struct {
	buffer
	layout  ringbuf.Layout
	page    ringbuf.Page
	traffic int64
}

// open sets the instance up, on a clock that the CPUs share with us, and leaves it stopped.
func (t *tap) open(h host, plan settings, note func(string)) (err error) {
	plan.tracer, plan.clock, plan.overwrite, t.bytes = noTracer, "mono", true, plan.bytes
	if err := plan.apply(t.lease, note); err != nil {
		return err
	}
	if t.CPUs, err = h.cpus("present"); err != nil {
		return err
	}
	if t.PageSize, err = t.dir().PageSize(); err != nil {
		return err
	}
	if t.layout, err = t.dir().Layout(); err != nil {
		return err
	}
	return t.openRings()
}

func (t *tap) start() error { return t.set("tracing_on", "1") }

func (t *tap) descriptors() (fds []int) {
	for _, r := range t.readers {
		fds = append(fds, r.Descriptor())
	}
	return fds
}

func (t *tap) bytesRead() int64 { return t.traffic }

func (t *tap) close() error { return errors.Join(t.closeReaders(), t.release()) }

// read decodes each waiting page into t.page, and passes it on.
func (t *tap) read(take func(cpu int, page []byte)) error {
	_, err := readInTurn(pageSink{size: t.PageSize, take: func(cpu int, page []byte) error {
		t.traffic += int64(len(page))
		err := t.layout.Decode(page, &t.page)
		if err == nil {
			take(cpu, page)
		}
		return err
	}}, slices.Clone(t.readers))
	return err
}

// pageSink takes pages one at a time. Reading pages calls no other method.
type pageSink struct {
	capture.Sink
	size int
	take func(cpu int, page []byte) error
}

func (s pageSink) Pages(_, cpu int, pages []byte) error {
	for page := range slices.Chunk(pages, s.size) {
		if err := s.take(cpu, page); err != nil {
			return err
		}
	}
	return nil
}

func (r *recording) openTriggers(where scope) error {
	if r.setup.SnapshotLatency > 0 {
		if err := r.openTap("wakeup latency", func(own tap) (trigger, error) { return r.newLatencyTrigger(own, where) }); err != nil {
			return err
		}
	}
	if len(r.setup.SnapshotEvents) > 0 {
		return r.openTap("for the snapshot's events", func(own tap) (trigger, error) { return r.newEventTrigger(own, where) })
	}
	return nil
}

// openTap gives an instance to a trigger, which open returns even beside an error.
func (r *recording) openTap(what string, open func(tap) (trigger, error)) error {
	own, err := r.newInstance(r.note)
	if err != nil {
		return err
	}
	made, err := open(tap{buffer: buffer{lease: own}})
	if r.triggers = append(r.triggers, made); err != nil {
		return fmt.Errorf("watching %s: %w", what, err)
	}
	return nil
}
