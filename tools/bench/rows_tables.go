//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

func (b *bench) groupAndExport(ctx context.Context, s shape) (rows []row, err error) {
	path, err := b.warm(ctx, s.input)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(b.cache, "draft-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	exported := filepath.Join(scratch, "events.parquet")
	return []row{
		b.besideLoad(ctx, row{work: "group all events by task and type, " + s.label, target: atMost(2)}, path,
			[]string{"table", "event", "--by", "pid,event", "--format", "csv"}, func(output []byte, events int64) error {
				counted, err := sumOfColumn(output, "count")
				return errors.Join(err, atLeast("events in the groups", counted, events))
			}),
		b.groupBesideDuckDB(ctx, s.label, path, scratch),
		b.besideLoad(ctx, row{work: "export the events as Parquet, " + s.label, target: atMost(8)}, path,
			[]string{"export", "-o", exported}, func(_ []byte, events int64) error {
				written, err := parquetRows(exported)
				return errors.Join(err, atLeast("rows", written, events))
			}),
	}, nil
}

// groupBesideDuckDB has each start a process and read the rows from its own stored form.
func (b *bench) groupBesideDuckDB(ctx context.Context, label, path, scratch string) row {
	const query = `SELECT pid, state, count(*) AS count, sum(dur) AS sum, min(dur), avg(dur), quantile_disc(dur, [0.5, 0.9, 0.99]), max(dur)
		FROM 'states.parquet' GROUP BY pid, state`
	r := row{work: "group `thread_state` with percentiles, " + label, against: "DuckDB", target: atMost(2)}
	if r.err = needProgram("duckdb"); r.err != nil {
		return r
	}
	if _, r.err = b.first(ctx, "export", "--table", "thread_state", "-o", filepath.Join(scratch, "states.parquet"), path)(); r.err != nil {
		return r
	}
	ours, peer, err := b.inTurn(b.again(ctx, "table", "thread_state", "--by", "pid,state", "--of", "dur", "--format", "csv", path), func() (outcome, error) {
		cmd := command(ctx, "duckdb", "-csv", "-c", query)
		cmd.Dir = scratch
		return capture(cmd)
	})
	r.ours, r.baseline, r.err = duration(ours.elapsed), duration(peer.elapsed), err
	r.wrong = agree("groups", int64(bytes.Count(ours.output, []byte("\n"))), int64(bytes.Count(peer.output, []byte("\n"))))
	for _, column := range []string{"count", "sum"} {
		own, ownErr := sumOfColumn(ours.output, column)
		theirs, err := sumOfColumn(peer.output, column)
		r.wrong = errors.Join(r.wrong, ownErr, err, agree(column, own, theirs))
	}
	return r
}

// sumOfColumn adds up a column of a CSV with a header.
func sumOfColumn(text []byte, name string) (sum int64, err error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return 0, err
	}
	if len(records) == 0 || !slices.Contains(records[0], name) {
		return 0, fmt.Errorf("there is no column %q", name)
	}
	column := slices.Index(records[0], name)
	for _, record := range records[1:] {
		n, err := strconv.ParseInt(record[column], 10, 64)
		if err != nil {
			return 0, err
		}
		sum += n
	}
	return sum, nil
}

func parquetRows(path string) (rows int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	opened, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return 0, err
	}
	return opened.NumRows(), nil
}
