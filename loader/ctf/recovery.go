package ctf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/ctf/shmring"
	"github.com/tracefin/tracefin/stream"
)

// ringFile is a ring buffer that outlived its producer.
type ringFile struct{ shmring.Ring }

func (f *ringFile) eachPacket(r *reader, fileSize int64, visit func(*reader, *packet) bool, fault func(error)) {
	for _, sub := range f.SubBuffers {
		end := min(sub.Offset+sub.Size, fileSize)
		p, err := r.packetAt(sub.Offset, end, sub.Partial)
		if err != nil {
			fault(err)
			continue
		}
		if p.cut = p.cut || sub.Partial && end < sub.Offset+sub.Size; p.cut {
			fault(cutPacket(sub.Offset))
		}
		if !visit(r, &p) {
			return
		}
	}
}

// recovery sums up the ring buffers of one trace.
type recovery struct {
	rings, whole, partial              int
	partialBytes                       uint64
	overwritten, consumed, uncommitted uint64
	overflow                           uint64
}

// read finds the sub-buffers in a file.
func (r *recovery) read(into *dataFile) error {
	into.ring = &ringFile{}
	file, err := into.watch.Reopen()
	if err != nil {
		return err
	}
	ring, err := shmring.Read(into.watch.Contents(file))
	into.ring.Ring = ring
	r.rings, r.uncommitted, r.overflow = r.rings+1, r.uncommitted+ring.Uncommitted, r.overflow+ring.Overflow
	if ring.Overwrites {
		r.overwritten += ring.Earlier
	} else {
		r.consumed += ring.Earlier
	}
	for _, sub := range ring.SubBuffers {
		if sub.Partial {
			r.partial, r.partialBytes = r.partial+1, r.partialBytes+uint64(sub.Size)
		} else {
			r.whole++
		}
	}
	return errors.Join(err, file.Close())
}

// details says what was recovered and what was not, if there were rings.
func (r *recovery) details() []stream.Detail {
	if r.rings == 0 {
		return nil
	}
	recovered := english.Plural(r.whole, "whole sub-buffer", "")
	if r.partial > 0 {
		recovered += fmt.Sprintf(" and the committed %s of %d unfinished", humanize.IBytes(r.partialBytes), r.partial)
	}
	recovered += ", from " + english.Plural(r.rings, "ring buffer", "")
	var missing []string
	for _, part := range []struct {
		bytes uint64
		fate  string
	}{
		{r.overwritten, "overwritten when the ring wrapped"},
		{r.consumed, "already handed to the consumer (see the session's output folder)"},
		{r.uncommitted, "still being written"},
	} {
		if part.bytes > 0 {
			missing = append(missing, humanize.IBytes(part.bytes)+" "+part.fate)
		}
	}
	if r.overflow > 0 {
		missing = append(missing, fmt.Sprintf("an overflow of %d sub-buffers more than the ring holds", r.overflow))
	}
	if len(missing) == 0 {
		missing = []string{"nothing"}
	}
	return []stream.Detail{{Name: "recovered", Value: recovered}, {Name: "not recovered", Value: strings.Join(missing, ", ")}}
}
