package perfetto

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// maxJoinedGap is the most that is read in vain to save a system call.
const maxJoinedGap = 6 << 10

// scanner surveys one chunk. What depends on the chunks before is left to
// [File.fold], as entries.
type scanner struct {
	*storage
	chunk    chunk
	chunkEnd int64
	inflated *atomic.Int64
	stopped  func() bool

	entries []entry
	// extents holds the packets that need their sequence's state.
	extents []extent
	// events counts the track events and samples among them.
	events int64
	// machines holds those that have any.
	machines map[uint32]bool
	unread   map[uint32]int64
	types    typeSurvey
	// refusal is set for a file that must not be opened.
	refusal error

	open map[pieceKey]*piece
	// epochs counts what ends the pieces of a sequence.
	epochs map[uint32]int
	bundleScratch
}

// entry is one thing that a scan has found.
type entry struct {
	kind              entryKind
	machine, sequence uint32
	field             uint32
	time              model.Time
	data              []byte
	piece             *piece
	fault             error
}

type entryKind uint8

const (
	// entryData is a packet's field.
	entryData entryKind = iota
	entryPiece
	entryClear
	entryDrop
	entryDamage
	entrySymbols
	entryEventDescriptor
	// entryFtraceClock holds a bundle without its events.
	entryFtraceClock
)

// extent is a run of whole packets. One of no size stands for damage.
type extent struct {
	offset int64
	size   int
}

func (s *scanner) scan() {
	s.unread, s.open, s.epochs = map[uint32]int64{}, map[pieceKey]*piece{}, map[uint32]int{}
	s.machines = map[uint32]bool{}
	_ = s.scanPackets(s.chunk.data, s.chunk.offset, 0) // The framer has found them whole.
	if s.chunk.fault != nil {
		s.damage(s.chunk.fault)
	}
	s.chunk.release()
	s.chunk, s.open, s.bundleScratch = chunk{}, nil, bundleScratch{}
}

func (s *scanner) damage(fault error) {
	clear(s.open)
	s.entries = append(s.entries, entry{kind: entryDamage, fault: fault})
	if n := len(s.extents); n == 0 || s.extents[n-1].size > 0 {
		s.extents = append(s.extents, extent{})
	}
}

func (s *scanner) add(kind entryKind, p *packet, field uint32, data []byte) {
	s.entries = append(s.entries, entry{
		kind: kind, machine: p.machine, sequence: p.sequence, field: field, time: p.since(), data: slices.Clone(data),
	})
}

// scanPackets returns an error only at a depth, where it is the compressed packet's.
func (s *scanner) scanPackets(data []byte, offset int64, depth int) error {
	var p packet
	for at := 0; at < len(data) && s.refusal == nil; {
		start, end, ok := frame(data, at)
		if !ok || end > len(data) {
			return errors.New("it does not hold whole packets")
		}
		var fault error
		switch {
		case !p.read(data[start:end]):
			fault = errors.New("its fields cannot be read")
		case p.kind == zlibField || p.kind == zstdField:
			fault = s.scanCompressed(&p, depth)
		default:
			fault = s.scanPacket(&p, extent{offset + int64(at), end - at}, offset+int64(start))
		}
		if fault != nil && depth > 0 {
			return fault
		}
		if fault != nil {
			s.damage(fmt.Errorf("the packet at byte %d is damaged: %w", offset+int64(at), fault))
		}
		at = end
	}
	return nil
}

func (s *scanner) scanCompressed(p *packet, depth int) error {
	if depth == maxNesting {
		return fmt.Errorf("it is compressed over the limit of %d times", maxNesting)
	}
	if s.stopped() {
		return nil
	}
	packets, fault := s.inflate(p)
	if s.refusal != nil {
		return nil
	}
	var offset int64
	offset, s.refusal = s.keep(packets)
	return cmp.Or(fault, s.scanPackets(packets, offset, depth+1))
}

func (s *scanner) scanPacket(p *packet, whole extent, start int64) error {
	if p.dropped {
		s.epochs[p.sequence]++
		s.add(entryDrop, p, 0, nil)
	}
	if p.cleared {
		s.epochs[p.sequence]++
		s.add(entryClear, p, 0, nil)
	}
	hasSymbols := bytesIn(p.interned, kernelSymbolsTable) != nil
	if hasSymbols {
		s.add(entrySymbols, p, 0, p.interned)
	}
	if p.descriptor != nil {
		s.add(entryData, p, trackDescriptorField, p.descriptor)
	}
	needsSequence := p.dropped || p.cleared || p.interned != nil || p.defaults != nil
	switch p.kind {
	case 0:
	case ftraceField:
		return s.scanBundle(p, start+int64(p.dataAt))
	case trackEventField, sampleField:
		s.events, s.machines[p.machine] = s.events+1, true
		needsSequence = true
	default:
		if !isRead(p.kind) {
			s.unread[min(p.kind, maxUnreadField)]++
			break
		}
		s.add(entryData, p, p.kind, p.data)
		needsSequence = needsSequence || p.kind == snapshotField || p.kind == threadField
	}
	// Any packet's time moves an incremental clock.
	if needsSequence || p.hasTime {
		s.addExtent(whole)
	}
	return nil
}

func (s *scanner) addExtent(next extent) {
	if n := len(s.extents); n > 0 && s.extents[n-1].size > 0 {
		last := &s.extents[n-1]
		gap := next.offset - last.offset - int64(last.size)
		// The temporary file has other things between runs of packets.
		if gap == 0 && last.size < chunkSize || gap > 0 && gap <= maxJoinedGap && next.offset < s.size {
			last.size += int(gap) + next.size
			return
		}
	}
	s.extents = append(s.extents, next)
}
