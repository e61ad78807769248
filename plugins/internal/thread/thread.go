// Package thread keeps a plugin's state for each thread. The idle task, and one
// that is not known, count as a thread of each CPU.
package thread

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Table holds a state for each thread.
type Table[State any] struct {
	// byKey has a CPU's thread under the complement of its number.
	byKey map[int32]*State
	all   []*State
	// recent holds states by the low bits of their key, for [Table.Of].
	recent [256]struct {
		key   int32
		state *State
	}
	start func(e *plugins.Event, owner plugins.Owner) *State
}

// NewTable takes a function that makes a state at a thread's first event.
func NewTable[State any](start func(e *plugins.Event, owner plugins.Owner) *State) *Table[State] {
	return &Table[State]{byKey: map[int32]*State{}, start: start}
}

func keyOf(e *plugins.Event) int32 {
	if e.PID > model.Idle {
		return int32(e.PID)
	}
	return ^int32(max(e.CPU, 0))
}

// Find returns the state of an event's thread, or nil. It only reads.
func (t *Table[State]) Find(e *plugins.Event) *State { return t.byKey[keyOf(e)] }

// Of returns the state of an event's thread, which it makes if need be.
func (t *Table[State]) Of(e *plugins.Event) *State {
	recent := &t.recent[uint8(keyOf(e))]
	if recent.key == keyOf(e) {
		return recent.state
	}
	state := t.Find(e)
	if state == nil {
		owner := plugins.OfCPU(e.CPU)
		if e.PID > model.Idle {
			owner = plugins.OfTask(e.PID)
		}
		state = t.start(e, owner)
		t.byKey[keyOf(e)], t.all = state, append(t.all, state)
	}
	recent.key, recent.state = keyOf(e), state
	return state
}

// All returns the states in the order that they were made in.
func (t *Table[State]) All() []*State { return t.all }
