package rowstore

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// lane is a [stream.Source].
type lane struct {
	store  *Store
	pieces []piece
	blocks []timecut.Block
}

var batchPool = sync.Pool{New: func() any { return new(Batch) }}

func (l *lane) Blocks() int { return len(l.blocks) }

func (l *lane) Decode(number int, into *stream.Block) error {
	b, _ := batchPool.Get().(*Batch)
	defer batchPool.Put(b)
	if err := l.read(&l.blocks[number], b); err != nil {
		return fmt.Errorf("its temporary file cannot be read: %w", err)
	}
	b.Sort()
	for i := range b.rows {
		switch row := &b.rows[i]; row.Type {
		case Loss:
			into.AddLoss(row.Time.Add(l.store.Offset), lossCount(b.Data[row.start:row.end]))
		case Damaged:
			into.AddGap(model.GapDamage)
		default:
			start, pid := len(into.Data), row.PID
			into.Data = append(into.Data, b.Data[row.start:row.end]...)
			if l.store.Finish != nil {
				pid, into.Data = l.store.Finish(pid, into.Data)
			}
			into.Add(row.Time.Add(l.store.Offset), row.Type, pid, start, len(into.Data)-start)
		}
	}
	return nil
}

// AppendLoss appends the payload of a [Loss] whose count is known.
func AppendLoss(dst []byte, count uint64) []byte { return order.AppendUint64(dst, count) }

func lossCount(payload []byte) uint64 {
	if len(payload) == 0 {
		return 0
	}
	return order.Uint64(payload)
}

// read fills a batch with a block's rows.
func (l *lane) read(block *timecut.Block, b *Batch) error {
	b.Reset()
	for wanted := block.Pieces; len(wanted) > 0; {
		offset, size := l.pieces[wanted[0]].offset, 0
		for len(wanted) > 0 && l.pieces[wanted[0]].offset == offset+int64(size) {
			size, wanted = size+l.pieces[wanted[0]].size, wanted[1:]
		}
		start := len(b.Data)
		b.Data = slices.Grow(b.Data, size)[:start+size]
		if _, err := l.store.spool.ReadAt(b.Data[start:], offset); err != nil {
			return err
		}
	}
	for at := 0; at < len(b.Data); {
		header := b.Data[at : at+headerSize]
		row := batchRow{start: uint32(at + headerSize), Row: Row{
			Key: timecut.Key{Time: model.Time(order.Uint64(header)), Rank: int64(order.Uint64(header[8:])), Order: int64(order.Uint64(header[16:]))},
			PID: model.PID(order.Uint32(header[24:])), Type: stream.TypeIndex(order.Uint16(header[28:])),
		}}
		row.end = row.start + order.Uint32(header[30:])
		if at = int(row.end); block.Holds(row.Key) {
			b.rows = append(b.rows, row)
		}
	}
	return nil
}
