package export

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// A batch of rows is turned into columns at a time.
const (
	batchRows  = 8192
	batchBytes = 4 << 20
)

// eventWriter writes a table of events. It gathers one batch while the one before is written.
type eventWriter struct {
	*parquetFile
	table           *table
	gathered, spare *batch
	writing         sync.WaitGroup
	// grouped and groupedBytes count the rows and payloads of the row group.
	grouped, groupedBytes int
}

// batch is some rows with their payloads. kinds holds nil for a row whose file has changed since the survey.
type batch struct {
	rows     []stream.Row
	kinds    []*eventKind
	payloads []byte
}

func (j *Job) writeParquet(ctx context.Context, w io.Writer) error {
	t, err := j.survey(ctx, j.stage(0, 0.1))
	if err != nil {
		return err
	}
	p := &eventWriter{table: t, gathered: new(batch), spare: new(batch)}
	if p.parquetFile, err = newParquetFile(w, t.schema(), stream.UnitOf(j.Selected.Streams())); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_ = j.Selected.Visit(ctx, func(_ *stream.Stream, eventType *model.EventType) stream.Visitor {
		kind := t.kinds[eventType]
		return func(row *stream.Row) {
			if err := p.add(row, kind); err != nil {
				fail(err)
			}
		}
	}, j.stage(0.1, 1))
	if p.writing.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p.writeBatch(p.gathered)
	return p.end(p.grouped)
}

func (p *eventWriter) add(row *stream.Row, kind *eventKind) error {
	b, start := p.gathered, len(p.gathered.payloads)
	b.rows, b.kinds, b.payloads = append(b.rows, *row), append(b.kinds, kind), append(b.payloads, row.Payload...)
	b.rows[len(b.rows)-1].Payload = slices.Clip(b.payloads[start:])
	if len(b.rows) < batchRows && len(b.payloads) < batchBytes {
		return nil
	}
	if p.writing.Wait(); p.err != nil {
		return p.err
	}
	p.gathered, p.spare = p.spare, b
	p.writing.Go(func() { p.writeBatch(b) })
	return nil
}

// writeBatch empties a batch. The file keeps any error.
func (p *eventWriter) writeBatch(b *batch) {
	for i, kind := range b.kinds {
		if kind != nil {
			kind.event.inBatch = append(kind.event.inBatch, batchRow{i, kind, b.rows[i].Payload})
		}
	}
	// The events' text takes as long as all the rest, so it must start first.
	p.inParallel(len(p.table.common)-1, func(i int) { p.table.columns[i].fill(p.columns[i], b.rows, p.grouped) })
	p.grouped, p.groupedBytes = p.grouped+len(b.rows), p.groupedBytes+len(b.payloads)
	*b = batch{b.rows[:0], b.kinds[:0], b.payloads[:0]}
	for _, event := range p.table.events {
		// A type that once filled a batch does not keep the memory.
		if len(event.inBatch) < cap(event.inBatch)/4 {
			event.inBatch = nil
		}
		event.inBatch = event.inBatch[:0]
	}
	if p.grouped >= groupRows || p.groupedBytes >= groupBytes {
		_ = p.endGroup(p.grouped)
		p.grouped, p.groupedBytes = 0, 0
	}
}
