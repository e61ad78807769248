package stream

import (
	"context"
	"io"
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
	out := roundWriter{view: v, to: w, format: format}
	return v.eachRound(ctx, progress, out.write)
}

// eachRound merges the rows of the view in one pass, and gives them to use on
// the caller's goroutine. The next round is decoded and merged meanwhile.
func (v *View) eachRound(ctx context.Context, progress Progress, use func(context.Context, *round) error) error {
	merged, spare := make(chan *round, 2), make(chan *round, 2)
	spare <- &round{}
	spare <- &round{}
	ahead, stop := context.WithCancel(ctx)
	go func() {
		defer close(merged)
		for pass := v.newRounds(ahead); ahead.Err() == nil && !pass.finished(); {
			select {
			case next := <-spare:
				if pass.next(ahead, next); ahead.Err() == nil {
					merged <- next
				}
			case <-ahead.Done():
			}
			if progress != nil {
				progress(float64(pass.done) / float64(pass.total))
			}
		}
	}()
	defer func() {
		stop()
		for range merged {
			continue // The decoders must be done with the file before the caller is.
		}
	}()
	for next := range merged {
		for _, names := range next.names {
			names.tasks.learn(names.sightings)
		}
		if err := use(ctx, next); err != nil {
			return err
		}
		for _, s := range next.spent {
			s.release()
		}
		spare <- &round{rows: next.rows[:0]}
	}
	return ctx.Err()
}

type roundWriter struct {
	view    *View
	to      io.Writer
	format  Formatter
	batches [][]byte
}

func (w *roundWriter) write(ctx context.Context, r *round) error {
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
		w.view.lanes[ref.lane].fill(&row, ref.block, int(ref.row), names[:])
		dst = w.format(dst, &row)
	}
	return dst
}

// fill makes a row of one of a block's. The length of names is a power of two.
func (t *placedTrack) fill(row *Row, b *Block, index int, names []cachedName) {
	row.Stream, row.recorded = t.Stream, b.times[index]
	row.block, row.origin, row.key = b.number, b.origin(index), b.keys[index]
	if b.types[index] == lossIndex {
		row.Event, row.Comm = b.event(index, t.Lane), ""
	} else {
		// Field by field, since a whole Event would be built aside and then copied.
		row.CPU, row.PID, row.Type, row.Payload = t.CPU, b.pids[index], t.Stream.Types[b.types[index]], b.payload(index)
		row.Comm = names[int(row.PID)&(len(names)-1)].of(t.Stream.Tasks, row.PID, row.recorded)
	}
	row.Time = row.recorded.Add(t.offset)
}
