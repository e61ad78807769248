// Package symbols names the frames of call stacks from files outside the trace,
// and unwinds the stacks that perf saved whole. Start with [New].
//
// Nothing is read until a name is asked for, and no file is kept open. The paths
// come from the trace, so only regular files are read, within limits.
package symbols

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// Config is what a trace says of the code that ran. The zero value says nothing.
type Config struct {
	// Host is the name of the machine that was traced.
	Host   string
	Kernel Kernel
	// Mappings holds by path how each file's code was mapped.
	Mappings map[string]Mapping
	// Beside lists the folders whose nm listings may be the trace's own.
	Beside []string
	// Locate and Unwinds are for the methods of those names. Locate may be nil.
	Locate  func(pid model.PID, t model.Time, address uint64) model.Frame
	Unwinds bool
}

// Mapping is what the kernel told of a mapped file. A number is 0 if it is not known.
type Mapping struct {
	// Inode and Generation tell a file that has no build id from another of its path.
	Inode, Generation uint64
	// Offset and Size are those of the code within the file, in whole pages.
	Offset, Size uint64
}

// Symbolizer implements [model.Symbolizer].
type Symbolizer struct {
	config  Config
	current atomic.Pointer[library]
}

// New returns a symbolizer that looks only in the usual places, until [Symbolizer.Search] adds others.
func New(config Config) *Symbolizer {
	s := &Symbolizer{config: config}
	s.current.Store(newLibrary(&s.config, &places{}))
	return s
}

// Search implements [model.Symbolizer].
func (s *Symbolizer) Search(paths []string) error {
	given, err := newPlaces(paths)
	if err == nil {
		s.current.Store(newLibrary(&s.config, given))
	}
	return err
}

// Check returns why [Symbolizer.Search] cannot use a path, or nil.
func Check(path string) error {
	_, err := newPlaces([]string{path})
	return err
}

// Locate implements [model.Symbolizer].
func (s *Symbolizer) Locate(pid model.PID, t model.Time, address uint64) model.Frame {
	if s.config.Locate == nil {
		return model.Frame{Address: address}
	}
	return s.config.Locate(pid, t, address)
}

// Unwinds implements [model.Symbolizer].
func (s *Symbolizer) Unwinds() bool { return s.config.Unwinds }

// Missing implements [model.Symbolizer].
func (s *Symbolizer) Missing() []string {
	l := s.current.Load()
	l.missing.mu.RLock()
	defer l.missing.mu.RUnlock()
	return slices.Sorted(maps.Keys(l.missing.values))
}

// Resolve implements [model.Symbolizer].
func (s *Symbolizer) Resolve(frame model.Frame) []model.Symbol {
	l := s.current.Load()
	return l.frames.get(frame.Code(), l.resolve)
}

// library is all that was found in one set of places.
type library struct {
	*Config
	*places
	// room is the bytes of tables that may still be read.
	room atomic.Int64

	frames  memo[model.Frame, []model.Symbol]
	modules memo[moduleKey, func() *module]
	missing memo[string, bool]
	kernel  func() *kernelSymbols
	loose   func() *looseSymbols
}

func newLibrary(config *Config, given *places) *library {
	l := &library{Config: config, places: given}
	l.room.Store(maxTotalBytes)
	l.kernel, l.loose = sync.OnceValue(l.findKernel), sync.OnceValue(l.findLoose)
	return l
}

func (l *library) resolve(frame model.Frame) []model.Symbol {
	switch {
	case frame.Function != "":
		return []model.Symbol{{Function: demangled(frame.Function)}}
	case frame.Kernel:
		return l.resolveKernel(frame)
	case frame.Module == "":
		return l.loose().resolve(frame)
	}
	m := l.moduleOf(frame)
	var found []model.Symbol
	if address, ok := m.address(frame); ok {
		// A signal's handler returns to the start of a function that never called it.
		if found = m.resolve(address - callSize(frame)); len(found) == 0 && frame.Caller && m.startsFunction(address) {
			found = m.resolve(address)
		}
	}
	if len(found) == 0 && !m.whole {
		l.noteMissing(frame.Module)
	}
	return found
}

// callSize takes a return address back into its call, since it may itself be another function's.
func callSize(frame model.Frame) uint64 {
	if frame.Caller {
		return 1
	}
	return 0
}

func (l *library) noteMissing(module string) {
	l.missing.get(module, func(string) bool { return true })
}

func (l *library) moduleOf(frame model.Frame) *module {
	return l.modules.get(moduleKey{frame.Module, frame.BuildID}, func(key moduleKey) func() *module {
		return sync.OnceValue(func() *module { return l.findModule(key) })
	})()
}

// memo remembers a function's results, and starts afresh when it holds too many.
type memo[Key comparable, Value any] struct {
	mu     sync.RWMutex
	values map[Key]Value
}

const maxRemembered = 1 << 18

// get gives goroutines that compute one key at once the same result.
func (m *memo[Key, Value]) get(key Key, compute func(Key) Value) Value {
	m.mu.RLock()
	value, found := m.values[key]
	m.mu.RUnlock()
	if found {
		return value
	}
	value = compute(key)
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, found := m.values[key]; found {
		return first
	}
	if m.values == nil || len(m.values) == maxRemembered {
		m.values = map[Key]Value{}
	}
	m.values[key] = value
	return value
}
