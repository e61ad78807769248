package export

import (
	"context"
	"io"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// A batch of rows is turned into columns at a time.
const (
	batchRows  = 8192
	batchBytes = 4 << 20
)

// eventWriter writes a table of events.
type eventWriter struct {
	*parquetFile
	table *table
	// rows is the batch, with its payloads.
	rows     []stream.Row
	payloads []byte
	// grouped and groupedBytes count the rows and payloads of the row group.
	grouped, groupedBytes int
}

func (j *Job) writeParquet(ctx context.Context, w io.Writer) error {
	t, err := j.survey(ctx, j.stage(0, 0.1))
	if err != nil {
		return err
	}
	p := &eventWriter{table: t}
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
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p.writeBatch()
	return p.end(p.grouped)
}

func (p *eventWriter) add(row *stream.Row, kind *eventKind) error {
	start := len(p.payloads)
	p.rows, p.payloads = append(p.rows, *row), append(p.payloads, row.Payload...)
	last, payload := len(p.rows)-1, slices.Clip(p.payloads[start:])
	if p.rows[last].Payload = payload; kind != nil { // The file may have changed since the survey.
		kind.event.inBatch = append(kind.event.inBatch, batchRow{last, kind, payload})
	}
	if len(p.rows) < batchRows && len(p.payloads) < batchBytes {
		return nil
	}
	if p.writeBatch(); p.grouped < groupRows && p.groupedBytes < groupBytes {
		return nil
	}
	rows := p.grouped
	p.grouped, p.groupedBytes = 0, 0
	return p.endGroup(rows)
}

func (p *eventWriter) writeBatch() {
	p.inParallel(func(i int) { p.table.columns[i].fill(p.columns[i], p.rows, p.grouped) })
	p.grouped, p.groupedBytes = p.grouped+len(p.rows), p.groupedBytes+len(p.payloads)
	p.rows, p.payloads = p.rows[:0], p.payloads[:0]
	for _, event := range p.table.events {
		// A type that once filled a batch does not keep the memory.
		if len(event.inBatch) < cap(event.inBatch)/4 {
			event.inBatch = nil
		}
		event.inBatch = event.inBatch[:0]
	}
}
