// Package launch runs a recorder in another process: directly, or through pkexec,
// sudo or ssh. Start with [Recorder].
package launch

import (
	"context"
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

func (l launcher) Describe(ctx context.Context) (capture.Catalog, error) {
	c, err := start(l.target, ctx.Done())
	if err != nil {
		return capture.Catalog{}, err
	}
	defer c.release()
	go c.order(ctx, wire.Request{}, nil)
	catalog, err := c.decoder.Catalog()
	if err != nil && ctx.Err() != nil {
		return catalog, ctx.Err()
	}
	return catalog, c.explain(err)
}

func (l launcher) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) error {
	c, err := start(l.target, l.abandon)
	if err != nil {
		return err
	}
	defer c.release()
	defer context.AfterFunc(ctx, c.hurry)()
	go c.order(ctx, l.request(setup), snapshot)
	return c.explain(c.decoder.Replay(sink))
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
