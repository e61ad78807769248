package fold

import (
	"iter"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
)

// PerCPU holds a state for each CPU, which starts as the zero State.
type PerCPU[State any] struct {
	// small is indexed by the CPU plus one, since the events of no CPU have -1.
	small []*State
	large map[int32]*State
}

// At returns a CPU's state.
func (p *PerCPU[State]) At(cpu int32) *State {
	if i := uint(cpu + 1); i < uint(len(p.small)) && p.small[i] != nil {
		return p.small[i]
	}
	return p.start(cpu)
}

func (p *PerCPU[State]) start(cpu int32) *State {
	const maxSmall = 1 << 14
	if i := uint(cpu + 1); i < maxSmall {
		p.small = append(p.small, make([]*State, max(int(i)+1-len(p.small), 0))...)
		p.small[i] = new(State)
		return p.small[i]
	}
	if p.large == nil {
		p.large = map[int32]*State{}
	}
	if p.large[cpu] == nil {
		p.large[cpu] = new(State)
	}
	return p.large[cpu]
}

// All yields the CPUs that were asked for, in order.
func (p *PerCPU[State]) All() iter.Seq2[int32, *State] {
	return func(yield func(int32, *State) bool) {
		for i, state := range p.small {
			if state != nil && !yield(int32(i-1), state) {
				return
			}
		}
		for _, cpu := range slices.Sorted(maps.Keys(p.large)) {
			if !yield(cpu, p.large[cpu]) {
				return
			}
		}
	}
}

// PerTask holds a state for some pids. The zero value is empty.
type PerTask[State any] struct {
	// Pids are given out in order, so pages of them are dense. That makes a look-up
	// two reads, where a map would cost as much as the rest of a record's handling.
	pages []*[pageSize]*State
	// others holds those beyond the kernel's limit.
	others map[model.PID]*State
}

const (
	pageSize = 256
	maxPID   = 1 << 22
)

// Find returns a task's state, or nil.
func (p *PerTask[State]) Find(pid model.PID) *State {
	if page := uint(pid) / pageSize; page < uint(len(p.pages)) && p.pages[page] != nil {
		return p.pages[page][uint(pid)%pageSize]
	}
	return p.others[pid]
}

// Put gives a task a state, or takes it away for nil.
func (p *PerTask[State]) Put(pid model.PID, state *State) {
	if uint(pid) >= maxPID {
		if p.others == nil {
			p.others = map[model.PID]*State{}
		}
		p.others[pid] = state
		return
	}
	page := int(pid) / pageSize
	if p.pages = append(p.pages, make([]*[pageSize]*State, max(page+1-len(p.pages), 0))...); p.pages[page] == nil {
		p.pages[page] = new([pageSize]*State)
	}
	p.pages[page][pid%pageSize] = state
}

// All yields the states in order of pid.
func (p *PerTask[State]) All() iter.Seq[*State] {
	return func(yield func(*State) bool) {
		for _, page := range p.pages {
			for i := 0; page != nil && i < pageSize; i++ {
				if page[i] != nil && !yield(page[i]) {
					return
				}
			}
		}
		for _, pid := range slices.Sorted(maps.Keys(p.others)) {
			if state := p.others[pid]; state != nil && !yield(state) {
				return
			}
		}
	}
}

// Owner is the task or else the CPU that a lane is about. Either can be negative.
type Owner struct {
	PID model.PID
	CPU int
}

// OfTask returns a task as an owner, or nobody for the idle task.
func OfTask(pid model.PID) Owner {
	if pid <= model.Idle {
		pid = model.NoPID
	}
	return Owner{pid, -1}
}

// OfCPU returns a CPU as an owner.
func OfCPU(cpu int) Owner { return Owner{model.NoPID, cpu} }

// PerThread holds a state for each thread. The idle task, and one that is not
// known, count as a thread of each CPU.
type PerThread[State any] struct {
	PerTask[State]
	// Start makes a state at a thread's first record.
	Start func(r *record.Record, owner Owner) *State
}

// Of returns the state of a record's thread, which it makes if need be.
func (p *PerThread[State]) Of(r *record.Record) *State {
	key := r.PID
	if key <= model.Idle {
		key = model.PID(^max(r.CPU, 0))
	}
	state := p.Find(key)
	if state == nil {
		owner := OfTask(r.PID)
		if key < 0 {
			owner = OfCPU(int(r.CPU))
		}
		state = p.Start(r, owner)
		p.Put(key, state)
	}
	return state
}
