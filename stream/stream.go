// Package stream holds one buffer's events as column blocks, and merges many
// buffers by time.
//
// A loader describes each buffer as a [Stream], whose CPUs decode into a
// [Block] on request. A [View] over some streams answers everything else:
// [View.Write] and [View.Count] pass over the events once, and after
// [View.Index] there are also [View.Rows] for a list and [View.Pixels] for a
// timeline. No array of all events is ever built.
package stream

import "github.com/tracefin/tracefin/model"

// Stream describes one ftrace instance or latency buffer. Nothing changes it
// once a view has been made of it.
type Stream struct {
	// Name is "top" or the instance's name.
	Name string
	// File is where the stream came from, for messages.
	File string
	// Clock is the name of the trace clock, or "" if the trace does not tell.
	Clock string
	Unit  model.Unit
	// Details are facts for people, such as the kernel or the tracer.
	Details []Detail
	// Types holds the event types that the stream may use.
	Types []*model.EventType
	// Tasks names the tasks. The streams of one machine and clock share it.
	Tasks *Tasks
	// CPUs lists the CPUs that have data, in ascending order.
	CPUs []CPU
	// Guests lists the streams of the virtual machines that ran on this one, if
	// they were opened with it. They are on its clock.
	Guests []Guest
	// Omits says what the trace is known to lack.
	Omits Omissions
	// Symbols names the frames that the trace does not. It may be nil.
	Symbols model.Symbolizer
}

// Guest is a stream of a virtual machine.
type Guest struct {
	Stream *Stream
	// CPUs tells which of the guest's CPUs each of the host's threads is.
	CPUs map[model.PID]int
}

// Detail is one named fact about a stream.
type Detail struct {
	Name, Value string
}

// CPU is one CPU's part of a stream.
type CPU struct {
	// Number is the kernel's number for the CPU.
	Number int
	Source Source
}

// Source yields one CPU's events as numbered blocks, in recorded order. A
// block should hold a few thousand events, since it is decoded whole to show
// any one of them.
type Source interface {
	// Blocks returns the number of blocks. It must be cheap. It may grow, as long
	// as the blocks before stay as they are: see [View.Grow].
	Blocks() int
	// Decode adds the events of one block to an empty Block. It is called from
	// many goroutines, in any order, and again whenever a block is rebuilt.
	// An error reports damage: the events that were added are still used.
	Decode(block int, into *Block) error
}

// TypeIndex is a position in [Stream.Types].
type TypeIndex uint16

// MaxTypes is the greatest length of [Stream.Types].
const MaxTypes = int(LossType)

// LossType is the type of the rows that are losses.
const LossType TypeIndex = 1<<16 - 1

// UnitOf returns the unit for times that the streams share: ticks if all those
// with events count ticks, and otherwise nanoseconds.
func UnitOf(streams []*Stream) model.Unit {
	unit := model.Nanoseconds
	for _, s := range streams {
		if len(s.CPUs) > 0 {
			if unit = s.Unit; unit == model.Nanoseconds {
				break
			}
		}
	}
	return unit
}
