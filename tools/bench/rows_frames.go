//go:build linux

package main

import (
	"context"
	"time"
)

// frame is the time between two pictures at 60 Hz.
const frame = duration(time.Second / 60)

func (b *bench) paintLanes(ctx context.Context) ([]row, error) {
	small, err := b.probe(ctx, withLanes("1M"), request{Kind: probePaint})
	if err != nil {
		return nil, err
	}
	rows := small.Paint.rows("32 lanes, 1M")
	large, err := b.probe(ctx, withLanes("100M"), request{Kind: probePaint})
	if err != nil {
		return rows, err
	}
	return append(append(rows, large.Paint.rows("32 lanes, 100M")...),
		row{work: "paint, first frame, p99, 32 lanes, 100M", ours: large.Paint.First, against: "at 1M", baseline: small.Paint.First, target: atMost(1.5)},
		row{work: "paint, exact frame, p99, 32 lanes, 100M", ours: large.Paint.Exact, against: "at 1M", baseline: small.Paint.Exact, target: atMost(1.5)},
	), nil
}

func (b *bench) paint(ctx context.Context, label string, in input) ([]row, error) {
	result, err := b.probe(ctx, in, request{Kind: probePaint})
	if err != nil {
		return nil, err
	}
	return result.Paint.rows(label), nil
}

func (p painting) rows(label string) []row {
	return []row{
		{work: "paint, first frame, p99, " + label, ours: p.First, against: "a frame", baseline: frame, target: atMost(0.5)},
		{
			work: "paint, exact frame, p99, " + label, ours: p.Exact, against: "a frame", baseline: frame, target: atMost(0.5),
			wrong: agree("frames coarse or unlike the one before", p.Faults, 0),
		},
		{work: "paint, until exact, p99, " + label, ours: p.UntilExact, against: "a frame", baseline: frame},
	}
}

func (b *bench) jumpTiled(ctx context.Context) ([]row, error) {
	rows, err := b.jump(ctx, "100M", tiled("100M"))
	if err != nil {
		return nil, err
	}
	more, err := b.jump(ctx, "32 lanes, 100M", withLanes("100M"))
	return append(rows, more...), err
}

func (b *bench) jump(ctx context.Context, label string, in input) ([]row, error) {
	result, err := b.probe(ctx, in, request{Kind: probeJump})
	if err != nil {
		return nil, err
	}
	return []row{result.Jump.row(label)}, nil
}

func (j jumping) row(label string) row {
	return row{
		work: "jump to a row, p99, " + label, ours: j.Time, against: "a frame", baseline: frame, target: atMost(1),
		wrong: agree("jumps to the wrong rows", j.Faults, 0),
	}
}

func (b *bench) firstPicture(ctx context.Context) ([]row, error) {
	small, err := b.timeWindow(ctx, tiled("100K"))
	if err != nil {
		return nil, err
	}
	large, err := b.timeWindow(ctx, tiled("100M"))
	return []row{{work: "first picture in the window, 100M", ours: large, against: "at 100K", baseline: small, target: atMost(1.5)}}, err
}

func (b *bench) timeWindow(ctx context.Context, in input, flags ...string) (duration, error) {
	if err := needProgram("Xvfb"); err != nil {
		return 0, err
	}
	path, err := b.warm(ctx, in)
	if err != nil {
		return 0, err
	}
	open := func() (outcome, error) { return b.openWindow(ctx, append([]string{path}, flags...)) }
	// The first run reads the libraries and fills the shader cache.
	if _, err := open(); err != nil {
		return 0, err
	}
	o, err := b.median(open)
	return duration(o.elapsed), err
}
