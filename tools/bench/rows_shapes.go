//go:build linux

package main

import "context"

// shape is an input with names for its rows.
type shape struct {
	name, label string
	input
}

func plainShapes() []shape {
	return []shape{{"10M", "10M", tenMillion()}, {"mixed", "mixed recording", input{mixed: true}}}
}

// allShapes keep the tuning from fitting one kind of trace.
func allShapes() []shape {
	return append(plainShapes(),
		shape{"cpus", "256 CPUs", input{events: "10M", cpus: 256}},
		shape{"tasks", "100,000 tasks", input{events: "10M", tasks: 100_000}},
		shape{"instances", "64 instances", input{events: "10M", instances: 64}})
}

func onShapes(group string, measure func(*bench, context.Context, shape) ([]row, error), shapes []shape) (all []work) {
	for _, s := range shapes {
		all = append(all, work{group + "/" + s.name, func(b *bench, ctx context.Context) ([]row, error) { return measure(b, ctx, s) }})
	}
	return all
}
