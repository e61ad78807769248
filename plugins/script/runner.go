package script

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// limits bounds a script on one stream.
type limits struct {
	// eventSteps is for a call about one event or loss, and longSteps for any other.
	eventSteps, longSteps uint64
	stateBytes            int64
}

var usualLimits = limits{eventSteps: 1_000_000, longSteps: 50_000_000, stateBytes: 256 << 20}

const (
	runnerKey = "runner"
	// checkSteps is how often a runner looks at its limits.
	checkSteps = 2000
)

// callback is a function that a script handed over.
type callback struct {
	starlark.Callable
	// site stands for it in an error that has no line of its own.
	site syntax.Position
}

// runner makes one call at a time, within the limits.
type runner struct {
	*instance
	thread starlark.Thread
	// ctx is nil in a call that is too short to be cancelled.
	ctx context.Context
	// The call was allowed some steps, which last until the thread's count is at deadline.
	allowed, deadline uint64
	// weighs is set if the script's memory is to be weighed, next at the count weighAt.
	weighs  bool
	weighAt uint64
	// It had weighed bytes at the count weighedAt, and has made unweighed ones since.
	weighed, unweighed int64
	weighedAt          uint64
	// unfinished holds the items of the comprehensions under way, which no variable leads to.
	unfinished starlark.Tuple
	// stopped is why the call was broken off.
	stopped error
}

func (in *instance) newRunner(weighs bool) *runner {
	r := &runner{instance: in, weighs: weighs}
	r.thread.Print, r.thread.OnMaxSteps = in.print, r.check
	r.thread.SetLocal(runnerKey, r)
	r.thread.SetMaxExecutionSteps(checkSteps)
	return r
}

func (r *runner) allow(steps uint64) { r.allowed, r.deadline = steps, r.thread.Steps+steps }

// charge counts work that is done for the script as its steps.
func (r *runner) charge(steps uint64) error {
	if r.thread.Steps += steps; r.thread.Steps >= r.deadline {
		return fmt.Errorf("one call took more than %s steps", humanize.Comma(int64(r.allowed)))
	}
	return nil
}

func (r *runner) check(thread *starlark.Thread) {
	thread.SetMaxExecutionSteps(thread.Steps + checkSteps)
	err := r.charge(0)
	if err == nil && r.ctx != nil {
		err = r.ctx.Err()
	}
	if err == nil && r.weighs && thread.Steps >= r.weighAt {
		err = r.weigh()
	}
	if err != nil {
		r.stopped = err
		thread.Cancel("")
	}
}

func (r *runner) callbackOf(f starlark.Callable) callback {
	if own, ok := f.(*starlark.Function); ok {
		return callback{f, own.Position()}
	}
	return callback{f, r.thread.CallFrame(1).Pos}
}

func (r *runner) invoke(f starlark.Callable, steps uint64, args starlark.Tuple) (starlark.Value, error) {
	// A function such as a list's append takes no steps of its own, yet can keep every event.
	const callSteps = 64
	if r.thread.Steps += callSteps; r.weighs && r.thread.Steps >= r.weighAt {
		if err := r.weigh(); err != nil {
			return nil, err
		}
	}
	r.allow(steps)
	return starlark.Call(&r.thread, f, args, nil)
}

// call returns nil if the call fails, which switches the script off, or is cancelled.
func (r *runner) call(f callback, steps uint64, args ...starlark.Value) starlark.Value {
	result, err := r.invoke(f.Callable, steps, args)
	if err != nil && (r.ctx == nil || r.ctx.Err() == nil) {
		r.stream.Fail(r.locate(err, f.site))
	}
	return result
}

// locate words an error with the script's innermost line.
func (r *runner) locate(err error, at syntax.Position) error {
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(failure.CallStack) {
			if frame.Pos.Filename() == r.path && frame.Pos.Line > 0 {
				at = frame.Pos
				break
			}
		}
	}
	if r.stopped != nil {
		err = r.stopped
	}
	return errorAt(at, err.Error())
}

// ask calls a frozen script about an event, and returns nil if that fails.
func (in *instance) ask(f callback, event starlark.Value) starlark.Value {
	r, ok := in.spare.Get().(*runner)
	if !ok {
		r = in.newRunner(false)
	}
	result := r.call(f, in.limits.eventSteps, event)
	if result != nil {
		in.spare.Put(r)
	}
	return result
}

// request makes a long call that may be cancelled, and returns nil if it is or fails.
func (in *instance) request(ctx context.Context, f callback, args ...starlark.Value) starlark.Value {
	r := in.newRunner(true)
	r.ctx = ctx
	return r.call(f, in.limits.longSteps, args...)
}

// reject switches the script off for what a function returned.
func (in *instance) reject(f callback, result starlark.Value, wanted string) {
	in.stream.Fail(errorAt(f.site, fmt.Sprintf("%s returned %s, want %s", f.Name(), result.Type(), wanted)))
}
