//go:build linux

package main

import (
	"context"
	"time"

	"github.com/tracefin/tracefin/plugins/builtin"
)

// frame is the time between two pictures at 60 Hz.
const frame = duration(time.Second / 60)

func (b *bench) frames(ctx context.Context, s shape) ([]row, error) {
	result, err := b.probe(ctx, s.input, request{Kind: probeFrames})
	if err != nil {
		return nil, err
	}
	return append(result.Paint.rows(s.label), result.Jump.row(s.label)), nil
}

func (b *bench) framesAtScale(ctx context.Context) ([]row, error) {
	small, err := b.probe(ctx, withLanes("1M"), request{Kind: probeFrames})
	if err != nil {
		return nil, err
	}
	large, err := b.probe(ctx, withLanes("100M"), request{Kind: probeFrames})
	if err != nil {
		return nil, err
	}
	const label = "32 lanes, 100M"
	return append(large.Paint.rows(label), large.Jump.row(label),
		row{work: "paint, first frame, p99, " + label, ours: large.Paint.First, against: "at 1M", baseline: small.Paint.First, target: atMost(1.5)},
		row{work: "paint, exact frame, p99, " + label, ours: large.Paint.Exact, against: "at 1M", baseline: small.Paint.Exact, target: atMost(1.5)},
	), nil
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

// firstPictureWithPlugins allows for the noise of starting a window.
func (b *bench) firstPictureWithPlugins(ctx context.Context) ([]row, error) {
	var off []string
	for _, p := range builtin.All() {
		off = append(off, "-u", p.Name)
	}
	without, err := b.timeWindow(ctx, tenMillion(), off...)
	if err != nil {
		return nil, err
	}
	with, err := b.timeWindow(ctx, tenMillion())
	return []row{{work: "first picture with the default plugins, 10M", ours: with, against: "with none", baseline: without, target: atMost(1.1)}}, err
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
