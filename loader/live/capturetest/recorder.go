// Package capturetest is a recorder for tracefin's own tests. It needs no kernel:
// it replays a trace.dat's pages, a round at a time, as a test tells it to.
//
//	fake, err := capturetest.New("testdata/sched-v7-zstd.dat", 4)
//	c, err := live.Start(ctx, setup, fake.Target(), journal)
//	fake.Round() // A quarter of the pages is now in c.Streams().
//	fake.Finish(nil)
package capturetest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
)

// Recorder is a [capture.Recorder]. Each recording replays the file from its start,
// whatever its setup. The fields may be changed while nothing is being recorded.
type Recorder struct {
	Machine capture.Machine
	Buffers []capture.Buffer
	Tables  map[capture.Table][]byte
	Catalog capture.Catalog
	// Refusal, if set, is what Record and Describe fail with.
	Refusal error

	rounds [][]page

	mu      sync.Mutex
	current *recording
}

// recording is one call of Record. Its goroutine runs the steps.
type recording struct {
	setup  capture.Setup
	sink   capture.Sink
	rounds [][]page
	status capture.Status
	steps  chan func() error
	ended  chan struct{}
}

// errFinished ends a recording well.
var errFinished = errors.New("finished")

// Target returns one that runs the recorder in this process.
func (r *Recorder) Target() capture.Target { return capture.Target{Recorder: r} }

// Describe implements [capture.Recorder].
func (r *Recorder) Describe(context.Context) (capture.Catalog, error) { return r.Catalog, r.Refusal }

// Record implements [capture.Recorder]. A snapshot sends the next round. A stop sends nothing more.
func (r *Recorder) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) error {
	if r.Refusal != nil {
		return r.Refusal
	}
	rec := &recording{setup: setup, sink: sink, rounds: r.rounds, steps: make(chan func() error), ended: make(chan struct{})}
	defer close(rec.ended)
	r.mu.Lock()
	r.current = rec
	r.mu.Unlock()
	err := sink.Begin(r.Machine, r.Buffers)
	for _, table := range []capture.Table{capture.Kallsyms, capture.Printk, capture.Cmdlines, capture.CPUStats} {
		if contents := r.Tables[table]; err == nil && contents != nil {
			err = sink.Table(table, contents)
		}
	}
	for err == nil {
		select {
		case step := <-rec.steps:
			err = step()
		case <-snapshot:
			rec.status.Snapshots++
			err = rec.round()
		case <-ctx.Done():
			err = errFinished
		}
	}
	if errors.Is(err, errFinished) {
		return nil
	}
	return err
}

func (rec *recording) round() error {
	if len(rec.rounds) > 0 {
		for _, p := range rec.rounds[0] {
			if err := rec.sink.Pages(p.buffer, p.cpu, p.data); err != nil {
				return err
			}
			rec.status.Events += p.events + p.lost
			rec.status.Lost += p.lost
		}
		rec.rounds = rec.rounds[1:]
	}
	rec.status.Elapsed += 100 * time.Millisecond
	rec.status.Fill = 0.25
	return rec.sink.Status(rec.status)
}

func (r *Recorder) latest() *recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

// do runs a step of the latest recording and waits for it, unless that has ended.
func (r *Recorder) do(step func(*recording) error) {
	rec, done := r.latest(), make(chan struct{})
	select {
	case rec.steps <- func() error { defer close(done); return step(rec) }:
		<-done
	case <-rec.ended:
	}
}

// Setup returns that of the latest recording.
func (r *Recorder) Setup() capture.Setup { return r.latest().setup }

// Round sends the next pages and a status, and reports whether any are left.
func (r *Recorder) Round() (more bool) {
	r.do(func(rec *recording) error {
		err := rec.round()
		more = len(rec.rounds) > 0
		return err
	})
	return more
}

// Send sends anything else, such as a note or text. Its error ends the recording.
func (r *Recorder) Send(send func(capture.Sink) error) {
	r.do(func(rec *recording) error { return send(rec.sink) })
}

// Finish ends the recording: with a failure at once, and otherwise after the rounds that are left.
func (r *Recorder) Finish(failure error) {
	if failure == nil {
		for failure = errFinished; r.Round(); {
			continue
		}
	}
	r.do(func(*recording) error { return failure })
}
