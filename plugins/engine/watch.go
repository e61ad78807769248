package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tracefin/tracefin/plugins"
)

// defaultTimeout is how long one call of a plugin may take.
const defaultTimeout = 10 * time.Second

// watch keeps a plugin's faults from reaching the program.
type watch struct {
	plugin     *plugins.Plugin
	timeout    time.Duration
	fault      atomic.Pointer[error]
	heartbeats atomic.Uint64
	// waiting counts the calls that wait for the built-in analyses, which takes none of the timeout.
	waiting atomic.Int32
	onFault func(error)
	// handler is the address of the handler that was called last.
	handler atomic.Uintptr
	// idle reaches the goroutines that wait for another call.
	idle chan func()
}

func (w *watch) Fail(err error) {
	if err != nil && w.fault.CompareAndSwap(nil, &err) && w.onFault != nil && !errors.Is(err, context.Canceled) {
		w.onFault(w.explain(err))
	}
}

func (w *watch) explain(fault error) error {
	return fmt.Errorf("plugin %s is switched off: %w", w.plugin.Name, fault)
}

func (w *watch) err() error {
	if fault := w.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

func (w *watch) noteProgress() {
	if !w.plugin.Trusted {
		w.heartbeats.Add(1)
	}
}

// catch must be deferred.
func (w *watch) catch() { w.blame(recover()) }

// blame takes what recover returned, while the panic's frames are still on the stack.
func (w *watch) blame(cause any) {
	if cause != nil {
		w.Fail(fmt.Errorf("%s: %v", panicSite(), cause))
	}
}

func addressOf[Func any](f Func) uintptr { return reflect.ValueOf(f).Pointer() }

// site returns where a function starts. A script's functions are all the script host's.
func (w *watch) site(address uintptr) string {
	f := runtime.FuncForPC(address)
	if w.plugin.File != "" || f == nil {
		return cmp.Or(w.plugin.File, w.plugin.Name)
	}
	file, line := f.FileLine(address)
	return fmt.Sprintf("%s:%d", file, line)
}

// run calls a function of the plugin's, which starts at an address, and reports
// whether it ended. A goroutine cannot be stopped, so one that runs away is left
// behind, and whatever it writes to must not be used.
func (w *watch) run(address func() uintptr, call func()) (ended bool) {
	if w.plugin.Trusted {
		ended = true
		defer w.catch()
		call()
		return ended
	}
	done := make(chan struct{})
	w.start(func() {
		defer close(done)
		defer w.catch()
		call()
	})
	timeout := cmp.Or(w.timeout, defaultTimeout)
	// Ticks are counted, so that a time for which the program was stopped is just one.
	const ticks = 4
	ticker := time.NewTicker(max(timeout/ticks, 1))
	defer ticker.Stop()
	for heartbeats, silent := w.heartbeats.Load(), 0; silent < ticks; {
		select {
		case <-done:
			return true
		case <-ticker.C:
			silent++
			if now := w.heartbeats.Load(); now != heartbeats || w.waiting.Load() > 0 {
				heartbeats, silent = now, 0
			}
		}
	}
	w.Fail(fmt.Errorf("%s: it ran for %s without returning", w.site(address()), timeout))
	return false
}

// start makes a call on another goroutine. That stays a moment for the next, since
// growing a new one's stack costs more than most decorators do.
func (w *watch) start(call func()) {
	select {
	case w.idle <- call:
		return
	default:
	}
	go func() {
		linger := time.NewTicker(50 * time.Millisecond)
		defer linger.Stop()
		for call(); ; {
			select {
			case next := <-w.idle:
				next()
			case <-linger.C:
				return
			}
		}
	}()
}

// guardEvent returns a function that yields the zero value once the plugin has failed.
func guardEvent[Result any](w *watch, f func(*plugins.Event) Result) func(*plugins.Event) Result {
	if w.plugin.Trusted {
		return func(e *plugins.Event) (result Result) {
			if w.fault.Load() != nil {
				return result
			}
			defer w.catch()
			return f(e)
		}
	}
	address := func() uintptr { return addressOf(f) }
	return func(e *plugins.Event) (none Result) {
		var result Result
		if event := *e; w.fault.Load() == nil && w.run(address, func() { result = f(&event) }) {
			return result
		}
		return none
	}
}

func guardRequest[Result any](ctx context.Context, w *watch, address uintptr, f func(context.Context) (Result, error)) (none Result, _ error) {
	var (
		result Result
		err    error
	)
	if w.err() == nil && w.run(func() uintptr { return address }, func() { result, err = f(ctx) }) && w.err() == nil {
		return result, err
	}
	return none, w.err()
}
