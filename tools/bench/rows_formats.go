//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tracefin/tracefin/tools/bench/tiling"
)

func (b *bench) loadText(ctx context.Context) ([]row, error) {
	binary, err := b.warm(ctx, tiled("2M"))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(b.tiled, "2M.txt")
	err = warmFile(path, func(w io.Writer) error {
		cmd := b.tracefin(ctx, "tracefin-nogui", "report", binary)
		cmd.Stdout = w
		_, err := timeCommand(cmd)
		return err
	})
	if err != nil {
		return nil, err
	}
	compare := func(against string, goal target, baseline func() (outcome, error)) row {
		ours, theirs, err := b.inTurn(b.first(ctx, "info", "--json", path), baseline)
		return row{
			work: "load text, 2M", ours: duration(ours.elapsed), against: against, baseline: duration(theirs.elapsed),
			target: goal, err: err, wrong: agree("events", eventsIn(ours), eventsIn(theirs)),
		}
	}
	rows := []row{compare("its trace.dat", target{}, b.first(ctx, "info", "--json", binary))}
	if b.previous == "" {
		return rows, fmt.Errorf("%w: no -previous program", errSkipped)
	}
	return append(rows, compare("the previous release", fasterBy(1.7), func() (outcome, error) {
		cmd := b.tracefin(ctx, "tracefin-nogui", "info", "--json", path)
		cmd.Path = b.previous
		return capture(cmd)
	})), nil
}

// warmFile is [bench.warm] for a file that is written as a stream.
func warmFile(path string, write func(io.Writer) error) error {
	err := buildIfMissing(path, func(draft string) error {
		file, err := os.Create(draft)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	})
	if err != nil {
		return err
	}
	return copyFile(io.Discard, path)
}

func (b *bench) warmPerfetto(megabytes int64) (string, error) {
	if b.perfetto == "" {
		return "", fmt.Errorf("%w: no -perfetto trace", errSkipped)
	}
	folder, err := b.folderFor(b.perfetto)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, fmt.Sprintf("%dMB.pftrace", megabytes))
	return path, warmFile(path, func(w io.Writer) error {
		source, err := os.ReadFile(b.perfetto)
		if err == nil {
			_, err = tiling.Tile(w, source, megabytes*1e6)
		}
		return err
	})
}

func printPerfettoFloor(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	fields, err := tiling.Floor(file)
	fmt.Println(fields)
	return errors.Join(err, file.Close())
}

// checkCopies compares a tiled Perfetto trace's events with what its size should hold.
func (b *bench) checkCopies(ctx context.Context, events, megabytes int64) error {
	source, err := b.first(ctx, "info", "--json", b.perfetto)()
	if err != nil {
		return err
	}
	info, err := os.Stat(b.perfetto)
	if err != nil {
		return err
	}
	// Later times take more bytes.
	return atLeast("events", events, max(eventsIn(source)*megabytes*1e6/info.Size()*3/4, 1))
}

func (b *bench) loadPerfetto(ctx context.Context) ([]row, error) {
	const megabytes = 300
	path, err := b.warmPerfetto(megabytes)
	if err != nil {
		return nil, err
	}
	ours, floor, err := b.inTurn(b.first(ctx, "info", "--json", path), func() (outcome, error) {
		return runProbe(ctx, request{Kind: probePerfettoFloor, Path: path})
	})
	return []row{{
		work: "load Perfetto, 300 MB", ours: duration(ours.elapsed), against: "floor", baseline: duration(floor.elapsed), target: atMost(3), err: err,
		wrong: errors.Join(b.checkCopies(ctx, eventsIn(ours), megabytes), atLeast("fields", floor.number(), eventsIn(ours))),
	}}, nil
}

func (b *bench) perfettoInBudget(ctx context.Context) ([]row, error) {
	const (
		megabytes           = 5000
		budget    byteCount = 1 << 30
	)
	path, err := b.warmPerfetto(megabytes)
	if err != nil {
		return nil, err
	}
	result, err := probeFile(ctx, request{Kind: probeAnalyses, Path: path, Budget: budget})
	if err != nil {
		return nil, err
	}
	return []row{
		{work: "peak memory to open and analyse Perfetto, 5 GB", ours: result.peak, against: "budget", baseline: budget, target: atMost(1)},
		{work: "load with all analyses complete, Perfetto, 5 GB", ours: result.Load, wrong: b.checkCopies(ctx, result.Events, megabytes)},
	}, nil
}
