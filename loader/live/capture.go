// Package live runs a recorder and turns what it sends into streams that grow.
// Start with [Start]. Its signatures hold internal types: it serves tracefin's own
// window and command line.
package live

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/launch"
	"github.com/tracefin/tracefin/loader/journal"
	"github.com/tracefin/tracefin/stream"
)

// Capture is one recording, under way or ended. It is safe for concurrent use.
type Capture struct {
	journal *journal.Writer
	streams *streams
	status  atomic.Pointer[capture.Status]
	output  capture.Tail

	stop              context.CancelFunc
	snapshot, changed chan struct{}
	snapshots         chan Snapshot
	// closing is done once the last events are not wanted.
	closing context.Context
	abandon context.CancelFunc
	done    chan struct{}
	err     error
	close   func() error
}

// Describe returns what a target can record.
func Describe(ctx context.Context, target capture.Target) (capture.Catalog, error) {
	return launch.Recorder(target, nil).Describe(ctx)
}

// Start starts a recorder, and returns once it has described its machine. Only
// that is cancelled by ctx. What arrives is kept in a journal, at a path that must
// be free or hold an empty file. After an error no journal is left.
func Start(ctx context.Context, setup capture.Setup, target capture.Target, journalPath string) (*Capture, error) {
	if err := cmp.Or(setup.Validate(), target.Validate()); err != nil {
		return nil, err
	}
	writer, err := journal.Create(journalPath)
	if err != nil {
		return nil, err
	}
	c := &Capture{journal: writer, snapshot: make(chan struct{}, 1), changed: make(chan struct{}, 1), done: make(chan struct{})}
	c.snapshots = make(chan Snapshot, waitingSnapshots)
	c.status.Store(&capture.Status{})
	c.close = sync.OnceValue(c.release)
	c.closing, c.abandon = context.WithCancel(context.WithoutCancel(ctx))
	var recording context.Context
	recording, c.stop = context.WithCancel(c.closing)
	in := &intake{Writer: writer, capture: c, path: journalPath, echo: target.Output, begun: make(chan struct{})}
	go func() { c.finish(launch.Recorder(target, c.closing.Done()).Record(recording, setup, c.snapshot, in)) }()

	select {
	case <-in.begun:
		return c, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-c.done:
		if c.streams != nil {
			return c, nil
		}
		err = cmp.Or(c.err, errors.New("the recorder was stopped before it began"))
	}
	return nil, errors.Join(err, c.Close(), os.Remove(journalPath))
}

func (c *Capture) finish(err error) {
	if c.closing.Err() != nil {
		err = errors.New("the capture was closed while it was recording")
	}
	// A journal that failed is why the recorder did.
	c.err = cmp.Or(c.journal.End(err), err)
	if c.streams != nil {
		c.streams.finish()
	}
	close(c.done)
	signal(c.changed)
}

// signal adds one to a channel of room for one, unless one is waiting.
func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// Streams returns a stream for each of the setup's instances. That of a buffer of
// pages is the same throughout, lists every CPU, and has sources whose blocks grow
// in number. That of a buffer of text is replaced when there is more.
func (c *Capture) Streams() []*stream.Stream { return c.streams.list() }

// Changed is sent to after a round, a note, some output, new text and the end.
// Signals that are not taken are merged into one.
func (c *Capture) Changed() <-chan struct{} { return c.changed }

// Status returns the recorder's latest.
func (c *Capture) Status() capture.Status { return *c.status.Load() }

// Bytes returns the size of the journal.
func (c *Capture) Bytes() int64 { return c.journal.Size() }

// Notes returns what the recorder has told the user, oldest first. Like
// [Capture.Output] it is text from outside, and may hold control characters.
func (c *Capture) Notes() []string { return c.journal.Notes() }

// Output returns the end of what the setup's command has printed.
func (c *Capture) Output() string { return c.output.String() }

// Snapshot asks a flight recorder for one.
func (c *Capture) Snapshot() { signal(c.snapshot) }

// Stop asks the recorder to send what is left and end. It returns at once.
func (c *Capture) Stop() { c.stop() }

// Done is closed once the recording has ended and the streams hold all of it.
func (c *Capture) Done() <-chan struct{} { return c.done }

// Err returns why the recording failed. It is nil until then, and after a stop.
func (c *Capture) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// Save writes the rounds so far as a version 7 trace.dat with zstd, from the start of w.
func (c *Capture) Save(ctx context.Context, w io.WriterAt) error { return c.journal.Save(ctx, w) }

// Close ends the recording without waiting for its last events. The streams must
// not be used after it. It leaves the journal.
func (c *Capture) Close() error { return c.close() }

func (c *Capture) release() (err error) {
	c.abandon()
	if <-c.done; c.streams != nil {
		err = c.streams.close()
	}
	return errors.Join(err, c.journal.Close())
}
