// Package record reads the headers of CTF packets and the records in them.
//
// A record's fields are bit-aligned and depend on each other, so a [Cursor]
// rewrites them as a payload that stands alone: a slot for each field, and then
// the texts and arrays that slots point to. A [Format] reads such payloads.
package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// Layout is a trace's metadata, ready to read with.
type Layout struct {
	// Events lists the events of every stream.
	Events []*Event
	// Streams is in the metadata's order.
	Streams []*Stream

	header    *node
	streams   map[uint64]*Stream
	registers int
}

// Stream is the layout of one class of data stream.
type Stream struct {
	ID    uint64
	Clock schema.Clock

	packetContext, eventHeader, eventContext *node
	// common is the compiler as these three left it.
	common compiler
	// near holds the events with small ids, and far all of them.
	near []*Event
	far  map[uint64]*Event
}

// Event is the layout of one class of record.
type Event struct {
	// Index is its position in [Layout.Events].
	Index  int
	Name   string
	Stream *Stream
	Format *Format

	context, payload *node
	// payloadBits is the size of a payload whose size is fixed, and otherwise 0.
	payloadBits uint64
	// cost is what each record takes of a cursor's credit, besides its payload.
	cost int64
	// err is why its records cannot be read. It matters only if there is one.
	err error
}

const (
	maxNearID = 1 << 12
	// maxClasses bounds the classes of stream, and the clocks.
	maxClasses = 1 << 12
	maxEvents  = 1 << 17
)

// Compile checks a trace's metadata and resolves what its fields refer to.
func Compile(trace *schema.Trace) (*Layout, error) {
	if max(len(trace.Streams), len(trace.Clocks)) > maxClasses {
		return nil, fmt.Errorf("it declares clocks or classes of stream over the limit of %d", maxClasses)
	}
	if len(trace.Events) > maxEvents {
		return nil, fmt.Errorf("it declares events over the limit of %d", maxEvents)
	}
	root := compiler{shared: &shared{trace: trace, labels: map[*schema.Label]*labelSet{}}, names: &names{}}
	l := &Layout{streams: map[uint64]*Stream{}, header: root.scope(schema.PacketHeader, trace.Header)}
	if root.err != nil {
		return nil, fmt.Errorf("the packet header: %w", root.err)
	}
	for _, declared := range trace.Streams {
		s := compileStream(declared, root.fork())
		if s.common.err != nil {
			return nil, fmt.Errorf("stream class %d: %w", s.ID, s.common.err)
		}
		l.streams[s.ID], l.Streams = s, append(l.Streams, s)
	}
	for _, declared := range trace.Events {
		if s := l.streams[declared.Stream]; s != nil && s.far[declared.ID] == nil {
			l.Events = append(l.Events, s.compileEvent(declared, len(l.Events)))
		}
		if root.nodes > maxNodes {
			return nil, errTooManyFields
		}
	}
	if len(l.Streams) == 0 {
		return nil, errors.New("it declares no data stream")
	}
	l.registers = root.mostRegisters
	return l, nil
}

// HasMagic reports whether packets start with [PacketMagic].
func (l *Layout) HasMagic() bool {
	return l.header != nil && len(l.header.children) > 0 && l.header.children[0].role == schema.Magic
}

func compileStream(declared schema.Stream, c compiler) *Stream {
	s := &Stream{ID: declared.ID, far: map[uint64]*Event{}, Clock: schema.Clock{Frequency: schema.Gigahertz}}
	s.packetContext = c.scope(schema.PacketContext, declared.PacketContext)
	s.eventHeader = c.scope(schema.EventHeader, declared.EventHeader)
	s.eventContext = c.scope(schema.CommonContext, declared.EventContext)
	s.common = c
	id, clocks := cmp.Or(declared.Clock, c.clock), c.trace.Clocks
	if at := slices.IndexFunc(clocks, func(c schema.Clock) bool { return c.ID == id || id == "" }); at >= 0 {
		s.Clock = clocks[at]
	}
	return s
}

func (s *Stream) compileEvent(declared schema.Event, index int) *Event {
	c := s.common.fork()
	e := &Event{Index: index, Stream: s, Name: cmp.Or(declared.Name, fmt.Sprint("event_", declared.ID))}
	e.context = c.scope(schema.EventContext, declared.Context)
	e.payload = c.scope(schema.Payload, declared.Payload)
	e.Format, e.cost = newFormat(slices.Clone(c.fields)), int64(recordCost+max(len(e.Name)-usualName, 0))
	for _, f := range c.fields {
		e.cost += int64(max(len(f.Name)-usualName, 0)) + f.labels.cost()
	}
	if c.err != nil {
		e.err = fmt.Errorf("the metadata of %.80q: %w", e.Name, c.err)
	} else if e.payload != nil {
		e.payloadBits = e.payload.fixedBits()
	}
	if s.far[declared.ID] = e; declared.ID < maxNearID {
		s.near = append(s.near, make([]*Event, max(int(declared.ID)+1-len(s.near), 0))...)
		s.near[declared.ID] = e
	}
	return e
}

// fixedBits returns the size of a struct of numbers and packed arrays, or else 0.
func (n *node) fixedBits() (size uint64) {
	if n.Kind != schema.Struct {
		return 0
	}
	for _, member := range n.children {
		switch size = (size + member.alignMask) &^ member.alignMask; {
		case member.plain:
			size += member.Bits
		case member.Kind == schema.Array && member.Source == nil && member.Length < 1<<32 && member.children[0].isPacked():
			size += member.Length * member.Element.Bits
		default:
			return 0
		}
	}
	return size
}

func (s *Stream) event(id uint64) *Event {
	if id < uint64(len(s.near)) {
		return s.near[id]
	}
	return s.far[id]
}
