//go:build linux

package main

import (
	"context"
	"strconv"
)

func (b *bench) billionInBudget(ctx context.Context) ([]row, error) {
	const budget byteCount = 2 << 30
	// Both inputs are copies of one source, so its tasks are the same.
	known, err := b.survey(ctx, tenMillion())
	if err != nil {
		return nil, err
	}
	in := tiled("1G")
	session, err := b.probe(ctx, in, request{Kind: probeSession, Text: known.TaskName, Budget: budget})
	if err != nil {
		return nil, err
	}
	const label = "1G within 2 GiB"
	rows := []row{
		{work: "peak memory to open, analyse, zoom, jump and search, 1G", ours: session.peak, against: "budget", baseline: budget, target: atMost(1)},
		{work: "load, " + label, ours: session.Load},
		{work: "default plugins, " + label, ours: session.Analysis.Elapsed},
	}
	rows = append(append(rows, session.Paint.rows(label)...), session.Jump.row(label), row{work: "find, " + label, ours: session.Search.Elapsed})

	counted, err := b.count(ctx, in, "--grep", known.TaskName, "--memory", strconv.FormatInt(int64(budget), 10))
	if err != nil {
		return rows, err
	}
	return append(rows, row{work: "`--grep`, " + label, ours: duration(counted.elapsed)}, row{
		work: "peak memory of `--grep --memory 2G`, 1G", ours: counted.peak, against: "budget", baseline: budget, target: atMost(1),
		wrong: agree("hits of --grep and of find", counted.number(), session.Search.Hits),
	}), nil
}
