// Package serve is the recorder's end of the wire: `tracefin record --serve`.
// Start with [Run] and [Kernel].
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// lastWordsTime is how long a stopped recorder waits for its end to be read.
const lastWordsTime = 10 * time.Second

// Run reads a request from in, and answers it on out with the recorder that
// choose returns. It stops at an order, at the end of in, when out is closed,
// and at a signal.
func Run(ctx context.Context, in io.Reader, out io.Writer, choose func(wire.Request) capture.Recorder) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	snapshots := make(chan struct{}, 1)
	defer OnSignals(stop, snapshots)()

	requests, unreadable := make(chan wire.Request, 1), make(chan error, 1)
	go func() {
		request, orders, err := wire.ReadRequest(in)
		if err != nil {
			unreadable <- fmt.Errorf("cannot read the request: %w", err)
			return
		}
		for requests <- request; orders.AwaitSnapshot(); {
			offer(snapshots)
		}
		stop()
	}()

	encoder := wire.NewEncoder(out)
	var err error
	select {
	case request := <-requests:
		err = answer(ctx, choose(request), request.Setup, snapshots, encoder)
	case err = <-unreadable:
	case <-ctx.Done():
		// An input that ends right after its request is still answered.
		if err = errors.New("stopped before a request came"); len(requests) > 0 {
			request := <-requests
			err = answer(ctx, choose(request), request.Setup, snapshots, encoder)
		}
	}
	return cmp.Or(err, end(ctx, encoder, err))
}

func answer(ctx context.Context, recorder capture.Recorder, setup *capture.Setup, snapshots <-chan struct{}, encoder *wire.Encoder) error {
	if setup == nil {
		catalog, err := recorder.Describe(ctx)
		if err != nil {
			return err
		}
		return encoder.Catalog(catalog)
	}
	if err := setup.Validate(); err != nil {
		return err
	}
	return recorder.Record(ctx, *setup, snapshots, encoder)
}

func end(ctx context.Context, encoder *wire.Encoder, failure error) error {
	ended := make(chan error, 1)
	go func() { ended <- encoder.End(failure) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(lastWordsTime):
		return errors.New("nothing reads the recorder's output")
	}
}

// OnSignals calls stop at each signal that would end the process, and offers a
// snapshot at each SIGUSR1, until the function that it returns is called.
func OnSignals(stop func(), snapshots chan<- struct{}) (release func()) {
	signals, released := make(chan os.Signal, 8), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup a recording outlives its terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	if snapshotSignal != nil {
		signal.Notify(signals, snapshotSignal)
	}
	// Once it is heard, a write to a closed pipe fails and does not kill.
	signal.Notify(signals, syscall.SIGPIPE)
	go func() {
		for {
			select {
			case received := <-signals:
				if received == snapshotSignal {
					offer(snapshots)
				} else {
					stop()
				}
			case <-released:
				return
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(released)
	}
}

// offer asks for a snapshot, unless one is waiting.
func offer(snapshots chan<- struct{}) {
	select {
	case snapshots <- struct{}{}:
	default:
	}
}
