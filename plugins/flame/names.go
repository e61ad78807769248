package flame

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// AppendNamed appends the functions that a trace's frame lies in, the innermost inlined
// one first. One with no name is named after its module. symbols may be nil.
func AppendNamed(dst []Frame, symbols model.Symbolizer, frame model.Frame) []Frame {
	function := Function{Name: frame.Function, Class: User}
	if frame.Kernel {
		function.Class = Kernel
	}
	if frame.Module != "" {
		function.Module = path.Base(frame.Module)
	}
	var found []model.Symbol
	if symbols != nil {
		found = symbols.Resolve(frame)
	}
	for _, symbol := range found {
		function.Name = cmp.Or(symbol.Function, unknown)
		dst = append(dst, Frame{function, symbol.File, symbol.Line, symbol.Inlined})
	}
	if len(found) > 0 {
		return dst
	}
	if function.Name == "" {
		function.Name, function.Class = moduleName(frame), Unnamed
	}
	return append(dst, Frame{Function: function})
}

const unknown, noStack = "[unknown]", "[no stack]"

func moduleName(frame model.Frame) string {
	switch {
	case strings.HasPrefix(frame.Module, "["):
		return frame.Module
	case frame.Module != "":
		return "[" + path.Base(frame.Module) + "]"
	case frame.Kernel:
		return "[kernel]"
	default:
		return unknown
	}
}

// isTracer tells the functions that record an event, which lie on top of its stack.
func isTracer(f *Frame) bool {
	return f.Class == Kernel && slices.ContainsFunc([]string{
		"trace_event_", "ftrace_raw_event_", "perf_trace_", "__traceiter_", "__event_probe__", "lttng_", "__bpf_trace_", "bpf_trace_run", "event_triggers_",
	}, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) })
}

// startsInterrupt tells the functions that an interrupt, or the softirqs after it, enter by.
// The frames outside such a one are those of whichever task was interrupted.
func startsInterrupt(f *Frame) bool {
	return f.Class == Kernel && slices.ContainsFunc([]string{
		"asm_sysvec_", "asm_common_interrupt", "apic_timer_interrupt", "ret_from_intr", "el1h_64_irq", "el0t_64_irq", "el1_irq", "el0_irq",
		"__irq_svc", "__irq_usr", "__do_softirq", "handle_softirqs", "__softirqentry_text_start",
	}, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) })
}

// stackReader names the stacks of one stream for one profile. It decodes only the parts of the table that are used.
type stackReader struct {
	set    *tables.Set
	into   *trie
	inline bool
	cursor *table.Cursor
	chunks map[tables.StackID]*[chunkRows]stackRow
	// raw holds each frame of the table once, and named its frames in the trie, the outermost first.
	rawIDs map[record.Frame]int32
	raw    []record.Frame
	named  [][]int32
	// placed holds the nodes of the stacks that were put on a node.
	placed  map[placing]int32
	pending []tables.StackID
}

const chunkRows = 256

type stackRow struct {
	parent tables.StackID
	raw    int32
}

type placing struct {
	on    int32
	stack tables.StackID
}

func newStackReader(set *tables.Set, into *trie, inline bool) *stackReader {
	return &stackReader{
		set: set, into: into, inline: inline, cursor: set.Series(tables.Stacks, 0).Cursor(), chunks: map[tables.StackID]*[chunkRows]stackRow{},
		// A row that cannot be read has the empty frame.
		rawIDs: map[record.Frame]int32{{}: 0}, raw: []record.Frame{{}}, named: [][]int32{nil}, placed: map[placing]int32{},
	}
}

func (s *stackReader) row(id tables.StackID) stackRow {
	chunk := s.chunks[(id-1)/chunkRows]
	if chunk == nil {
		chunk = new([chunkRows]stackRow)
		s.chunks[(id-1)/chunkRows] = chunk
		for i, row := 0, s.cursor.MoveTo(int64(id-1)/chunkRows*chunkRows); i < chunkRows && row != nil; i, row = i+1, s.cursor.Next() {
			parent, frame := tables.FrameOf(row)
			raw, known := s.rawIDs[frame]
			if !known {
				raw = int32(len(s.raw))
				s.rawIDs[frame], s.raw, s.named = raw, append(s.raw, frame), append(s.named, nil)
			}
			chunk[i] = stackRow{parent, raw}
		}
	}
	return chunk[(id-1)%chunkRows]
}

func (s *stackReader) framesOf(raw int32) []int32 {
	if s.named[raw] == nil {
		frame := s.raw[raw].Model(s.set.Tables[tables.Stacks].Texts())
		named := AppendNamed(nil, s.set.Stream.Symbols, frame)
		if !s.inline {
			named = named[len(named)-1:]
		}
		for _, frame := range slices.Backward(named) {
			s.named[raw] = append(s.named[raw], s.into.frameID(frame))
		}
	}
	return s.named[raw]
}

// place returns the node of a stack on top of another node.
func (s *stackReader) place(on int32, stack tables.StackID) int32 {
	node := on
	for s.pending = s.pending[:0]; stack > 0; stack = s.row(stack).parent {
		if placed, known := s.placed[placing{on, stack}]; known {
			node = placed
			break
		}
		s.pending = append(s.pending, stack)
	}
	if len(s.placed) > maxNodes {
		clear(s.placed)
	}
	for _, stack := range slices.Backward(s.pending) {
		for _, frame := range s.framesOf(s.row(stack).raw) {
			node = s.into.child(node, frame)
		}
		s.placed[placing{on, stack}] = node
	}
	return node
}

// eventFrames returns the frames of an event's stacks but for the tracer's own, the innermost first.
func (s *stackReader) eventFrames(stacks eventStacks) (frames []int32) {
	for _, stack := range stacks {
		for ; stack > 0; stack = s.row(stack).parent {
			for _, frame := range slices.Backward(s.framesOf(s.row(stack).raw)) {
				if frames = append(frames, frame); isTracer(&s.into.frames[frame]) {
					frames = frames[:0]
				}
			}
		}
	}
	return frames
}

func distinct(lists ...[]string) (all []string) {
	seen := map[string]bool{}
	for _, text := range slices.Concat(lists...) {
		if !seen[text] {
			seen[text], all = true, append(all, text)
		}
	}
	return all
}
