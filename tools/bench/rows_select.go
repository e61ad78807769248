//go:build linux

package main

import (
	"bytes"
	"context"
	"strconv"
)

// againstLoad returns a row that compares a time with that of loading the input.
func (b *bench) againstLoad(ctx context.Context, in input, r row) row {
	load, err := b.load(ctx, in)
	if r.against, r.baseline = "load", duration(load.elapsed); r.err == nil {
		r.err = err
	}
	return r
}

func (b *bench) selections(ctx context.Context) (rows []row, err error) {
	in := tenMillion()
	known, err := b.survey(ctx, in)
	if err != nil {
		return nil, err
	}
	for _, s := range []struct {
		label, flag, value string
		events             int64
	}{
		{"a rare event", "--event", known.Rare.Name, known.Rare.Events},
		{"a common event", "--event", known.Common.Name, known.Common.Events},
		{"a task", "--pid", strconv.Itoa(known.Task.Number), known.Task.Events},
		{"a CPU", "--cpu", strconv.Itoa(known.CPU.Number), known.CPU.Events},
	} {
		ours, err := b.count(ctx, in, s.flag, s.value)
		rows = append(rows, b.againstLoad(ctx, in, row{
			work: "count " + s.label + ", 10M", ours: duration(ours.elapsed),
			target: atMost(1), err: err, wrong: agree("events", ours.number(), s.events),
		}))
	}

	printed, err := b.ours(ctx, capture, in, "report", "--event", known.Rare.Name)
	lines := lineCounter(bytes.Count(printed.output, []byte("\n")))
	rows = append(rows, b.againstLoad(ctx, in, row{
		work: "print a rare event, 10M", ours: duration(printed.elapsed), target: atMost(1), err: err, wrong: lines.cover(known.Rare.Events),
	}))

	result, err := b.probe(ctx, in, request{Kind: probeSkipping})
	if err != nil {
		return rows, err
	}
	for _, s := range result.Skipping {
		rows = append(rows, row{
			work: "decoded to select " + s.Label + " in a loaded view, 10M", ours: s.Decoded,
			against: "holding a match", baseline: s.Matching, target: atMost(1),
		})
	}
	return rows, nil
}

const fieldFilterText = "next_prio < 100"

func (b *bench) fieldFilter(ctx context.Context) ([]row, error) {
	in := tenMillion()
	counted, err := b.count(ctx, in, "--filter", fieldFilterText)
	if err != nil {
		return nil, err
	}
	result, err := b.probe(ctx, in, request{Kind: probeFilter, Text: fieldFilterText})
	if err != nil {
		return nil, err
	}
	return []row{
		b.againstLoad(ctx, in, row{work: "count `" + fieldFilterText + "`, 10M", ours: duration(counted.elapsed), target: atMost(2)}),
		b.againstLoad(ctx, in, row{
			work: "filter a loaded view by `" + fieldFilterText + "`, 10M", ours: result.Search.Elapsed,
			target: atMost(2), wrong: agree("hits", result.Search.Hits, counted.number()),
		}),
	}, nil
}

func (b *bench) span(ctx context.Context) ([]row, error) {
	in := tiled("100M")
	known, err := b.survey(ctx, in)
	if err != nil {
		return nil, err
	}
	path, err := b.warm(ctx, in)
	if err != nil {
		return nil, err
	}
	args := []string{"report", "--count", "--from", known.From, "--to", known.To, path}
	// The load comes last, and leaves its index in the cache.
	load, first, err := b.inTurn(b.first(ctx, "info", path), b.first(ctx, args...))
	if err != nil {
		return nil, err
	}
	again, err := b.median(b.again(ctx, args...))
	const work = "count with `--from`/`--to` on 1 % of 100M"
	return []row{{
		work: work, ours: duration(first.elapsed), against: "load", baseline: duration(load.elapsed),
		target: atMost(1), wrong: agree("events", first.number(), known.SpanEvents),
	}, {
		work: work + ", from the cache", ours: duration(again.elapsed), against: "load", baseline: duration(load.elapsed),
		target: atMost(0.1), err: err, wrong: agree("events", again.number(), known.SpanEvents),
	}}, nil
}
