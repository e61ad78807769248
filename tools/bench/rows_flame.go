//go:build linux

package main

import (
	"context"
	"os"
)

const (
	flameSource  = "testdata/perf/chains.data.zst"
	flameSamples = 1_000_000
)

func (b *bench) foldSamples(ctx context.Context) ([]row, error) {
	if err := needProgram("perf"); err != nil {
		return nil, err
	}
	path, _, err := b.warmPerf(flameSource, flameSamples)
	if err != nil {
		return nil, err
	}
	ours, err := b.median(func() (outcome, error) {
		return timeCommand(b.tracefin(ctx, "tracefin-nogui", "flame", "--no-cache", "--format", "folded", "-o", os.DevNull, path))
	})
	if err != nil {
		return nil, err
	}
	peer, err := b.median(func() (outcome, error) { return timeCommand(command(ctx, "perf", "script", "--no-inline", "-i", path)) })
	return []row{{
		work: "`flame` of 1M samples with stacks", ours: duration(ours.elapsed), against: "perf script", baseline: duration(peer.elapsed), target: fasterBy(5), err: err,
	}}, nil
}
