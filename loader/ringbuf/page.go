// Package ringbuf reads and writes the pages, or sub-buffers, of ftrace's ring
// buffer. Start with [Layout.Decode].
//
// A page is a time, a commit word and a run of entries. Each entry leads with
// 32 bits: 5 of type or length, and 27 of time since the entry before.
package ringbuf

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Layout is how one kernel lays out its pages.
type Layout struct {
	BigEndian bool
	// LongSize is the size of the kernel's long, and so of the commit word: 4 or 8.
	LongSize int
	// DataOffset is where the entries start.
	DataOffset int
}

const (
	commitOffset = 8
	// The commit word holds the length of the entries and two flags.
	commitLost       = 1 << 31
	commitLostStored = 1 << 30
	commitLength     = 1<<30 - 1

	wordSize  = 4
	typeBits  = 5
	deltaBits = 27
	// absoluteBits is how much of a time an absolute entry holds.
	absoluteBits = 59

	// Types 1 to typeMaxShort give the payload's length in words.
	typeLong     = 0
	typeMaxShort = 28
	typePadding  = 29
	typeExtend   = 30
	typeAbsolute = 31
)

// Page is what one page holds.
type Page struct {
	Time uint64
	// Lost reports that events were dropped before this page, and LostCount how
	// many, or 0 if the page had no room to say.
	Lost      bool
	LostCount uint64
	Records   []Record
}

// Record is an event's time, and where in its page its payload lies.
type Record struct {
	Time         uint64
	Offset, Size uint32
}

// Decode reads a page into p, reusing its records. After an error, p holds the
// records that come before the fault.
func (l Layout) Decode(page []byte, p *Page) error { return l.DecodeStart(page, len(page), p) }

// DecodeStart is [Layout.Decode] for as much as is there of a page of some size.
func (l Layout) DecodeStart(page []byte, size int, p *Page) error {
	*p = Page{Records: p.Records[:0]}
	if len(page) < max(l.DataOffset, commitOffset+l.LongSize) {
		return fmt.Errorf("the page has only %d bytes", len(page))
	}
	p.Time = l.Time(page)
	commit := l.number(page[commitOffset:], l.LongSize)
	end := l.DataOffset + int(commit&commitLength)
	if end > size {
		return fmt.Errorf("the page claims %d bytes of events but has room for %d", end-l.DataOffset, size-l.DataOffset)
	}
	p.Lost = commit&commitLost != 0
	if p.Lost && commit&commitLostStored != 0 && end+l.LongSize <= len(page) {
		p.LostCount = l.number(page[end:], l.LongSize)
	}
	if end > len(page) {
		_ = l.decodeEntries(page, p) // An entry that is cut in two is no further fault.
		return fmt.Errorf("the page ends %d bytes before its events do", end-len(page))
	}
	return l.decodeEntries(page[:end], p)
}

// Time returns the time at which a page starts, or 0 if there is too little of it.
func (l Layout) Time(page []byte) uint64 {
	if len(page) < commitOffset {
		return 0
	}
	return l.number(page, commitOffset)
}

func (l Layout) decodeEntries(page []byte, p *Page) error {
	now := p.Time
	for at := l.DataOffset; at+wordSize <= len(page); {
		if !l.BigEndian {
			if at, now = p.takeShort(page, at, now); at+wordSize > len(page) {
				break
			}
		}
		kind, delta := l.splitHeader(l.word(page[at:]))
		start := at + wordSize
		size := uint64(kind) * wordSize
		if kind == typeLong || kind > typeMaxShort {
			if kind == typePadding && delta == 0 {
				return nil
			}
			if start+wordSize > len(page) {
				if kind == typePadding {
					return nil
				}
				return overrun(at)
			}
			argument := uint64(l.word(page[start:]))
			start, size = start+wordSize, 0
			switch kind {
			case typeExtend:
				delta |= argument << deltaBits
			case typeAbsolute:
				now, delta = absoluteTime(argument<<deltaBits|delta, now), 0
			default:
				// The length counts its own word.
				if argument < wordSize {
					return fmt.Errorf("the entry at byte %d has a length of %d", at, argument)
				}
				size = (argument - 1) &^ (wordSize - 1)
			}
		}
		if size > uint64(len(page)-start) {
			if kind == typePadding {
				return nil
			}
			return overrun(at)
		}
		now += delta
		if kind <= typeMaxShort {
			p.Records = append(p.Records, Record{now, uint32(start), uint32(size)})
		}
		at = start + int(size)
	}
	return nil
}

// takeShort adds little-endian entries for as long as they are whole events with a length
// in their header, as nearly all are, and there is room. It returns where and when it stopped.
func (p *Page) takeShort(page []byte, at int, now uint64) (int, uint64) {
	records, n := p.Records[:cap(p.Records)], len(p.Records)
	for ; uint(n) < uint(len(records)) && at+wordSize <= len(page); n++ {
		header := binary.LittleEndian.Uint32(page[at : at+wordSize])
		size := header & (1<<typeBits - 1) * wordSize
		next := at + wordSize + int(size)
		if size-1 >= typeMaxShort*wordSize || next > len(page) {
			break
		}
		now += uint64(header >> typeBits)
		records[n], at = Record{now, uint32(at + wordSize), size}, next
	}
	p.Records = records[:n]
	return at, now
}

func overrun(at int) error {
	return fmt.Errorf("the entry at byte %d runs past the end of the page", at)
}

// absoluteTime restores the top bits of a time from the time before it.
func absoluteTime(low, before uint64) uint64 {
	top := before >> absoluteBits << absoluteBits
	if top != 0 && top|low < before && before-(top|low) > 1<<(absoluteBits-1) {
		top += 1 << absoluteBits
	}
	return top | low
}

// splitHeader undoes a C bit field, whose order follows the byte order.
func (l Layout) splitHeader(header uint32) (kind uint32, delta uint64) {
	if l.BigEndian {
		return header >> deltaBits, uint64(header & (1<<deltaBits - 1))
	}
	return header & (1<<typeBits - 1), uint64(header >> typeBits)
}

func (l Layout) word(b []byte) uint32 {
	word := binary.LittleEndian.Uint32(b)
	if l.BigEndian {
		return bits.ReverseBytes32(word)
	}
	return word
}

func (l Layout) number(b []byte, size int) uint64 {
	switch {
	case size == wordSize:
		return uint64(l.word(b))
	case l.BigEndian:
		return binary.BigEndian.Uint64(b)
	default:
		return binary.LittleEndian.Uint64(b)
	}
}

// MarkLost notes on a page that events were dropped before it, and that their number is not known.
func (l Layout) MarkLost(page []byte) {
	// The flags are the top bits of the commit word's lower 32.
	at := commitOffset + wordSize - 1
	if l.BigEndian {
		at = commitOffset + l.LongSize - wordSize
	}
	page[at] = page[at]&^(commitLostStored>>24) | commitLost>>24
}
