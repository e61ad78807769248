//go:build linux

package main

import (
	"context"
	"encoding/json"
	"slices"
)

// loaded is a run of tracefin info, which indexes every event.
type loaded struct {
	outcome
	Events int64
}

func (b *bench) load(ctx context.Context, in input) (l loaded, err error) {
	if known, ok := b.loads[in]; ok {
		return known, nil
	}
	if l.outcome, err = b.ours(ctx, capture, in, "info", "--json"); err != nil {
		return l, err
	}
	l.Events = eventsIn(l.outcome)
	b.loads[in] = l
	return l, nil
}

// eventsIn returns the count in the output of info --json, or -1.
func eventsIn(o outcome) int64 {
	var info struct{ Events int64 }
	if json.Unmarshal(o.output, &info) != nil {
		return -1
	}
	return info.Events
}

// besideLoad times a subcommand and a load of its file by turns, and leaves the subcommand's
// cache. check is given its output and the number of events.
func (b *bench) besideLoad(ctx context.Context, r row, path string, args []string, check func(output []byte, events int64) error) row {
	ours, load, err := b.inTurn(b.first(ctx, append(args, path)...), b.first(ctx, "info", "--json", path))
	if r.err = err; err == nil {
		r.ours, r.against, r.baseline = duration(ours.elapsed), "load", duration(load.elapsed)
		r.wrong = check(ours.output, eventsIn(load))
	}
	return r
}

func (b *bench) loadBesideFloor(ctx context.Context, s shape) ([]row, error) {
	path, err := b.warm(ctx, s.input)
	if err != nil {
		return nil, err
	}
	goal := atMost(2)
	if slices.Contains(plainShapes(), s) {
		goal = atMost(1.5)
	}
	ours, floor, err := b.inTurn(b.first(ctx, "info", "--json", path), func() (outcome, error) { return b.walk(ctx, path) })
	return []row{{
		work: "load, " + s.label, ours: duration(ours.elapsed), against: "floor", baseline: duration(floor.elapsed),
		target: goal, err: err, wrong: agree("events", eventsIn(ours), floor.number()),
	}}, nil
}

func (b *bench) loadBesideKernelShark(ctx context.Context) (rows []row, err error) {
	for _, one := range []struct {
		label string
		input
		target
	}{{"zstd", tenMillion(), fasterBy(25)}, {"uncompressed", tenMillion().twin(), fasterBy(6)}} {
		ours, err := b.load(ctx, one.input)
		if err != nil {
			return rows, err
		}
		peer, err := b.kernelShark(ctx, one.input)
		rows = append(rows, row{
			work: "load, " + one.label + ", 10M", ours: duration(ours.elapsed), against: "KernelShark", baseline: duration(peer.Load),
			target: one.target, err: err, wrong: agree("events", ours.Events, peer.Events),
		}, row{
			work: "peak memory of a load, " + one.label + ", 10M", ours: ours.peak, against: "KernelShark", baseline: peer.Peak,
			target: atMost(0.2), err: err,
		})
	}
	return rows, nil
}

func (b *bench) scaleToHundredMillion(ctx context.Context) ([]row, error) {
	return b.scale(ctx, tenMillion(), tiled("100M"))
}

func (b *bench) scaleToBillion(ctx context.Context) ([]row, error) {
	return b.scale(ctx, tiled("100M"), tiled("1G"))
}

func (b *bench) scale(ctx context.Context, from, to input) ([]row, error) {
	small, err := b.load(ctx, from)
	if err != nil {
		return nil, err
	}
	large, err := b.load(ctx, to)
	if err != nil {
		return nil, err
	}
	floor, err := b.floor(ctx, to)
	return []row{{
		work: "load, " + to.events, ours: duration(large.elapsed), against: "load of " + from.events, baseline: duration(small.elapsed),
		target: atMost(11), err: err, wrong: agree("events", large.Events, floor.number()),
	}, {
		work: "load, " + to.events, ours: duration(large.elapsed), against: "floor", baseline: duration(floor.elapsed), err: err,
	}}, nil
}
