package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// About what a value takes in a list, in a tuple of its own, and in a dict or a set.
const slotBytes, pairBytes, entryBytes = 16, 80, 128

// mostBits bounds a number that is squared again and again.
const mostBits = 1 << 16

// beyond is more than any limit, and small enough to be multiplied by itself.
const beyond = 1 << 31

// cost tells, before a call, at most about how many bytes it will take.
type cost func(r *runner, args arguments) int64

var functionCosts = map[string]cost{
	"list": perItem(slotBytes), "tuple": perItem(slotBytes), "sorted": perItem(slotBytes), "reversed": perItem(slotBytes),
	"enumerate": perItem(pairBytes), "zip": zipCost, "dict": perItem(entryBytes), "set": perItem(entryBytes),
	// These take only time, but no step ends them.
	"min": perItem(slotBytes), "max": perItem(slotBytes), "any": perItem(slotBytes), "all": perItem(slotBytes), "bytes": perItem(slotBytes),
	"str": printedCost, "repr": printedCost, "print": printedCost, "fail": printedCost,
	"int": func(_ *runner, args arguments) int64 {
		if slices.ContainsFunc(args.all(), func(text starlark.Value) bool { return shallowBytes(text) > mostDigits }) {
			return beyond
		}
		return 0
	},
}

var methodCosts = map[string]cost{
	"extend": perItem(slotBytes), "update": perItem(entryBytes), "union": perItem(entryBytes),
	"difference": perItem(entryBytes), "symmetric_difference": perItem(entryBytes), "intersection": perItem(entryBytes),
	"keys": ofReceiver(slotBytes), "values": ofReceiver(slotBytes), "items": ofReceiver(pairBytes),
	"split": ofReceiver(slotBytes), "rsplit": ofReceiver(slotBytes), "splitlines": ofReceiver(slotBytes),
	"lower": ofReceiver(1), "upper": ofReceiver(1), "title": ofReceiver(1), "capitalize": ofReceiver(1),
	"join": joinCost, "replace": replaceCost,
	"format": func(r *runner, args arguments) int64 {
		text, _ := starlark.AsString(args.of.Receiver())
		return int64(len(text)) + int64(strings.Count(text, "{"))*printedCost(r, args)
	},
}

func (a arguments) all() starlark.Tuple {
	all := slices.Clip(a.positional)
	for _, pair := range a.named {
		all = append(all, pair[1])
	}
	return all
}

func perItem(bytes int64) cost {
	return func(r *runner, args arguments) (total int64) {
		for _, arg := range args.all() {
			total += bytes * r.items(arg)
		}
		return total
	}
}

func ofReceiver(bytes int64) cost {
	return func(_ *runner, args arguments) int64 { return bytes * int64(starlark.Len(args.of.Receiver())) }
}

func zipCost(r *runner, args arguments) int64 {
	shortest := int64(beyond)
	for _, arg := range args.positional {
		shortest = min(shortest, r.items(arg))
	}
	return shortest * int64(len(args.positional)) * pairBytes / 2
}

func joinCost(r *runner, args arguments) (total int64) {
	separator := int64(starlark.Len(args.of.Receiver()))
	for _, arg := range args.positional {
		if parts, ok := arg.(starlark.Iterable); ok {
			for part := range starlark.Elements(parts) {
				if total += 1 + separator + shallowBytes(part); part.Type() != "string" || total > r.largest() {
					break
				}
			}
		}
	}
	return total
}

func replaceCost(_ *runner, args arguments) int64 {
	text, _ := starlark.AsString(args.of.Receiver())
	if len(args.positional) < 2 {
		return 0
	}
	old, _ := starlark.AsString(args.positional[0])
	return int64(len(text)) + int64(strings.Count(text, old))*shallowBytes(args.positional[1])
}

func printedCost(r *runner, args arguments) int64 {
	all := args.all()
	bytes := r.printed(all)
	for _, pair := range args.named { // A separator comes between each two.
		if pair[0] == starlark.String("sep") {
			bytes += int64(len(all)) * shallowBytes(pair[1])
		}
	}
	return min(bytes, beyond)
}

func (r *runner) operatorCost(op syntax.Token, left, right starlark.Value) int64 {
	switch op {
	case syntax.PLUS:
		return shallowBytes(left) + shallowBytes(right)
	case syntax.STAR:
		return shallowBytes(left)*repeatsOf(right) + shallowBytes(right)*repeatsOf(left)
	}
	if format, ok := left.(starlark.String); ok {
		// Only by name can one value be printed more than once.
		return int64(len(format)) + int64(1+strings.Count(string(format), "%("))*r.printed(right)
	}
	return 0
}
