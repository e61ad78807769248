// Package tables describes the canonical tables that the built-in analyses fill, and
// reads their rows. docs/tables.md lists them. Start with [Set].
//
// Each table has a struct for its rows here, beside its columns and the code that
// packs and unpacks a row, so that a layout is known in one place.
package tables

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// ID names one of the tables.
type ID int

// The tables.
const (
	Threads ID = iota
	CPUSlices
	States
	Waits
	RunQueues
	IRQs
	Slices
	Requests
	Locks
	WorkItems
	Counters
	IdleStates
	VCPUs
	Samples
	Stacks
	Gaps
	// Those from here on are for the analyses' own look-ups.
	Marks
	Lanes
	// Count is the number of tables.
	Count
)

// Set is the tables of one stream, as far as they were filled when it was made. It
// never changes, and is safe for concurrent use. Times are the stream's own.
type Set struct {
	Stream *stream.Stream
	// Span runs from the stream's first event to the last that the tables cover.
	Span model.Span
	// Filling is set if more of the stream is still to be analysed, and Growing if
	// that is only because it is still being captured.
	Filling, Growing bool
	// Kinds is what the stream's events tell of.
	Kinds  record.Kinds
	Tables [Count]*table.Table
	// Machine holds the sets of the streams that share this one's tasks and clock, this one first.
	Machine []*Set
	// Host is a set of the machine that this one ran on, if that was opened with it,
	// and HostThreads tells which of its threads each CPU was.
	Host        *Set
	HostThreads map[int]model.PID
	// Guests holds the sets of the streams in [stream.Stream.Guests].
	Guests []*Set
}

// All returns the tables that users see. Where the trace has no events for one, it is empty.
func (s *Set) All() []*table.Table { return slices.Clone(s.Tables[:Marks]) }

// Named returns one of [Set.All], or nil.
func (s *Set) Named(name string) *table.Table {
	for _, t := range s.Tables[:Marks] {
		if t.Schema().Name == name {
			return t
		}
	}
	return nil
}

// Err returns why the tables are not whole, such as a full disk, or nil. Check it after reading them.
func (s *Set) Err() error { return s.Tables[Threads].Err() }

// Text returns what a text of any of the tables stands for.
func (s *Set) Text(id table.TextID) string { return s.Tables[Threads].Texts().Text(id) }

// Series returns the only series of a task or a CPU, in a table that has one for each.
func (s *Set) Series(in ID, id int64) *table.Series { return s.Tables[in].Series(table.Key{ID: id}) }

// With returns the first set of the machine whose events tell of any of some kinds, or nil.
func (s *Set) With(kinds record.Kinds) *Set {
	for _, set := range s.Machine {
		if set.Kinds&kinds != 0 {
			return set
		}
	}
	return nil
}

// Comm returns what a task was called at a time.
func (s *Set) Comm(pid model.PID, t model.Time) string { return s.Stream.Tasks.Name(pid, t) }

// Link tells each of some sets of the others of its machine, and of its host and guests.
func Link(sets []*Set) {
	for _, s := range sets {
		s.Machine = []*Set{s}
		for _, other := range sets {
			if other != s && other.Stream.Tasks == s.Stream.Tasks {
				s.Machine = append(s.Machine, other)
			}
			for _, guest := range other.Stream.Guests {
				if guest.Stream == s.Stream {
					linkGuest(other, s, guest.CPUs)
				}
			}
		}
	}
}

func linkGuest(host, guest *Set, cpus map[model.PID]int) {
	if host.Guests = append(host.Guests, guest); guest.Host != nil {
		return
	}
	guest.Host, guest.HostThreads = host, map[int]model.PID{}
	for pid, cpu := range cpus {
		guest.HostThreads[cpu] = pid
	}
}

// Schemas describes the tables of one stream, whose texts are in a store.
func Schemas(s *stream.Stream, texts *table.Texts) [Count]*table.Schema {
	n := namer{s.Tasks, texts}
	return [Count]*table.Schema{
		Threads: n.threads(), CPUSlices: n.cpuSlices(), States: n.states(), Waits: n.waits(), RunQueues: runQueues,
		IRQs: irqs, Slices: n.slices(), Requests: n.requests(), Locks: n.locks(), WorkItems: n.workItems(),
		Counters: counters, IdleStates: idleStates, VCPUs: n.vcpus(), Samples: n.samples(), Stacks: stacks(s.Symbols, texts), Gaps: gaps,
		Marks: marks, Lanes: lanes,
	}
}
