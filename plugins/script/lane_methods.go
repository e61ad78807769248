package script

import (
	"cmp"
	"math"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// changing makes a method of a function that changes a lane.
func changing(change func(*runner, *laneValue, arguments) (starlark.Value, error)) function {
	return func(r *runner, args arguments) (starlark.Value, error) {
		if r.phase == frozen {
			return nil, args.errorf("only handlers and the top level can change a lane")
		}
		return change(r, args.of.Receiver().(*laneValue), args)
	}
}

func laneAdd(r *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		span       plugins.Span
		start, end timeArgument
		style      *styleValue
	)
	err := args.unpack("start", &start, "end", &end, "label??", &span.Label, "style??", &style, "value??", &span.Value, "row??", &span.Row)
	if span.Start, span.End, span.Kind = start.Time, end.Time, style.kindOrZero(); err == nil {
		l.lane.Add(span)
	}
	return starlark.None, cmp.Or(err, r.keep(0, span.Label))
}

func laneBegin(r *runner, l *laneValue, args arguments) (starlark.Value, error) {
	var (
		at    timeArgument
		label string
		style *styleValue
	)
	err := args.unpack("time", &at, "label??", &label, "style??", &style)
	if err == nil {
		l.lane.Begin(at.Time, style.kindOrZero(), label)
	}
	return starlark.None, cmp.Or(err, r.keep(spanSteps, label))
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
