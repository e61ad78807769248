package export

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// A batch of rows is turned into columns at a time. A row group is held in memory
// until it ends, compressed.
const (
	batchRows  = 8192
	batchBytes = 4 << 20
	groupRows  = 1 << 19
	groupBytes = 64 << 20
	// Each column holds a page until it is full, so those of a wide table are smaller.
	pageBytes, allPagesBytes = 128 << 10, 96 << 20
	// chunkBytes is the step by which a column's finished pages take memory.
	chunkBytes = 4 << 10
)

// parquetFile writes a table of events.
type parquetFile struct {
	table  *table
	writer *parquet.GenericWriter[any]
	// rows is the batch, with its payloads.
	rows     []stream.Row
	payloads []byte
	// grouped and groupedBytes count the rows and payloads of the row group.
	grouped, groupedBytes int
	spaces                sync.Pool
}

func (j *Job) writeParquet(ctx context.Context, w io.Writer) error {
	t, err := j.survey(ctx, j.stage(0, 0.2))
	if err != nil {
		return err
	}
	p := &parquetFile{table: t, spaces: sync.Pool{New: func() any { return new(cells) }}}
	schema := t.schema()
	p.writer = parquet.NewGenericWriter[any](w, schema, parquet.Compression(&parquet.Zstd),
		parquet.PageBufferSize(min(pageBytes, allPagesBytes/len(t.columns))), parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(chunkBytes)),
		parquet.DataPageVersion(1), parquet.KeyValueMetadata("tracefin.unit", stream.UnitOf(j.Selected.Streams()).String()))

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_ = j.Selected.Visit(ctx, func(_ *stream.Stream, eventType *model.EventType) stream.Visitor {
		kind := t.kinds[eventType]
		return func(row *stream.Row) {
			if err := p.add(row, kind); err != nil {
				fail(err)
			}
		}
	}, j.stage(0.2, 1))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := p.writeBatch(); err != nil {
		return err
	}
	return p.writer.Close()
}

func (p *parquetFile) add(row *stream.Row, kind *eventKind) error {
	start := len(p.payloads)
	if kind != nil { // The file may have changed since the survey.
		kind.event.inBatch = append(kind.event.inBatch, batchRow{len(p.rows), kind})
	}
	p.rows, p.payloads = append(p.rows, *row), append(p.payloads, row.Payload...)
	p.rows[len(p.rows)-1].Payload = slices.Clip(p.payloads[start:])
	if len(p.rows) < batchRows && len(p.payloads) < batchBytes {
		return nil
	}
	if err := p.writeBatch(); err != nil || p.grouped < groupRows && p.groupedBytes < groupBytes {
		return err
	}
	p.grouped, p.groupedBytes = 0, 0
	return p.writer.Flush()
}

// writeBatch fills the columns on all cores.
func (p *parquetFile) writeBatch() error {
	if len(p.rows) == 0 {
		return nil
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, writer := range p.writer.ColumnWriters() {
		group.Go(func() error {
			space, _ := p.spaces.Get().(*cells)
			defer p.spaces.Put(space)
			space.writer, space.err = writer, nil
			p.table.columns[i].fill(space, p.rows)
			space.flush()
			return space.err
		})
	}
	err := group.Wait()
	p.grouped, p.groupedBytes = p.grouped+len(p.rows), p.groupedBytes+len(p.payloads)
	p.rows, p.payloads = p.rows[:0], p.payloads[:0]
	for _, event := range p.table.events {
		event.inBatch = nil
	}
	return err
}
