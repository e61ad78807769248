package script

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// phase says what a script may still do.
type phase uint8

const (
	// attaching is the top level, which says what the script wants.
	attaching phase = iota
	// handling may change the script's state and lanes.
	handling
	// frozen only reads, from any goroutine.
	frozen
)

// instance is a script on one stream.
type instance struct {
	*script
	stream plugins.Stream
	phase  phase
	// state holds all that outlives a call: the callbacks and the globals.
	state starlark.Tuple

	lanes  map[laneName]*laneValue
	styles map[plugins.Style]*styleValue
	kinds  map[plugins.Kind]*styleValue

	// handlers runs everything until the script is frozen, and spare holds runners for events after.
	handlers *runner
	spare    sync.Pool
	printed  atomic.Int64
}

// function is a function or a method that scripts can call.
type function func(r *runner, args arguments) (starlark.Value, error)

// arguments are those of one call of a [function].
type arguments struct {
	of         *starlark.Builtin
	positional starlark.Tuple
	named      []starlark.Tuple
}

// unpack is [starlark.UnpackArgs].
func (a arguments) unpack(pairs ...any) error {
	return starlark.UnpackArgs(a.of.Name(), a.positional, a.named, pairs...)
}

func (a arguments) errorf(format string, values ...any) error {
	return fmt.Errorf("%s: %s", a.of.Name(), fmt.Sprintf(format, values...))
}

type builtins map[string]*starlark.Builtin

func builtinsOf(functions map[string]function) builtins {
	made := builtins{}
	for name, f := range functions {
		made[name] = newBuiltin(name, f)
	}
	return made
}

func newBuiltin(name string, f function) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, b *starlark.Builtin, positional starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		return f(thread.Local(runnerKey).(*runner), arguments{b, positional, named})
	})
}

// functions and moduleNames are what scripts have beside Starlark's own.
var (
	functions = builtinsOf(map[string]function{
		"on": on, "on_loss": onLoss, "on_end": onEnd,
		"decorate": decorate, "decoration": newDecoration, "derive": derive, "fold": fold,
		"lane": newLane, "counter": newCounter, "style": newStyle,
		"param": param, "declare_table": declareTable,
		"table": offerReport, "command": command, "grid": newGrid, "row": newRow, "place": newPlace,
		"duration": newDuration, "timestamp": newTimestamp, "share": newShare,
	})
	moduleNames = []string{"stream", "math"}
)

func (s *script) attach(stream plugins.Stream) error {
	in := &instance{
		script: s, stream: stream, lanes: map[laneName]*laneValue{},
		styles: map[plugins.Style]*styleValue{}, kinds: map[plugins.Kind]*styleValue{},
	}
	in.handlers = in.newRunner(true)
	predeclared := starlark.StringDict{"stream": newOwnSource(stream), "math": math.Module}
	for name, f := range functions {
		predeclared[name] = f
	}
	for name, f := range guards {
		predeclared[name] = f
	}
	top := syntax.MakePosition(&s.path, 1, 1)
	in.handlers.allow(s.limits.longSteps)
	globals, err := s.program.Init(&in.handlers.thread, predeclared)
	if err != nil {
		return in.handlers.locate(err, top)
	}
	for _, name := range globals.Keys() {
		in.state = append(in.state, globals[name])
	}
	in.phase = handling
	stream.OnEnd(func(context.Context, model.Time) {
		in.phase = frozen
		in.freeze(in.state, top)
	})
	return nil
}

func (in *instance) print(thread *starlark.Thread, text string) {
	const mostLines = 100
	switch printed := in.printed.Add(1); {
	case printed == mostLines+1:
		text = "the rest of what it prints is left out"
	case printed > mostLines:
		return
	}
	_, _ = fmt.Fprintln(in.log, messageAt(thread.CallFrame(1).Pos, text))
}
