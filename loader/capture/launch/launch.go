// Package launch runs a recorder in another process: directly, or through pkexec,
// sudo or ssh. Start with [Recorder].
package launch

import (
	"context"
	"errors"
	"os"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// Recorder returns a target's recorder. Each of its calls starts a process. A
// Record that is stopped waits for the last events, unless abandon is closed.
func Recorder(target capture.Target, abandon <-chan struct{}) capture.Recorder {
	if target.Recorder != nil {
		return target.Recorder
	}
	return launcher{target, abandon}
}

type launcher struct {
	target  capture.Target
	abandon <-chan struct{}
}

func (l launcher) Describe(ctx context.Context) (catalog capture.Catalog, err error) {
	err = l.run(ctx, ctx.Done(), func(c *child) (err error) {
		go c.order(ctx, wire.Request{}, nil)
		catalog, err = c.decoder.Catalog()
		return err
	})
	if err != nil && ctx.Err() != nil {
		return catalog, ctx.Err()
	}
	return catalog, err
}

func (l launcher) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) error {
	return l.run(ctx, l.abandon, func(c *child) error {
		go c.order(ctx, l.request(setup), snapshot)
		return c.decoder.Replay(sink)
	})
}

// run talks to the target's own recorder, or else to one that it sends there. A
// mismatch shows before anything has been recorded.
func (l launcher) run(ctx context.Context, abandon <-chan struct{}, talk func(*child) error) error {
	attempt := func(isSent bool) error {
		c, err := start(l.target, isSent, abandon)
		if err != nil {
			return err
		}
		defer c.release()
		defer context.AfterFunc(ctx, c.hurry)()
		if isSent {
			if err := c.sendRecorder(); err != nil {
				return err
			}
		}
		return c.explain(talk(c))
	}
	err := attempt(false)
	if errors.As(err, new(mismatch)) && l.target.Launcher == capture.SSH && l.target.Program == "" && ctx.Err() == nil {
		return attempt(true)
	}
	return err
}

func (l launcher) request(setup capture.Setup) wire.Request {
	request := wire.Request{Setup: &setup}
	if len(setup.Command) > 0 && (l.target.Launcher == capture.Pkexec || l.target.Launcher == capture.Sudo) {
		dir, _ := os.Getwd() // Without one, the command starts where the recorder does.
		request.Dir = []byte(dir)
		for _, variable := range os.Environ() {
			request.Env = append(request.Env, []byte(variable))
		}
	}
	return request
}
