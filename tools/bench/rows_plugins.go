//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// analysing is a run of the default plugins over a loaded trace.
type analysing struct {
	// Elapsed leaves out the tables, which are made when the user asks.
	Elapsed, SlowestTable duration

	results engine.Results
}

func measureAnalysing(ctx context.Context, view *stream.View) (a analysing, err error) {
	start := time.Now()
	if a.results, err = engine.RunAll(ctx, view, builtin.All(), nil); err != nil {
		return a, err
	}
	a.Elapsed = since(start)
	for _, result := range a.results {
		err = errors.Join(err, result.Err())
		for _, table := range result.Tables {
			start := time.Now()
			_, failed := table.Build(ctx)
			a.SlowestTable, err = max(a.SlowestTable, since(start)), errors.Join(err, failed)
		}
	}
	return a, err
}

func (b *bench) analyseTiled(ctx context.Context) ([]row, error) {
	return b.analyse(ctx, "10M", tenMillion())
}

func (b *bench) analyse(ctx context.Context, label string, in input) ([]row, error) {
	const budget byteCount = 1 << 30
	var runs []reply
	for range b.runs {
		run, err := b.probe(ctx, in, request{Kind: probeAnalyse, Budget: budget})
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	ratio := func(r reply) float64 { return r.Analysis.Elapsed.amount() / r.Load.amount() }
	run := slices.SortedFunc(slices.Values(runs), func(a, b reply) int { return cmp.Compare(ratio(a), ratio(b)) })[len(runs)/2]
	rows := []row{
		{work: "default plugins, " + label, ours: run.Analysis.Elapsed, against: "load", baseline: run.Load, target: atMost(3)},
		{work: "peak memory with the plugins, " + label, ours: run.peak, against: "budget", baseline: budget, target: atMost(1)},
	}
	// A trace with no wake-ups, interrupts or calls has next to no tables.
	if run.Analysis.SlowestTable > duration(time.Millisecond) {
		rows = append(rows, row{work: "slowest table, " + label, ours: run.Analysis.SlowestTable})
	}
	return rows, nil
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
