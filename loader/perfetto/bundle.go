package perfetto

import (
	"encoding/binary"
	"math/bits"

	"github.com/tracefin/tracefin/model"
)

// The fields of an FtraceEventBundle.
const (
	bundleCPU        = 1<<3 | varint
	bundleEvent      = 2<<3 | bytesOf
	bundleLost       = 3<<3 | varint
	bundleCompact    = 4<<3 | bytesOf
	bundleClock      = 5<<3 | varint
	bundleClockTime  = 6<<3 | varint
	bundleBootTime   = 7<<3 | varint
	bundleDescriptor = 11<<3 | bytesOf
)

// noFlags stands for an event without common_flags.
const noFlags = -1

// event is an FtraceEvent.
type event struct {
	time model.Time
	pid  model.PID
	// number is that of the field that holds the event's own, which lie from start to end.
	number     uint32
	start, end int
	flags      int16
}

// usualHead is the most that the time, the pid, and the tag and length of the fields take in [event.read].
const usualHead = 1 + 8 + 1 + 4 + 2 + 4

// read takes the event in data[start:end], and reports whether it is one.
func (e *event) read(data []byte, start, end int) bool {
	// Nearly every event is a time, a pid and its fields, in that order. This is the
	// hottest code of a load, so it reads that form without a call.
	if start+usualHead+8 <= len(data) && data[start] == 1<<3 {
		head := (*[usualHead + 8]byte)(data[start:])
		time, timeSize := leadingVarint(order.Uint64(head[1:]))
		rest := (*[usualHead - 1]byte)(head[1+min(timeSize, 8):])
		pid, pidSize := leadingVarint(order.Uint64(rest[1:]))
		at := 1 + min(pidSize, 4)
		tag := uint32(rest[at])
		if at++; tag >= 0x80 {
			tag, at = tag&0x7f|uint32(rest[at])<<7, at+1
		}
		size, sizeSize := leadingVarint(order.Uint64(rest[at:]))
		at += start + 1 + timeSize + sizeSize
		if timeSize <= 8 && rest[0] == 2<<3 && pidSize <= 4 && uint64(tag&7) == bytesOf && tag > 3<<3 && tag < 1<<14 && sizeSize <= 4 && at+int(size) == end {
			e.time, e.pid, e.number, e.start, e.end, e.flags = model.Time(time), model.PID(pid), tag>>3, at, end, noFlags
			return true
		}
	}
	return e.readAny(data, start, end)
}

func (e *event) readAny(data []byte, start, end int) bool {
	*e = event{pid: model.NoPID, flags: noFlags}
	c, hasTime := cursor{data: data[:end], at: start}, false
	for c.next() {
		switch {
		case c.tag == 1<<3|varint:
			e.time, hasTime = model.Time(c.value), true
		case c.tag == 2<<3|varint:
			e.pid = c.pid()
		case c.tag == 5<<3|varint:
			e.flags = int16(uint8(c.value))
		case c.tag&7 == bytesOf && c.number() > 2:
			e.number, e.start, e.end = c.number(), c.start, c.at
		}
	}
	return !c.bad && hasTime
}

// The columns of CompactSched, by their fields' numbers.
const (
	switchTimes = 1 + iota
	switchStates
	switchPIDs
	switchPrios
	commTable
	switchComms
	wakingTimes
	wakingPIDs
	wakingTargets
	wakingPrios
	wakingComms
	wakingFlags
)

// compact is a bundle's CompactSched. Each column is packed varints.
type compact struct {
	columns [wakingFlags + 1][]byte
	comms   []bounds
}

// bounds locates something in a buffer.
type bounds struct{ start, end int32 }

func (b bounds) in(data []byte) []byte { return data[b.start:b.end] }

func (k *compact) reset() { k.columns, k.comms = [wakingFlags + 1][]byte{}, k.comms[:0] }

// read adds the message in data[start:end], and reports whether all of it is sound.
func (k *compact) read(data []byte, start, end int) bool {
	c := cursor{data: data[:end], at: start}
	for c.next() {
		switch number := c.number(); {
		case c.tag == commTable<<3|bytesOf:
			k.comms = append(k.comms, bounds{int32(c.start), int32(c.at)})
		case number <= wakingFlags && (c.tag&7 == bytesOf || c.tag&7 == varint):
			k.columns[number] = merged(k.columns[number], c.bytes())
		}
	}
	return !c.bad
}

// countVarints counts the bytes that end one.
func countVarints(column []byte) (count int) {
	for ; len(column) >= 8; column = column[8:] {
		count += bits.OnesCount64(^binary.LittleEndian.Uint64(column) & 0x8080808080808080)
	}
	for _, b := range column {
		count += int(^b >> 7)
	}
	return count
}

func lastVarint(column []byte) uint64 {
	at := max(len(column)-1, 0)
	for at > 0 && column[at-1] >= 0x80 {
		at--
	}
	value, _ := uvarint(column, at)
	return value
}

// spanOfDeltas returns the times of a column, the last of them, and how many they are.
func spanOfDeltas(column []byte) (span model.Span, last model.Time, count int) {
	span = model.NoTime()
	for at := 0; at < len(column); count++ {
		var delta uint64
		if delta, at = uvarint(column, at); at < 0 {
			break
		}
		last += model.Time(delta)
		span.First, span.Last = min(span.First, last), max(span.Last, last)
	}
	return span, last, count
}
