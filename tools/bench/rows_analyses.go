//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// analyseAll is a subcommand that fills all the tables and then has next to nothing to do.
func analyseAll(more ...string) []string {
	return append([]string{"table", "thread", "--by", "stream", "--format", "csv"}, more...)
}

func (b *bench) analyse(ctx context.Context, s shape) ([]row, error) {
	path, err := b.warm(ctx, s.input)
	if err != nil {
		return nil, err
	}
	r := row{work: "load with all analyses, " + s.label, target: atMost(2)}
	return []row{b.besideLoad(ctx, r, path, analyseAll(), func([]byte, int64) error { return b.checkTables(ctx, path) })}, nil
}

// checkTables lists the tables that the last command left in the cache.
func (b *bench) checkTables(ctx context.Context, path string) error {
	listed, err := b.again(ctx, "table", "--format", "jsonl", path)()
	if err != nil {
		return err
	}
	rows := map[string]int64{}
	for line := range bytes.Lines(listed.output) {
		var one struct {
			Table string
			Rows  int64
		}
		if err := json.Unmarshal(line, &one); err != nil {
			return err
		}
		rows[one.Table] = one.Rows
	}
	// Where two copies of the source meet, a few events contradict each other.
	return errors.Join(atLeast("CPU slices", rows["cpu_slice"], max(rows["sched_switch"]*9/10, 1)),
		atLeast("waits", rows["wait"], max(rows["sched_waking"]/2, 1)))
}

func (b *bench) questions(ctx context.Context, s shape) ([]row, error) {
	const prompt = duration(50 * time.Millisecond)
	path, err := b.warm(ctx, s.input)
	if err != nil {
		return nil, err
	}
	explained := b.besideLoad(ctx, row{work: "`latency --explain --top 1000`, " + s.label, target: atMost(3)}, path,
		[]string{"latency", "--explain", "--top", "1000", "--format", "jsonl"}, func(output []byte, _ int64) error {
			return agree("explanations", int64(bytes.Count(output, []byte(`"holders":[{`))), 1000)
		})
	runs := make([]answering, min(b.runs, 3))
	for i := range runs {
		result, err := probeFile(ctx, request{Kind: probeQuestions, Path: path})
		if err != nil {
			return []row{explained}, err
		}
		runs[i] = result.Answers
	}
	median := func(of func(answering) duration) duration {
		slices.SortFunc(runs, func(x, y answering) int { return cmp.Compare(of(x), of(y)) })
		return of(runs[len(runs)/2])
	}
	why := func(about string, of func(answering) duration) row {
		return row{work: "`why`, " + about + ", " + s.label, ours: median(of), against: "limit", baseline: prompt, target: atMost(1)}
	}
	return []row{
		explained,
		why("the worst wait", func(a answering) duration { return a.WorstWait }),
		why("the busiest task's whole life", func(a answering) duration { return a.WholeLife }),
		b.againstLoad(ctx, s.input, row{
			work: "findings, " + s.label, ours: median(func(a answering) duration { return a.Findings }),
			target: atMost(0.5), wrong: atLeast("findings", runs[0].Found, 1),
		}),
	}, nil
}

func (b *bench) reopen(ctx context.Context) ([]row, error) {
	path, err := b.warm(ctx, tiled("100M"))
	if err != nil {
		return nil, err
	}
	first, err := b.first(ctx, analyseAll(path)...)()
	if err != nil {
		return nil, err
	}
	again, err := b.median(b.again(ctx, analyseAll(path)...))
	if err != nil {
		return nil, err
	}
	r := row{
		work: "reopen with all analyses, 100M", ours: duration(again.elapsed), against: "the first time", baseline: duration(first.elapsed),
		target: atMost(0.05), wrong: b.checkTables(ctx, path),
	}
	if !bytes.Equal(first.output, again.output) {
		r.wrong = errors.New("the cache gives another answer")
	}
	return []row{r}, nil
}
