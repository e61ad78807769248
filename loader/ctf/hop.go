package ctf

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/record"
)

// maxRereading bounds the bytes that are read as bad headers, beyond the file's size.
const maxRereading = 64 << 20

// eachPacket visits a file's packets until told to stop, with the reader at the
// first record of each. The stream's clock starts at the given value.
func (f *dataFile) eachPacket(ctx context.Context, clock uint64, visit func(*reader, *packet) bool, fault func(error)) {
	r, err := f.open(headerWindow)
	if err != nil {
		fault(err)
		return
	}
	defer r.close()
	if r.Clock = clock; f.ring != nil {
		f.ring.eachPacket(r, f.size, visit, fault)
		return
	}
	// searched is how far the file is known to hold no other packet.
	offset, searched, reread, cut := int64(0), int64(0), int64(0), false
	for offset < f.size && ctx.Err() == nil {
		p, err := r.packetAt(offset, f.size, false)
		if err != nil {
			fault(err)
			if reread += p.tried; reread > maxRereading+f.size {
				fault(fmt.Errorf("bad headers are over the limit of %d MiB at byte %d, so the rest is not searched", maxRereading>>20, offset))
				return
			}
			// The fault may be in the size of the packet before.
			if searched = r.nextMagic(ctx, searched, f.size); searched == offset {
				searched = r.nextMagic(ctx, offset+1, f.size)
			}
			offset, cut = searched, true
			continue
		}
		offset, searched = offset+p.size, offset+int64((p.content+7)/8)
		if cut = p.cut; cut {
			// If other packets follow then the size is wrong, and the file is whole.
			offset = r.nextPacket(ctx, &p, f.size)
			searched = offset
			fault(cutPacket(p.offset))
		}
		if !visit(r, &p) {
			return
		}
	}
	if err := f.shortfall(); err != nil && !cut {
		fault(err)
	}
}

// cutPacket is the fault of a packet, at an offset, that is visited next and lacks its end.
type cutPacket int64

func (p cutPacket) Error() string {
	return fmt.Sprintf("the packet at byte %d runs past the end: the file is cut short or damaged", int64(p))
}

// nextPacket ends a packet of a doubtful size where the next one starts.
func (r *reader) nextPacket(ctx context.Context, p *packet, end int64) int64 {
	next := r.nextMagic(ctx, p.offset+int64(r.Position+7)/8, end)
	p.size, p.content = next-p.offset, min(p.content, 8*uint64(next-p.offset))
	_, _ = r.show(p, 0) // A read that fails here fails again for the first record.
	return next
}

// nextMagic returns where a packet may start again after damage, or else end.
func (r *reader) nextMagic(ctx context.Context, offset, end int64) int64 {
	magics := [][]byte{binary.LittleEndian.AppendUint32(nil, record.PacketMagic), binary.BigEndian.AppendUint32(nil, record.PacketMagic)}
	for offset+4 <= end && ctx.Err() == nil {
		window, err := r.bytes(offset, 4)
		if len(window) < 64 {
			window, err = r.bytes(offset, 64<<10)
		}
		if err != nil || len(window) < 4 {
			break
		}
		for at := 0; at+4 <= len(window); at++ {
			if window[at] == magics[0][0] && slices.ContainsFunc(magics, func(m []byte) bool { return bytes.HasPrefix(window[at:], m) }) {
				return min(offset+int64(at), end)
			}
		}
		offset += int64(len(window)) - 3
	}
	return end
}
