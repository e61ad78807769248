//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
)

// grep looks for a task's name, which KernelShark's text holds too although it
// words some events differently. Our time includes reading the file.
func (b *bench) grep(ctx context.Context) ([]row, error) {
	in := tenMillion()
	known, err := b.survey(ctx, in)
	if err != nil {
		return nil, err
	}
	ours, err := b.count(ctx, in, "--grep", known.TaskName)
	if err != nil {
		return nil, err
	}
	peer, err := b.kernelShark(ctx, in.twin(), known.TaskName)
	return []row{{
		work: fmt.Sprintf("`--grep %s`, zstd, 10M", known.TaskName), ours: duration(ours.elapsed),
		against: "KernelShark's search on v6", baseline: duration(peer.Search),
		target: fasterBy(30), err: err, wrong: agree("hits", ours.number(), peer.Hits),
	}}, nil
}

func (b *bench) report(ctx context.Context) ([]row, error) {
	in := tenMillion()
	ours, err := b.ours(ctx, timeCommand, in, "report")
	if err != nil {
		return nil, err
	}
	wrong := b.checkReport(ctx, in)
	peer, err := b.traceCmdReport(ctx, in)
	return []row{{
		work: "`report` to /dev/null, 10M", ours: duration(ours.elapsed), against: "trace-cmd report", baseline: duration(peer.elapsed),
		target: fasterBy(10), err: err, wrong: wrong,
	}}, nil
}

// checkReport counts the lines in a run of its own, since a pipe slows it.
func (b *bench) checkReport(ctx context.Context, in input) error {
	all, err := b.load(ctx, in)
	if err != nil {
		return err
	}
	path, err := b.build(ctx, in)
	if err != nil {
		return err
	}
	var lines lineCounter
	cmd := b.tracefin(ctx, "tracefin-nogui", "report", path)
	cmd.Stdout = &lines
	if _, err := timeCommand(cmd); err != nil {
		return err
	}
	return lines.cover(all.Events)
}

type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// cover checks that there is a line for each event. Some have several.
func (c *lineCounter) cover(events int64) error {
	return atLeast("lines", int64(*c), events)
}
