package loader_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// datLayout is where an intact trace.dat keeps its events. It shares no code with
// the loader, so that it can judge what the loader makes of damage.
type datLayout struct {
	t     testing.TB
	data  []byte
	order binary.ByteOrder
	// unpack is nil for a file that is not compressed.
	unpack   func([]byte) ([]byte, error)
	longSize int
	units    []datUnit
}

// datUnit is a page, a chunk, or a line of text that is not compressed.
type datUnit struct {
	lane
	start, end int
	// events counts those in it, and before those earlier in its lane.
	events, before int
	isText         bool
}

func layoutOf(t testing.TB, data []byte) *datLayout {
	l := &datLayout{t: t, data: data, order: binary.LittleEndian}
	if data[12] != 0 {
		l.order = binary.BigEndian
	}
	l.longSize = int(data[13]) // No recording's kernel differs from its user space.
	if data[10] == '6' {
		l.readVersion6()
	} else {
		l.readVersion7()
	}
	counts := map[lane]int{}
	for i := range l.units {
		u := &l.units[i]
		u.before, counts[u.lane] = counts[u.lane], counts[u.lane]+u.events
	}
	return l
}

func (l *datLayout) u32(at int) int { return int(l.order.Uint32(l.data[at:])) }
func (l *datLayout) u64(at int) int { return int(l.order.Uint64(l.data[at:])) }

func (l *datLayout) text(at int) (text string, next int) {
	size := bytes.IndexByte(l.data[at:], 0)
	return string(l.data[at : at+size]), at + size + 1
}

func (l *datLayout) readVersion6() {
	pageSize := l.u32(14)
	if room := regexp.MustCompile(`char data;\s+offset:(\d+);\s+size:(\d+)`).FindSubmatch(l.data); room != nil {
		offset, _ := strconv.Atoi(string(room[1]))
		size, _ := strconv.Atoi(string(room[2]))
		pageSize = max(pageSize, offset+size)
	}
	if at := bytes.Index(l.data, []byte("latency  \x00")); at >= 0 {
		l.addLines(at+10, len(l.data))
		return
	}
	at := bytes.Index(l.data, []byte("options  \x00"))
	cpus, tables := l.u32(at-4), map[string]int{}
	for at += 10; l.order.Uint16(l.data[at:]) != 0; at += 6 + l.u32(at+2) {
		if l.order.Uint16(l.data[at:]) == 3 {
			name, _ := l.text(at + 14)
			tables[name] = l.u64(at + 6)
		}
	}
	tables["top"] = at + 2
	for name, table := range tables {
		for cpu := range cpus {
			l.addPages(lane{name, cpu}, l.u64(table+10+16*cpu), l.u64(table+18+16*cpu), pageSize)
		}
	}
}

func (l *datLayout) readVersion7() {
	compression, at := l.text(18)
	_, at = l.text(at)
	switch compression {
	case "zstd":
		l.unpack = func(packed []byte) ([]byte, error) { return zstd.DecodeTo(nil, packed) }
	case "zlib":
		l.unpack = func(packed []byte) ([]byte, error) {
			r, err := zlib.NewReader(bytes.NewReader(packed))
			require.NoError(l.t, err)
			return io.ReadAll(r)
		}
	}
	for at = l.u64(at) + 16; at != 16; {
		id, body := l.order.Uint16(l.data[at:]), at+6
		switch at = body + l.u32(at+2); {
		case id == 0:
			at = l.u64(body) + 16
		case id == 22 && l.unpack == nil:
			l.addLines(l.u64(body)+16, l.u64(body)+16+l.u64(l.u64(body)+8))
		case id == 22:
			var text []byte
			l.addChunks(datUnit{isText: true}, l.u64(body)+16, func(more []byte) int {
				text = append(text[bytes.LastIndexByte(text, '\n')+1:], more...)
				return textEvents(text)
			})
		case id == 3:
			name, next := l.text(body + 8)
			_, next = l.text(next)
			if name == "" {
				name = "top"
			}
			for row := next + 8; row < at; row += 20 {
				l.addPages(lane{name, l.u32(row)}, l.u64(row+4), l.u64(row+12), l.u32(next))
			}
		}
	}
}

func (l *datLayout) addPages(of lane, start, size, pageSize int) {
	if l.unpack != nil {
		l.addChunks(datUnit{lane: of}, start, func(pages []byte) (events int) {
			for page := range slices.Chunk(pages, pageSize) {
				events += l.pageEvents(page)
			}
			return events
		})
		return
	}
	for at := start; at < start+size; at += pageSize {
		l.units = append(l.units, datUnit{lane: of, start: at, end: at + pageSize, events: l.pageEvents(l.data[at : at+pageSize])})
	}
}

func (l *datLayout) addChunks(u datUnit, start int, count func([]byte) int) {
	u.end = start + 4
	for range l.u32(start) {
		u.start, u.end = u.end, u.end+8+l.u32(u.end)
		unpacked, err := l.unpack(l.data[u.start+8 : u.end])
		require.NoError(l.t, err)
		u.events = count(unpacked)
		l.units = append(l.units, u)
	}
}

func (l *datLayout) addLines(start, end int) {
	for line := range bytes.Lines(l.data[start:end]) {
		l.units = append(l.units, datUnit{start: start, end: start + len(line), events: textEvents(line), isText: true})
		start += len(line)
	}
}

var eventLine = regexp.MustCompile(`(?m)^[^#\n]*\d us \|.*\n|^[^#\n]*\dus.?: .*\n`)

// textEvents counts a call on one line twice, for its entry and its exit.
func textEvents(text []byte) int {
	return len(eventLine.FindAllIndex(text, -1)) + bytes.Count(text, []byte("();\n"))
}

func (l *datLayout) pageEvents(page []byte) (events int) {
	at, commit := 8+l.longSize, int(l.order.Uint32(page[8:]))
	if l.longSize == 8 {
		commit = int(uint32(l.order.Uint64(page[8:])))
	}
	for end := at + commit&(1<<30-1); at < end; {
		header := l.order.Uint32(page[at:])
		kind, delta := int(header&31), header>>5
		if l.order == binary.BigEndian {
			kind, delta = int(header>>27), header&(1<<27-1)
		}
		switch {
		case kind == 29 && delta == 0:
			return events
		case kind >= 30:
			at += 8
		case kind == 0 || kind == 29:
			at += 4 + (int(l.order.Uint32(page[at+4:]))+3)&^3
		default:
			at += 4 + 4*kind
		}
		if kind < 29 {
			events++
		}
	}
	return events
}
