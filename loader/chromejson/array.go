package chromejson

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/loader/internal/ordered"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
)

var errClosed = errors.New("the array has ended")

// readArray reads the events from an offset on, and returns the offset after them.
//
// Where an event starts is known only from all before it. So each core guesses the first
// in its chunk, and a batch whose guess does not meet the batch before is read again.
func (f *File) readArray(ctx context.Context, start int64) (end int64, err error) {
	at := position{offset: start}
	chunks := func(yield func(int64, int) bool) {
		for offset := start; offset < f.size && yield(offset, int(f.chunkSize)); offset += f.chunkSize {
			continue
		}
	}
	err = ordered.Map(ctx, chunks, func(offset int64) *batch {
		return readBatch(f.file, f.size, position{offset, offset > start}, min(offset+f.chunkSize, f.size))
	}, func(b *batch) error {
		defer func() { batchPool.Put(b) }()
		if at.offset >= b.limit {
			return nil
		}
		if b.first != at.offset && (b.base != at.offset || !at.lost && b.base != start) {
			wrong := b
			b = readBatch(f.file, f.size, at, b.limit)
			batchPool.Put(wrong)
		}
		at = b.next
		return f.addBatch(b)
	})
	if errors.Is(err, errClosed) {
		err = nil
	}
	return at.offset, err
}

func (f *File) addBatch(b *batch) error {
	for _, fault := range b.faults {
		f.damage.Note(fault)
	}
	f.records, f.untimed = f.records+b.records, f.untimed+b.untimed
	positions := f.owners.merge(&b.owners)
	if len(f.owners.all) > maxOwners {
		return fmt.Errorf("it has over the limit of %s threads", humanize.Comma(maxOwners))
	}
	if b.rows.Len() > 0 {
		if err := f.store.Add(trackevent.NoCPU, &b.rows, positions); err != nil {
			return err
		}
	}
	if b.readFault != nil {
		return b.readFault
	}
	if b.closed {
		return errClosed
	}
	return nil
}
