package script

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// replaySteps is what starting a replay counts as. Its events have their own steps.
const replaySteps = 1000

// sourceValue is a stream that a script can read.
type sourceValue struct {
	opaque
	plugins.Source
	attributes starlark.StringDict
}

var sourceMethods = builtinsOf(map[string]function{
	"has": sourceHas, "task_name": sourceTaskName, "process": sourceProcess, "replay": sourceReplay, "rows": sourceRows, "scan": sourceScan,
})

func newSource(s plugins.Source) *sourceValue {
	span := s.Span()
	return &sourceValue{Source: s, attributes: starlark.StringDict{
		"name": starlark.String(s.Name()), "unit": starlark.String(s.Unit().String()),
		"start": timeValue(span.First), "end": timeValue(span.Last),
	}}
}

func newOwnSource(s plugins.Stream) *sourceValue {
	var siblings, guests starlark.Tuple
	for _, sibling := range s.Siblings() {
		siblings = append(siblings, newSource(sibling))
	}
	for _, guest := range s.Guests() {
		made, cpus := newSource(guest.Source), starlark.NewDict(len(guest.CPUs))
		for _, pid := range slices.Sorted(maps.Keys(guest.CPUs)) {
			_ = cpus.SetKey(starlark.MakeInt(int(pid)), starlark.MakeInt(guest.CPUs[pid])) // A new dict takes any int.
		}
		cpus.Freeze()
		made.attributes["vcpus"], guests = cpus, append(guests, made)
	}
	own := newSource(s)
	own.attributes["siblings"], own.attributes["guests"] = siblings, guests
	return own
}

func (s *sourceValue) Type() string        { return "stream" }
func (s *sourceValue) String() string      { return "stream " + s.Name() }
func (s *sourceValue) AttrNames() []string { return sourceMethods.namesWith(s.attributes.Keys()...) }

func (s *sourceValue) Attr(name string) (starlark.Value, error) {
	if value := s.attributes[name]; value != nil {
		return value, nil
	}
	return sourceMethods.bind(name, s), nil
}

func sourceOf(args arguments) plugins.Source { return args.of.Receiver().(*sourceValue).Source }

func sourceHas(_ *runner, args arguments) (starlark.Value, error) {
	var events textsArgument
	err := args.unpack("events", &events)
	return starlark.Bool(sourceOf(args).Has(events.patterns())), err
}

func sourceTaskName(_ *runner, args arguments) (starlark.Value, error) {
	pid, at := int32(0), timeArgument{model.MaxTime}
	err := args.unpack("pid", &pid, "time??", &at)
	return starlark.String(sourceOf(args).TaskName(model.PID(pid), at.Time)), err
}

func sourceProcess(_ *runner, args arguments) (starlark.Value, error) {
	pid, at := int32(0), timeArgument{model.MaxTime}
	err := args.unpack("pid", &pid, "time??", &at)
	return idValue(sourceOf(args).Process(model.PID(pid), at.Time)), err
}

var errNotOnRequest = errors.New("call it from a table, a command or an on_end handler")

// callEach runs a loop that calls a function of the script's for each of some values.
// Each of those calls has its own steps, and cannot start another loop.
func (r *runner) callEach(f starlark.Callable, loop func(ctx context.Context, call func(starlark.Value)) error) error {
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	outer, allowed, left := r.ctx, r.allowed, r.deadline-r.thread.Steps
	defer func() { r.ctx, r.allowed, r.deadline = outer, allowed, r.thread.Steps+left }()
	r.ctx = nil
	var failure error
	err := loop(ctx, func(value starlark.Value) {
		if failure == nil {
			if _, failure = r.invoke(f, r.limits.eventSteps, starlark.Tuple{value}); failure != nil {
				stop()
			}
		}
	})
	return cmp.Or(failure, err)
}

func sourceReplay(r *runner, args arguments) (starlark.Value, error) {
	var (
		events     textsArgument
		each       starlark.Callable
		cpuList    listArgument
		start, end = timeArgument{model.MinTime}, timeArgument{model.MaxTime}
	)
	if r.ctx == nil {
		return nil, args.errorf("%v", errNotOnRequest)
	}
	if err := cmp.Or(args.unpack("events", &events, "function", &each, "start??", &start, "end??", &end, "cpus??", &cpuList), r.charge(replaySteps)); err != nil {
		return nil, err
	}
	cpus := make([]int, len(cpuList))
	for i, cpu := range cpuList {
		if err := starlark.AsInt(cpu, &cpus[i]); err != nil {
			return nil, args.errorf("for parameter cpus: %v", err)
		}
	}
	return starlark.None, r.callEach(each, func(ctx context.Context, call func(starlark.Value)) error {
		span := model.Span{First: start.Time, Last: end.Time}
		return sourceOf(args).Replay(ctx, span, cpus, events.patterns(), func(e *plugins.Event) { call(r.newEvent(e)) })
	})
}
