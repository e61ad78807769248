//go:build linux

package recorder

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
)

const (
	// roundEvery is how often partial pages are read and a status is sent.
	roundEvery = 100 * time.Millisecond
	// Some kernels wake a reader for every event, its own included. So a wake-up
	// that yields less than worthWaking is followed by a rest.
	worthWaking = 8 << 10
	rest        = 5 * time.Millisecond
)

// run takes a prepared recording from its first message to its last.
func (r *recording) run(ctx context.Context) error {
	if err := r.begin(); err != nil {
		return err
	}
	r.began = time.Now()
	if ctx.Err() == nil {
		if err := r.start(); err != nil {
			return err
		}
		if err := r.loop(); err != nil {
			return err
		}
	}
	return r.finish()
}

// begin sends all that decoding needs, so that a recording that is cut short still opens.
func (r *recording) begin() error {
	buffers := r.source.buffers()
	machine, err := r.machine(r.source.formats())
	if err != nil {
		return r.explain(err)
	}
	r.meter = newMeter(r.guard, r.setup, buffers, r.source.bufferBytes())
	if err := r.guard.Begin(machine, buffers); err != nil {
		return err
	}
	if slices.ContainsFunc(buffers, func(b capture.Buffer) bool { return !b.IsText }) {
		if err := r.sendTables(); err != nil {
			return err
		}
	}
	for _, note := range r.notes {
		if err := r.guard.Note(note); err != nil {
			return err
		}
	}
	return nil
}

func (r *recording) sendTables() error {
	if r.source.needsSymbols() {
		symbols, err := os.ReadFile(r.path("proc/kallsyms"))
		if err != nil || hidesAddresses(symbols) {
			r.note("/proc/kallsyms gives no addresses, so functions will show as numbers: see the kernel.kptr_restrict setting")
		} else if err := r.guard.Table(capture.Kallsyms, symbols); err != nil {
			return err
		}
	}
	if formats, _ := r.top.ReadFile("printk_formats"); len(formats) > 0 {
		return r.guard.Table(capture.Printk, formats)
	}
	return nil
}

func (r *recording) start() error {
	// Setting up leaves garbage and reading makes little, so this keeps the collector out of the trace.
	runtime.GC()
	for _, t := range r.triggers {
		if err := t.start(); err != nil {
			return err
		}
	}
	if err := r.source.start(); err != nil {
		return err
	}
	r.began = time.Now()
	close(r.tracing)
	if r.command != nil {
		return r.command.start()
	}
	return nil
}

func (r *recording) loop() error {
	waits := r.newWaits()
	// The first round tells at once that tracing is on.
	nextRound, restUntil := time.Now(), time.Time{}
	for !r.over() {
		resting, until := time.Now().Before(restUntil), nextRound
		if resting && restUntil.Before(until) {
			until = restUntil
		}
		woken, err := waits.wait(until, resting)
		if err != nil {
			return err
		}
		now, before := time.Now(), r.traffic()
		isRound := !now.Before(nextRound)
		if err := r.attend(waits, isRound); err != nil {
			return err
		}
		if isRound {
			nextRound = now.Add(roundEvery)
		} else if woken && r.traffic()-before < worthWaking {
			restUntil = time.Now().Add(rest)
		}
	}
	return nil
}

func (r *recording) over() bool {
	return r.alarm.stop.Load() || r.meter.full || r.setup.Snapshots > 0 && r.snapshots >= r.setup.Snapshots
}

// traffic counts the bytes read from the kernel.
func (r *recording) traffic() int64 {
	total := r.meter.total
	for _, t := range r.triggers {
		total += t.bytesRead()
	}
	return total
}

// attend does what is due after a wait.
func (r *recording) attend(w *waits, isRound bool) error {
	if w.alarmRang() {
		r.alarm.silence()
	}
	if w.hasOutput() {
		if err := r.command.passOutput(r.guard); err != nil {
			return err
		}
	}
	if err := r.checkTriggers(); err != nil {
		return err
	}
	if r.alarm.snapshot.Swap(false) && r.setup.Mode == capture.Flight {
		if err := r.source.snapshot(r.meter); err != nil {
			return err
		}
		r.snapshots++
		isRound = true
		for _, t := range r.triggers {
			if err := t.excuseUntilNow(); err != nil {
				return err
			}
		}
	}
	if !isRound {
		if ready := w.readySources(); len(ready) > 0 {
			return r.source.relieve(r.meter, ready)
		}
		return nil
	}
	return r.report(r.source.round(r.meter))
}

func (r *recording) checkTriggers() error {
	for _, t := range r.triggers {
		reason, err := t.check()
		if err == nil && reason != "" {
			r.alarm.snapshot.Store(true)
			err = r.guard.Note(fmt.Sprintf("snapshot %d: %s", r.snapshots+1, reason))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *recording) report(status capture.Status, err error) error {
	if err != nil {
		return err
	}
	status.Elapsed, status.Snapshots = time.Since(r.began), r.snapshots
	return r.guard.Status(status)
}

func (r *recording) finish() error {
	elapsed := time.Since(r.began)
	if r.setup.Snapshots > 0 && r.snapshots >= r.setup.Snapshots {
		// What came after the last snapshot was not asked for.
		r.meter.shut()
	}
	status, err := r.source.finish(r.meter)
	if err == nil {
		err = r.meter.reportCutShort()
	}
	if err == nil && r.command != nil {
		err = r.command.finish(r.guard)
	}
	if err != nil {
		return err
	}
	status.Elapsed, status.Snapshots = elapsed, r.snapshots
	return r.guard.Status(status)
}
