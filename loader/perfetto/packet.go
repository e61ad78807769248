package perfetto

import "github.com/tracefin/tracefin/model"

// packetTag starts each packet of a file.
const packetTag = 1<<3 | bytesOf

// The fields of a TracePacket that hold its data.
const (
	ftraceField          = 1
	processTreeField     = 2
	snapshotField        = 6
	trackEventField      = 11
	ftraceStatsField     = 34
	traceStatsField      = 35
	processField         = 43
	threadField          = 44
	systemInfoField      = 45
	zlibField            = 50
	trackDescriptorField = 60
	moduleSymbolsField   = 61
	sampleField          = 66
	zstdField            = 133
)

// packet is the top level of a TracePacket.
type packet struct {
	// kind is the number of the field that holds data, or 0.
	kind uint32
	data []byte
	// dataAt is where data starts within the packet.
	dataAt int
	// descriptor is apart from data since some writers send it along with an event.
	descriptor         []byte
	interned, defaults []byte

	time                     uint64
	hasTime                  bool
	clock, sequence, machine uint32
	// cleared resets the sequence's state, which the packet cannot do without if needsState is set.
	cleared, needsState bool
	// dropped is set if packets of the sequence were lost before this one.
	dropped bool
}

// read reports false if the bytes are not a message.
func (p *packet) read(data []byte) bool {
	*p = packet{}
	c, isFirst := cursor{data: data}, false
	for c.next() {
		switch c.tag {
		case 8<<3 | varint:
			p.time, p.hasTime = c.value, true
		case 10<<3 | varint:
			p.sequence = uint32(c.value)
		case 12<<3 | bytesOf:
			p.interned = merged(p.interned, c.bytes())
		case 13<<3 | varint:
			p.cleared, p.needsState = p.cleared || c.value&1 != 0, c.value&2 != 0
		case 41<<3 | varint:
			p.cleared = p.cleared || c.value != 0
		case 42<<3 | varint:
			p.dropped = c.value != 0
		case 58<<3 | varint:
			p.clock = uint32(c.value)
		case 59<<3 | bytesOf:
			p.defaults = c.bytes()
		case trackDescriptorField<<3 | bytesOf:
			p.descriptor = c.bytes()
		case 87<<3 | varint:
			isFirst = c.value != 0
		case 98<<3 | varint:
			p.machine = uint32(c.value)
		default:
			if c.tag&7 == bytesOf && (p.kind == 0 || !isRead(p.kind)) {
				p.kind, p.data, p.dataAt = c.number(), c.bytes(), c.start
			}
		}
	}
	p.dropped = p.dropped && !isFirst
	return !c.bad
}

// merged joins two occurrences of a message, which is how protobuf merges them.
func merged(first, second []byte) []byte {
	if first == nil {
		return second
	}
	return append(first, second...)
}

func isRead(kind uint32) bool {
	switch kind {
	case ftraceField, processTreeField, snapshotField, trackEventField, ftraceStatsField, traceStatsField, processField,
		threadField, systemInfoField, zlibField, moduleSymbolsField, sampleField, zstdField:
		return true
	}
	return false
}

// since returns the time from which what the packet says holds.
func (p *packet) since() model.Time {
	if p.hasTime && p.clock == 0 {
		return model.Time(p.time)
	}
	return model.MinTime
}

// isPlausible is stricter than read, to tell a packet from the messages inside one.
// If whole is false, the data may end within a field.
func isPlausible(data []byte, whole bool) bool {
	const maxFields = 64
	c, fields := cursor{data: data}, 0
	for ; c.next(); fields++ {
		if fields == maxFields || !fitsPacket(c.tag) {
			return false
		}
	}
	if c.bad && !whole {
		tag, next := uvarint(data, c.at)
		return next < 0 || tag>>3 > 0 && tag&7 <= bytesOf && fitsPacket(tag)
	}
	return !c.bad && fields > 0
}

func fitsPacket(tag uint64) bool {
	const maxNumber = 4096
	switch number := tag >> 3; number {
	case 3, 8, 10, 13, 41, 42, 58, 79, 87, 98:
		return tag&7 == varint
	default:
		return tag&7 == bytesOf && number < maxNumber || tag&7 == varint && number > 98 && number < maxNumber
	}
}
