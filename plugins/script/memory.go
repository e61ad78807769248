package script

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/dustin/go-humanize"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// maxDepth keeps [starlark.Value.Freeze], which recurses, from overflowing the stack.
const maxDepth = 100_000

// scale estimates the memory of a script's values. It takes the same way through
// them as Freeze does, so what it passes is safe to freeze.
type scale struct {
	limit, bytes int64
	values       uint64
	seen         map[unsafe.Pointer]struct{}
	err          error
	// holder is the innermost function that holds the value at fault, if any does.
	holder *starlark.Function
}

func (in *instance) newScale() *scale {
	return &scale{limit: in.limits.stateBytes, seen: map[unsafe.Pointer]struct{}{}}
}

// freeze makes values that were made at a site safe to share between goroutines,
// or else switches the script off.
func (in *instance) freeze(values starlark.Value, site syntax.Position) {
	s := in.newScale()
	if s.add(values, 0); s.err == nil {
		values.Freeze()
		return
	}
	if s.holder != nil {
		site = s.holder.Position()
	}
	in.stream.Fail(errorAt(site, s.err.Error()))
}

// weigh checks the script's state and the variables of the calls under way.
func (r *runner) weigh() error {
	s := r.newScale()
	s.add(r.state, 0)
	s.add(r.unfinished, 0)
	for depth := range r.thread.CallStackDepth() {
		frame := r.thread.DebugFrame(depth)
		s.add(frame.Callable(), 0)
		if f, ok := frame.Callable().(*starlark.Function); ok {
			for i := range frame.NumLocals() {
				_, value := frame.Local(i)
				s.add(value, 0)
			}
			if r.phase == attaching && depth == r.thread.CallStackDepth()-1 {
				for _, value := range f.Globals() {
					s.add(value, 0)
				}
			}
		}
	}
	// The more there is to weigh, the more rarely, so that it stays a small part of the work.
	const stepsPerValue, longestWait = 32, 16_000_000
	wait := float64(min(s.values*stepsPerValue, longestWait))
	// Values that grow are weighed again at about when they would pass the limit.
	if grown := s.bytes - r.weighed; grown > 0 {
		wait = min(wait, float64(r.thread.Steps-r.weighedAt)*float64(max(s.limit-s.bytes, 0)+s.limit/8)/float64(grown))
	}
	r.weighed, r.unweighed, r.weighedAt = s.bytes, 0, r.thread.Steps
	r.weighAt = r.thread.Steps + checkSteps + uint64(wait)
	return s.err
}

func (s *scale) isNew(address unsafe.Pointer) bool {
	before := len(s.seen)
	s.seen[address] = struct{}{}
	return len(s.seen) > before
}

func (s *scale) add(value starlark.Value, depth int) {
	switch {
	case s.err != nil:
		return
	case depth > maxDepth:
		s.err = errors.New("its values nest too deeply, or an inner function refers to itself")
		return
	}
	const slot = 16
	s.values++
	holding := s.addParts(value, depth+1)
	if s.bytes += slot + s.ownBytes(value) + holding; s.bytes > s.limit && s.err == nil {
		s.err = fmt.Errorf("its values take more than %s", humanize.IBytes(uint64(s.limit)))
	}
}

func (s *scale) ownBytes(value starlark.Value) int64 {
	switch value := value.(type) {
	case starlark.String:
		return s.textBytes(string(value))
	case starlark.Bytes:
		return s.textBytes(string(value))
	case starlark.Int:
		if n, ok := value.Int64(); !ok {
			return 48 + int64(value.BigInt().BitLen()/8)
		} else if n != int64(int32(n)) {
			return 48
		}
	case *eventValue:
		if s.isNew(unsafe.Pointer(value)) {
			return int64(unsafe.Sizeof(*value)) + int64(len(value.Payload))
		}
	case *tableRow:
		if s.isNew(unsafe.Pointer(value)) {
			return value.bytes()
		}
	case *spanValue, *placeValue, cellValue, eventID, *frameValue:
		return 64
	}
	return 0
}

// textBytes counts a long text once, however often it is referred to.
func (s *scale) textBytes(text string) int64 {
	const header, short = 16, 64
	if len(text) > short && !s.isNew(unsafe.Pointer(unsafe.StringData(text))) {
		return header
	}
	return header + int64(len(text))
}

// addParts adds the values in a container, and returns the bytes that it takes to hold them.
func (s *scale) addParts(value starlark.Value, depth int) int64 {
	const list, table, entry = 48, 512, 64
	switch value := value.(type) {
	case starlark.Tuple:
		for _, part := range value {
			s.add(part, depth)
		}
	case *starlark.List:
		if s.isNew(unsafe.Pointer(value)) {
			for i := range value.Len() {
				s.add(value.Index(i), depth)
			}
			return list
		}
	case *starlark.Dict:
		if s.isNew(unsafe.Pointer(value)) {
			for key, part := range value.Entries() {
				s.add(key, depth)
				s.add(part, depth)
			}
			return max(table, entry*int64(value.Len()))
		}
	case *starlark.Set:
		if s.isNew(unsafe.Pointer(value)) {
			for part := range value.Elements() {
				s.add(part, depth)
			}
			return max(table, entry*int64(value.Len()))
		}
	case *starlark.Function:
		for i := range value.NumParams() {
			s.add(value.ParamDefault(i), depth)
		}
		for i := range value.NumFreeVars() {
			_, part := value.FreeVar(i)
			s.add(part, depth)
		}
		if s.err != nil && s.holder == nil {
			s.holder = value
		}
	case *starlark.Builtin:
		s.add(value.Receiver(), depth)
	case *rowValue:
		s.add(value.open.Callable, depth)
		return entry + entry*int64(len(value.Cells))
	case *gridValue:
		for i := range value.rows {
			s.add(&value.rows[i], depth)
		}
	}
	return 0
}
