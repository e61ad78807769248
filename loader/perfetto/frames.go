package perfetto

import (
	"bytes"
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
		s.stacks, s.frames = map[uint64][]byte{}, map[uint64]uint32{}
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
				position = r.frames.add(r.frame(s, frame))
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

// frame takes a Frame.
func (r *resolver) frame(s *sequence, message []byte) model.Frame {
	mapping, pc := s.entry(mappingsTable, numberIn(message, 3)), numberIn(message, 4)
	var parts []uint64
	for c := (cursor{data: mapping}); c.next() && len(parts) < maxPathParts; {
		if c.number() == 7 {
			parts = c.appendNumbers(parts)
		}
	}
	path := r.name[:0]
	for _, part := range parts[:min(len(parts), maxPathParts)] {
		text := trackevent.Clip(s.text(pathsTable, part))
		if !bytes.HasPrefix(text, []byte("/")) && (len(path) > 0 || !bytes.HasPrefix(text, []byte("["))) {
			path = append(path, '/')
		}
		path = append(path, text...)
	}
	r.name = path
	frame := model.Frame{Function: r.frames.shared(s.text(functionsTable, numberIn(message, 2)))}
	switch string(path) {
	case "/kernel", "[kernel]", "[kernel.kallsyms]":
		frame.Kernel, frame.Address = true, pc
		return frame
	}
	// The pc is an address of the ELF file, which is its offset plus the load bias.
	frame.Module, frame.Offset = r.frames.shared(path), pc-min(numberIn(mapping, 6), pc)
	if start := numberIn(mapping, 4); start != 0 && frame.Function == "" {
		frame.Address = start + frame.Offset + numberIn(mapping, 3) - numberIn(mapping, 8)
	}
	if frame.Function == "" {
		frame.Function = r.frames.offline[moduleAddress{frame.Module, pc}]
	}
	return frame
}
