package script

import (
	"context"
	"regexp"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// register unpacks the arguments of a function that belongs at the top level: those
// that pairs names, and then a callback.
func (r *runner) register(args arguments, pairs ...any) (callback, error) {
	var f starlark.Callable
	if err := r.unpackAtTop(args, append(pairs, "function", &f)...); err != nil {
		return callback{}, err
	}
	r.state = append(r.state, f)
	return r.callbackOf(f), nil
}

func (r *runner) unpackAtTop(args arguments, pairs ...any) error {
	if r.phase != attaching {
		return args.errorf("call it at the top level of the script")
	}
	return args.unpack(pairs...)
}

func on(r *runner, args arguments) (starlark.Value, error) {
	var events textsArgument
	f, err := r.register(args, "events", &events)
	if err == nil {
		r.stream.On(events.patterns(), func(e *plugins.Event) { r.handlers.call(f, r.limits.eventSteps, r.newEvent(e)) })
	}
	return starlark.None, err
}

func onLoss(r *runner, args arguments) (starlark.Value, error) {
	f, err := r.register(args)
	if err == nil {
		r.stream.OnLoss(func(loss plugins.Loss) {
			r.handlers.call(f, r.limits.eventSteps, record("loss", starlark.StringDict{
				"cpu": starlark.MakeInt(loss.CPU), "start": timeValue(loss.Span.First), "end": timeValue(loss.Span.Last),
				"reason": starlark.String(loss.Reason.String()),
			}))
		})
	}
	return starlark.None, err
}

func onEnd(r *runner, args arguments) (starlark.Value, error) {
	f, err := r.register(args)
	if err == nil {
		r.stream.OnEnd(func(ctx context.Context, end model.Time) { r.request(ctx, f, timeValue(end)) })
	}
	return starlark.None, err
}

type decorationValue struct {
	opaque
	plugins.Decoration
}

func (*decorationValue) Type() string     { return "decoration" }
func (d *decorationValue) String() string { return d.Type() }

func newDecoration(_ *runner, args arguments) (starlark.Value, error) {
	d := &decorationValue{}
	return d, args.unpack("text??", &d.Text, "notes??", (*textsArgument)(&d.Notes), "color??", (*colorArgument)(&d.Color))
}

func decorate(r *runner, args arguments) (starlark.Value, error) {
	var events textsArgument
	f, err := r.register(args, "events", &events)
	if err != nil {
		return nil, err
	}
	r.stream.Decorate(events.patterns(), func(e *plugins.Event) plugins.Decoration {
		switch result := r.ask(f, r.newEvent(e)).(type) {
		case nil, starlark.NoneType:
		case *decorationValue:
			return result.Decoration
		case starlark.String:
			if result != "" {
				return plugins.Decoration{Notes: []string{string(result)}}
			}
		default:
			r.reject(f, result, "a string, a decoration or None")
		}
		return plugins.Decoration{}
	})
	return starlark.None, nil
}

func derive(r *runner, args arguments) (starlark.Value, error) {
	var (
		events textsArgument
		name   string
	)
	f, err := r.register(args, "events", &events, "name", &name)
	if err != nil {
		return nil, err
	}
	if !fieldName.MatchString(name) {
		return nil, args.errorf("a filter could not name a field %q: use letters, digits and _", name)
	}
	r.stream.Derive(events.patterns(), name, func(e *plugins.Event) model.Value {
		result := r.ask(f, r.newEvent(e))
		if value, ok := toField(result); ok {
			return value
		} else if result != nil {
			r.reject(f, result, "a 64-bit int, a float, a bool, a string or None")
		}
		return model.Value{}
	})
	return starlark.None, nil
}

var fieldName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func fold(r *runner, args arguments) (starlark.Value, error) {
	var events textsArgument
	err := r.unpackAtTop(args, "events", &events)
	if err == nil {
		r.stream.Fold(events.patterns())
	}
	return starlark.None, err
}
