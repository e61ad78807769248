package script

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// guards holds the functions that a rewritten script calls, and stand-ins for those of
// Starlark's own that can make a large value.
var guards = newGuards()

func newGuards() builtins {
	made := builtinsOf(map[string]function{
		"$plus": operandFor(syntax.PLUS), "$extend": operandFor(syntax.PLUS_EQ),
		"$times": operandFor(syntax.STAR), "$percent": operandFor(syntax.PERCENT),
		"$made":   func(r *runner, args arguments) (starlark.Value, error) { return r.made(args.positional[0], nil) },
		"$method": func(_ *runner, args arguments) (starlark.Value, error) { return guardMethod(args.positional[0]), nil },
		"$spread": func(r *runner, args arguments) (starlark.Value, error) {
			return args.positional[0], r.afford(slotBytes * r.items(args.positional[0]))
		},
		"$building": func(r *runner, _ arguments) (starlark.Value, error) { return starlark.MakeInt(len(r.unfinished)), nil },
		"$item": func(r *runner, args arguments) (starlark.Value, error) {
			r.unfinished = append(r.unfinished, args.positional[0])
			return args.positional[0], nil
		},
		"$built": func(r *runner, args arguments) (starlark.Value, error) {
			before, err := starlark.AsInt32(args.positional[0])
			r.unfinished = slices.Delete(r.unfinished, before, len(r.unfinished))
			return args.positional[1], err
		},
		"getattr": func(r *runner, args arguments) (starlark.Value, error) {
			value, err := starlark.Universe["getattr"].(*starlark.Builtin).CallInternal(&r.thread, args.positional, args.named)
			return guardMethod(value), err
		},
	})
	for name, of := range functionCosts {
		made[name] = guardBuiltin(starlark.Universe[name].(*starlark.Builtin), of)
	}
	return made
}

func guardMethod(value starlark.Value) starlark.Value {
	if method, ok := value.(*starlark.Builtin); ok && method.Receiver() != nil && methodCosts[method.Name()] != nil {
		return guardBuiltin(method, methodCosts[method.Name()]).BindReceiver(method.Receiver())
	}
	return value
}

func guardBuiltin(own *starlark.Builtin, of cost) *starlark.Builtin {
	return newBuiltin(own.Name(), func(r *runner, args arguments) (starlark.Value, error) {
		bytes := of(r, args)
		if err := r.afford(bytes); err != nil {
			return nil, err
		}
		result, err := own.CallInternal(&r.thread, args.positional, args.named)
		if result == starlark.None { // It has grown its receiver.
			return result, r.spend(bytes)
		}
		return r.made(result, err)
	})
}

// operand is the right side of an operator. No value of Starlark's knows what to do
// with one, so it is asked, and sees both sides before the result is made.
type operand struct {
	starlark.Value
	runner *runner
	op     syntax.Token
}

func operandFor(op syntax.Token) function {
	return func(r *runner, args arguments) (starlark.Value, error) {
		right := args.positional[0]
		switch right.(type) {
		case starlark.Int, starlark.Float:
			if op == syntax.PLUS || op == syntax.PLUS_EQ {
				return right, nil
			}
		}
		return &operand{right, r, op}, nil
	}
}

// Binary implements [starlark.HasBinary].
func (o *operand) Binary(_ syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	r, op, right := o.runner, o.op, o.Value
	if op == syntax.PLUS_EQ {
		list, isList := left.(*starlark.List)
		if _, isIterable := right.(starlark.Iterable); isList && isIterable {
			extend, _ := list.Attr("extend") // Every list has it.
			_, err := guardMethod(extend).(*starlark.Builtin).CallInternal(&r.thread, starlark.Tuple{right}, nil)
			return list, err
		}
		op = syntax.PLUS
	}
	if op == syntax.STAR && bitsOf(left)+bitsOf(right) > mostBits {
		return nil, fmt.Errorf("a product may not have more than %s bits", humanize.Comma(mostBits))
	}
	if err := r.afford(r.operatorCost(op, left, right)); err != nil {
		return nil, err
	}
	return r.made(starlark.Binary(op, left, right))
}

// largest returns what one operation may take.
func (r *runner) largest() int64 { return r.limits.stateBytes / 2 }

func (r *runner) afford(bytes int64) error {
	if bytes > r.largest() {
		return fmt.Errorf("one operation would take more than %s", humanize.IBytes(uint64(r.largest())))
	}
	return nil
}

// made accounts for a new value.
func (r *runner) made(value starlark.Value, err error) (starlark.Value, error) {
	if err != nil {
		return nil, err
	}
	return value, r.spend(shallowBytes(value))
}

// spend counts new bytes as steps, and weighs the script once there have been many.
func (r *runner) spend(bytes int64) error {
	const bytesPerStep = 256
	if r.unweighed += bytes; r.unweighed > r.limits.stateBytes/4 {
		if err := r.weigh(); err != nil {
			return err
		}
	}
	if bytes < bytesPerStep {
		return nil
	}
	return r.charge(uint64(bytes / bytesPerStep))
}
