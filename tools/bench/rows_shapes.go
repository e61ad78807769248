//go:build linux

package main

import "context"

// shape is an input with names for its rows.
type shape struct {
	name, label string
	input
}

// otherShapes keep the tuning from fitting one kind of trace.
func otherShapes() []shape {
	return []shape{
		{"cpus", "256 CPUs", input{events: "10M", cpus: 256}},
		{"instances", "64 instances", input{events: "10M", instances: 64}},
		{"tasks", "100,000 tasks", input{events: "10M", tasks: 100_000}},
		{"mixed", "mixed recording", input{mixed: true}},
	}
}

func (s shape) work() []work {
	on := func(name string, measure func(*bench, context.Context, string, input) ([]row, error)) work {
		return work{name: s.name + "/" + name, measure: func(b *bench, ctx context.Context) ([]row, error) {
			return measure(b, ctx, s.label, s.input)
		}}
	}
	return []work{
		on("load", (*bench).loadCompressed), on("grep", (*bench).grep), on("paint", (*bench).paint), on("jump", (*bench).jump),
		on("plugins", (*bench).analyse),
	}
}
