package stream

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"
)

// batchRows is the number of rows that one goroutine formats at a time.
const batchRows = 2048

// Formatter appends one row as text. It is called from several goroutines at
// once, and must keep neither the row nor its payload.
type Formatter func(dst []byte, row *Row) []byte

// Write formats every row on all cores and writes them in order. It needs no
// index, starts writing at once, and holds a few blocks a lane however long the
// trace is. progress may be nil.
func (v *View) Write(ctx context.Context, w io.Writer, format Formatter, progress Progress) error {
	// One round is decoded and merged while the one before is formatted.
	merged, spare := make(chan *round, 2), make(chan *round, 2)
	spare <- &round{}
	spare <- &round{}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(merged)
		for pass := v.newRounds(ctx); ctx.Err() == nil && !pass.finished(); {
			select {
			case next := <-spare:
				if pass.next(ctx, next); ctx.Err() == nil {
					merged <- next
				}
			case <-ctx.Done():
			}
			if progress != nil {
				progress(float64(pass.done) / float64(pass.total))
			}
		}
		return ctx.Err()
	})
	group.Go(func() error {
		out := roundWriter{view: v, to: w, format: format}
		for next := range merged {
			if err := out.write(ctx, next); err != nil {
				return err
			}
			for _, s := range next.spent {
				s.release()
			}
			spare <- &round{rows: next.rows[:0]}
		}
		return nil
	})
	return group.Wait()
}

type roundWriter struct {
	view    *View
	to      io.Writer
	format  Formatter
	batches [][]byte
}

func (w *roundWriter) write(ctx context.Context, r *round) error {
	for _, names := range r.names {
		names.tasks.learn(names.sightings)
	}
	batches := (len(r.rows) + batchRows - 1) / batchRows
	for len(w.batches) < batches {
		w.batches = append(w.batches, nil)
	}
	inParallel(ctx, batches, func(i int) {
		w.batches[i] = w.formatRows(w.batches[i][:0], r.rows[i*batchRows:min((i+1)*batchRows, len(r.rows))])
	})
	for _, text := range w.batches[:batches] {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := w.to.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func (w *roundWriter) formatRows(dst []byte, rows []rowRef) []byte {
	var (
		names nameCache
		row   Row
	)
	for _, ref := range rows {
		lane := &w.view.lanes[ref.lane]
		row.Event, row.Stream, row.Comm = ref.block.event(int(ref.row), lane.Lane), lane.Stream, ""
		if !row.IsLoss() {
			row.Comm = names.name(lane.Stream.Tasks, row.PID, row.Time)
		}
		row.Time = row.Time.Add(lane.offset)
		dst = w.format(dst, &row)
	}
	return dst
}
