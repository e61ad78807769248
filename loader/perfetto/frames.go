package perfetto

import (
	"bytes"
	"encoding/hex"
	"sync"

	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

const (
	// maxFrames bounds the distinct frames of a file. Further ones are blank.
	maxFrames = 1 << 20
	// maxDepth bounds a stack, which keeps its innermost frames.
	maxDepth = 1024
	// maxPathParts bounds the path of a mapping.
	maxPathParts = 64
)

// frameTable holds each distinct frame once. Samples name them by position.
type frameTable struct {
	mu        sync.Mutex
	frames    []model.Frame
	positions map[model.Frame]uint32
	texts     map[string]string
	offline   offlineSymbols
}

func newFrameTable(offline offlineSymbols) *frameTable {
	return &frameTable{frames: []model.Frame{{}}, positions: map[model.Frame]uint32{{}: 0}, texts: map[string]string{}, offline: offline}
}

func (t *frameTable) add(frame model.Frame) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	position, known := t.positions[frame]
	if !known && len(t.frames) < maxFrames {
		position = uint32(len(t.frames))
		t.positions[frame], t.frames = position, append(t.frames, frame)
	}
	return position
}

// at must not be called while frames are added.
func (t *frameTable) at(position uint32) model.Frame {
	if uint64(position) >= uint64(len(t.frames)) {
		return model.Frame{}
	}
	return t.frames[position]
}

// offlineSymbols holds the functions that a symbolizer has appended to the trace.
type offlineSymbols map[moduleAddress]string

type moduleAddress struct {
	path    string
	address uint64
}

// add takes a ModuleSymbols.
func (o offlineSymbols) add(module []byte) {
	path := string(bytesIn(module, 1))
	for c := (cursor{data: module}); c.next() && len(o) < maxFrames; {
		// The last line is the function that the others are inlined in.
		for lines := (cursor{data: c.bytes()}); c.tag == 3<<3|bytesOf && lines.next(); {
			if lines.tag == 2<<3|bytesOf {
				o[moduleAddress{path, numberIn(c.bytes(), 1)}] = string(trackevent.Clip(bytesIn(lines.bytes(), 1)))
			}
		}
	}
}

// shared returns a text that equal ones share their bytes with.
func (t *frameTable) shared(text []byte) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text = trackevent.Clip(text)
	known, found := t.texts[string(text)]
	if !found {
		if known = string(text); len(t.frames) < maxFrames {
			t.texts[known] = known
		}
	}
	return known
}

// stack returns the positions of an interned callstack's frames, the innermost first.
func (r *resolver) stack(s *sequence, id uint64) []byte {
	if positions, known := s.stacks[id]; known {
		return positions
	}
	if s.stacks == nil {
		s.stacks, s.frames, s.mappings = map[uint64][]byte{}, map[uint64]uint32{}, map[uint64]mapping{}
	}
	callstack, ids := s.entry(callstacksTable, id), r.numbers[:0]
	for c := (cursor{data: callstack}); c.next(); {
		if c.number() == 2 {
			ids = c.appendNumbers(ids)
		}
	}
	r.numbers = ids
	positions := make([]byte, 0, 4*min(len(ids), maxDepth))
	for i := len(ids) - 1; i >= max(len(ids)-maxDepth, 0); i-- {
		position, known := s.frames[ids[i]]
		if !known {
			if frame := s.entry(framesTable, ids[i]); frame != nil {
				position = r.positionOf(s, frame)
				s.frames[ids[i]] = position
			}
		}
		positions = order.AppendUint32(positions, position)
	}
	if callstack != nil {
		s.stacks[id] = positions
	}
	return positions
}

// mapping is what a Mapping says of the frames in it.
type mapping struct {
	path, buildID string
	kernel        bool
	// A frame's pc is an address of the ELF file: its offset plus bias. base is where offset 0 is mapped, or 0.
	bias, base uint64
	// serial is equal only in equal mappings. It is 0 in the zero one.
	serial uint64
}

// maxRemembered bounds each of a [frameCache]'s maps, in entries.
const maxRemembered = 1 << 15

// frameCache knows frames and mappings by their contents, since a writer defines them again after each reset.
type frameCache struct {
	positions  map[string]uint32
	serials    map[mapping]uint64
	lastSerial uint64
	key        []byte
}

func (c *frameCache) serialOf(m mapping) uint64 {
	if c.serials[m] == 0 {
		if c.serials == nil || len(c.serials) == maxRemembered {
			c.serials = map[mapping]uint64{}
		}
		c.lastSerial++
		c.serials[m] = c.lastSerial
	}
	return c.serials[m]
}

// positionOf takes a Frame, and returns its place in the frame table.
func (r *resolver) positionOf(s *sequence, message []byte) uint32 {
	var function, id, pc uint64
	for c := (cursor{data: message}); c.next(); {
		switch c.tag {
		case 2<<3 | varint:
			function = c.value
		case 3<<3 | varint:
			id = c.value
		case 4<<3 | varint:
			pc = c.value
		}
	}
	m, known := s.mappings[id]
	if !known {
		if entry := s.entry(mappingsTable, id); entry != nil {
			m = r.mapping(s, entry)
			m.serial = r.seen.serialOf(m)
			s.mappings[id] = m
		}
	}
	c, name := &r.seen, trackevent.Clip(s.text(functionsTable, function))
	c.key = append(order.AppendUint64(order.AppendUint64(c.key[:0], m.serial), pc), name...)
	position, known := c.positions[string(c.key)]
	if !known {
		if c.positions == nil || len(c.positions) == maxRemembered {
			c.positions = map[string]uint32{}
		}
		position = r.frames.add(r.frame(m, pc, name))
		c.positions[string(c.key)] = position
	}
	return position
}

func (r *resolver) frame(m mapping, pc uint64, function []byte) model.Frame {
	frame := model.Frame{Function: r.frames.shared(function)}
	if m.kernel {
		frame.Kernel, frame.Address = true, pc
		return frame
	}
	if frame.Module, frame.Offset = m.path, pc-min(m.bias, pc); frame.Function == "" {
		if frame.BuildID = m.buildID; m.base != 0 {
			frame.Address = m.base + frame.Offset
		}
		frame.Function = r.frames.offline[moduleAddress{m.path, pc}]
	}
	return frame
}

// mapping takes a Mapping.
func (r *resolver) mapping(s *sequence, message []byte) mapping {
	var parts []uint64
	for c := (cursor{data: message}); c.next() && len(parts) < maxPathParts; {
		if c.number() == 7 {
			parts = c.appendNumbers(parts)
		}
	}
	var path []byte
	for _, part := range parts[:min(len(parts), maxPathParts)] {
		text := trackevent.Clip(s.text(pathsTable, part))
		if !bytes.HasPrefix(text, []byte("/")) && (len(path) > 0 || !bytes.HasPrefix(text, []byte("["))) {
			path = append(path, '/')
		}
		path = append(path, text...)
	}
	m := mapping{path: r.frames.shared(path), bias: numberIn(message, 6)}
	m.buildID = r.frames.shared(hex.AppendEncode(nil, trackevent.Clip(s.text(buildIDsTable, numberIn(message, 2)))))
	m.kernel = m.path == "/kernel" || m.path == "[kernel]" || m.path == "[kernel.kallsyms]"
	if start := numberIn(message, 4); start != 0 {
		m.base = start + numberIn(message, 3) - numberIn(message, 8)
	}
	return m
}
