package script

import (
	"math"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// The steps that a new lane or style, and each span that is looked up, count as.
const laneSteps, spanSteps = 100, 20

type laneName struct {
	name      string
	owner     plugins.Owner
	isCounter bool
}

var displays = map[string]plugins.Display{
	"with_owner": plugins.WithOwner, "prominent": plugins.Prominent, "as_bars": plugins.AsBars, "hidden": plugins.Hidden,
}

// laneValue is a lane or a counter. It has neither if it was first named once the script was frozen.
type laneValue struct {
	opaque
	laneName
	lane    plugins.Lane
	counter plugins.Counter
}

var (
	laneMethods = builtinsOf(map[string]function{
		"add": changing(laneAdd), "begin": changing(laneBegin), "end": changing(laneEnd), "arrow": changing(laneArrow),
		"depth": laneDepth, "over": laneOver,
	})
	counterMethods = builtinsOf(map[string]function{"set": changing(counterSet)})
)

func newLane(r *runner, args arguments) (starlark.Value, error)    { return r.findLane(args, false) }
func newCounter(r *runner, args arguments) (starlark.Value, error) { return r.findLane(args, true) }

func (r *runner) findLane(args arguments, isCounter bool) (starlark.Value, error) {
	const none = math.MinInt32
	var (
		spec     plugins.LaneSpec
		pid, cpu int32 = none, none
		show           = "with_owner"
	)
	pairs := []any{"name", &spec.Name, "pid??", &pid, "cpu??", &cpu, "show??", &show, "unit??", &spec.Unit}
	if !isCounter {
		pairs = pairs[:len(pairs)-2]
	}
	err := args.unpack(pairs...)
	display, known := displays[show]
	switch {
	case err != nil:
		return nil, err
	case !known:
		return nil, args.errorf(`show is %q, want "with_owner", "prominent", "as_bars" or "hidden"`, show)
	case pid != none && cpu != none:
		return nil, args.errorf("give a pid or a cpu, not both")
	case pid != none:
		spec.Owner = plugins.OfTask(model.PID(pid))
	case cpu != none:
		spec.Owner = plugins.OfCPU(int(cpu))
	}
	name := laneName{spec.Name, spec.Owner, isCounter}
	if known := r.lanes[name]; known != nil {
		return known, nil
	}
	made := &laneValue{laneName: name}
	if r.phase == frozen {
		return made, nil
	}
	if spec.Display, r.lanes[name] = display, made; isCounter {
		made.counter = r.stream.Counter(spec)
	} else {
		made.lane = r.stream.Lane(spec)
	}
	return made, r.charge(laneSteps)
}

func (l *laneValue) Type() string {
	if l.isCounter {
		return "counter"
	}
	return "lane"
}

func (l *laneValue) methods() builtins {
	if l.isCounter {
		return counterMethods
	}
	return laneMethods
}

func (l *laneValue) String() string                           { return l.Type() + " " + l.name }
func (l *laneValue) AttrNames() []string                      { return l.methods().namesWith() }
func (l *laneValue) Attr(name string) (starlark.Value, error) { return l.methods().bind(name, l), nil }

// changing makes a method of a function that changes a lane.
func changing(change func(*runner, *laneValue, arguments) (starlark.Value, error)) function {
	return func(r *runner, args arguments) (starlark.Value, error) {
		if r.phase == frozen {
			return nil, args.errorf("only handlers and the top level can change a lane")
		}
		return change(r, args.of.Receiver().(*laneValue), args)
	}
}

func laneAdd(_ *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		span       plugins.Span
		start, end timeArgument
		style      *styleValue
	)
	err := args.unpack("start", &start, "end", &end, "label??", &span.Label, "style??", &style, "value??", &span.Value, "row??", &span.Row)
	if span.Start, span.End, span.Kind = start.Time, end.Time, style.kindOrZero(); err == nil {
		l.lane.Add(span)
	}
	return starlark.None, err
}

func laneBegin(_ *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		at    timeArgument
		label string
		style *styleValue
	)
	err := args.unpack("time", &at, "label??", &label, "style??", &style)
	if err == nil {
		l.lane.Begin(at.Time, style.kindOrZero(), label)
	}
	return starlark.None, err
}

func laneEnd(r *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var at timeArgument
	if err := args.unpack("time", &at); err != nil {
		return nil, err
	}
	if span, wasOpen := l.lane.End(at.Time); wasOpen {
		return r.newSpan(span), nil
	}
	return starlark.None, nil
}

func laneArrow(_ *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		start, end timeArgument
		cpu, pid   int32 = -1, -1
	)
	err := args.unpack("start", &start, "end", &end, "cpu??", &cpu, "pid??", &pid)
	if err == nil {
		l.lane.Arrow(plugins.Point{Time: start.Time, CPU: int(cpu), PID: model.PID(pid)}, end.Time)
	}
	return starlark.None, err
}

func laneDepth(_ *runner, args arguments) (starlark.Value, error) {
	depth := 0
	if lane := args.of.Receiver().(*laneValue).lane; lane != nil {
		depth = lane.Depth()
	}
	return starlark.MakeInt(depth), args.unpack()
}

func laneOver(r *runner, args arguments) (starlark.Value, error) {
	start, end := timeArgument{model.MinTime}, timeArgument{model.MaxTime}
	if err := args.unpack("start??", &start, "end??", &end); err != nil {
		return nil, err
	}
	var spans []starlark.Value
	if lane := args.of.Receiver().(*laneValue).lane; lane != nil {
		for span := range lane.Over(model.Span{First: start.Time, Last: end.Time}) {
			if err := r.charge(spanSteps); err != nil {
				return nil, err
			}
			spans = append(spans, r.newSpan(span))
		}
	}
	return starlark.NewList(spans), nil
}

func counterSet(_ *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		at    timeArgument
		given starlark.Value
	)
	if err := args.unpack("time", &at, "level", &given); err != nil {
		return nil, err
	}
	level, isNumber := starlark.AsFloat(given)
	if given == starlark.None {
		level = math.NaN()
	} else if !isNumber {
		return nil, args.errorf("for parameter level: got %s, want a number or None", given.Type())
	}
	l.counter.Set(at.Time, level)
	return starlark.None, nil
}
