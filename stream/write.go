package stream

import (
	"context"
	"io"
	"slices"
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
			names.tasks.learn(names.records, names.settled)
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
	batches [batchesAtOnce]batch
}

// These bound the text that waits to be written, however long the rows are.
const (
	batchesAtOnce = 128
	batchBytes    = 512 << 10
)

// batch is the text of some rows, and those that did not fit.
type batch struct {
	text []byte
	left []rowRef
}

func (w *roundWriter) write(ctx context.Context, r *round) error {
	for rows := range slices.Chunk(r.rows, batchesAtOnce*batchRows) {
		batches := w.batches[:(len(rows)+batchRows-1)/batchRows]
		inParallel(ctx, len(batches), func(i int) {
			batches[i].left = rows[i*batchRows : min((i+1)*batchRows, len(rows))]
			w.formatRows(&batches[i])
		})
		for i := range batches {
			if err := w.flush(ctx, &batches[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *roundWriter) flush(ctx context.Context, b *batch) error {
	for ; ctx.Err() == nil; w.formatRows(b) {
		if _, err := w.to.Write(b.text); err != nil || len(b.left) == 0 {
			return err
		}
	}
	return ctx.Err()
}

func (w *roundWriter) formatRows(b *batch) {
	var (
		names nameCache
		row   Row
	)
	text, left := b.text[:0], b.left
	for ; len(left) > 0 && len(text) < batchBytes; left = left[1:] {
		w.view.lanes[left[0].lane].fill(&row, left[0].block, int(left[0].row), names[:])
		text = w.format(text, &row)
	}
	b.text, b.left = text, left
}

// fill makes a row of one of a block's. The length of names is a power of two.
func (t *placedTrack) fill(row *Row, b *Block, index int, names []cachedName) {
	row.Stream, row.recorded = t.Stream, b.times[index]
	row.block, row.origin, row.key = b.number, b.origin(index), b.keys[index]
	if b.types[index] == LossType {
		row.Event, row.Comm = b.event(index, t.Lane), ""
	} else {
		// Field by field, since a whole Event would be built aside and then copied.
		row.CPU, row.PID, row.Type, row.Payload = t.CPU, b.pids[index], t.Stream.Types[b.types[index]], b.Payload(index)
		row.Comm = names[int(row.PID)&(len(names)-1)].of(t.Stream.Tasks, row.PID, row.recorded)
	}
	row.Time = row.recorded.Add(t.offset)
}
