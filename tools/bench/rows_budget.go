//go:build linux

package main

import (
	"context"
	"time"
)

func (b *bench) billionInBudget(ctx context.Context) ([]row, error) {
	const (
		budget byteCount = 2 << 30
		label            = "1G within 2 GiB"
		prompt           = duration(100 * time.Millisecond)
	)
	session, err := b.probe(ctx, tiled("1G"), request{Kind: probeSession, Budget: budget})
	if err != nil {
		return nil, err
	}
	rows := []row{
		{work: "peak memory to open, analyse, ask, zoom and jump, 1G", ours: session.peak, against: "budget", baseline: budget, target: atMost(1)},
		{work: "load with all analyses complete, " + label, ours: session.Load},
		{work: "`why`, the worst wait, " + label, ours: session.Answers.WorstWait, against: "limit", baseline: prompt, target: atMost(1)},
		{work: "slowest table look-up, " + label, ours: session.Answers.LookUp, against: "limit", baseline: prompt, target: atMost(1)},
		{work: "findings, " + label, ours: session.Answers.Findings},
	}
	return append(append(rows, session.Paint.rows(label)...), session.Jump.row(label)), nil
}
