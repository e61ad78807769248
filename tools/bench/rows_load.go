//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	if err := json.Unmarshal(l.output, &l); err != nil {
		return l, fmt.Errorf("tracefin info: %w", err)
	}
	b.loads[in] = l
	return l, nil
}

func (b *bench) loadZstd(ctx context.Context) ([]row, error) {
	return b.loadCompressed(ctx, "10M", tenMillion())
}

func (b *bench) loadCompressed(ctx context.Context, label string, in input) ([]row, error) {
	ours, floor, err := b.loadBesideFloor(ctx, in)
	if err != nil {
		return nil, err
	}
	work := "load, zstd, " + label
	return []row{{
		work: work, ours: duration(ours.elapsed), against: "floor", baseline: duration(floor.elapsed),
		target: atMost(2), wrong: agree("events", ours.Events, floor.number()),
	}, b.loadAgainstKernelShark(ctx, work, in, ours, fasterBy(25))}, nil
}

// loadBesideFloor times the two in turn, since a machine's speed can drift by a
// fifth within seconds, and returns the pair with the median ratio.
func (b *bench) loadBesideFloor(ctx context.Context, in input) (loaded, outcome, error) {
	type pair struct {
		ours  loaded
		floor outcome
	}
	once, pairs := *b, make([]pair, 2*b.runs+1)
	once.runs = 1
	for i := range pairs {
		var loadErr, floorErr error
		once.loads = map[input]loaded{}
		pairs[i].ours, loadErr = once.load(ctx, in)
		if pairs[i].floor, floorErr = once.floor(ctx, in); loadErr != nil || floorErr != nil {
			return loaded{}, outcome{}, errors.Join(loadErr, floorErr)
		}
	}
	ratio := func(p pair) float64 { return p.ours.elapsed.Seconds() / p.floor.elapsed.Seconds() }
	slices.SortFunc(pairs, func(x, y pair) int { return cmp.Compare(ratio(x), ratio(y)) })
	return pairs[b.runs].ours, pairs[b.runs].floor, nil
}

func (b *bench) loadVersion6(ctx context.Context) ([]row, error) {
	in := tenMillion().twin()
	ours, err := b.load(ctx, in)
	if err != nil {
		return nil, err
	}
	return []row{b.loadAgainstKernelShark(ctx, "load, uncompressed v6, 10M", in, ours, fasterBy(6))}, nil
}

func (b *bench) loadAgainstKernelShark(ctx context.Context, work string, in input, ours loaded, goal target) row {
	peer, err := b.kernelShark(ctx, in)
	return row{
		work: work, ours: duration(ours.elapsed), against: "KernelShark", baseline: duration(peer.Load),
		target: goal, err: err, wrong: agree("events", ours.Events, peer.Events),
	}
}

func (b *bench) peakMemory(ctx context.Context) (rows []row, err error) {
	for _, s := range []shape{{label: "zstd", input: tenMillion()}, {label: "v6", input: tenMillion().twin()}} {
		ours, err := b.load(ctx, s.input)
		if err != nil {
			return rows, err
		}
		peer, err := b.kernelShark(ctx, s.input)
		rows = append(rows, row{
			work: "peak memory of a load, " + s.label + ", 10M", ours: ours.peak, against: "KernelShark", baseline: peer.Peak,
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
