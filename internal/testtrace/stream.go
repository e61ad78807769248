// Package testtrace makes small traces for tests, whose every value is known.
package testtrace

import (
	"encoding/binary"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The event types. Each has one field: next_pid, irq and value.
const (
	Switch stream.TypeIndex = iota
	IRQ
	Mark
	// Loss stands for Value lost events.
	Loss
)

// The tasks that have names.
const (
	Alpha model.PID = 10
	Beta  model.PID = 20
)

// BlockSize is the number of events in a block.
const BlockSize = 8

// Event is one event of a made-up stream.
type Event struct {
	Time  model.Time
	PID   model.PID
	Type  stream.TypeIndex
	Value int64
}

// Stream returns a stream with a CPU for each list of events.
func Stream(name string, cpus ...[]Event) *stream.Stream {
	s := &stream.Stream{
		Name: name, Clock: "mono", Tasks: stream.NewTasks(map[model.PID]string{Alpha: "alpha", Beta: "beta"}),
		Types: []*model.EventType{
			Switch: {System: "sched", Name: "sched_switch", Decoder: oneField("next_pid")},
			IRQ:    {System: "irq", Name: "irq_entry", Decoder: oneField("irq")},
			Mark:   {System: "test", Name: "mark", Decoder: oneField("value")},
		},
	}
	for number, events := range cpus {
		s.CPUs = append(s.CPUs, stream.CPU{Number: number, Source: blocks(slices.Collect(slices.Chunk(events, BlockSize)))})
	}
	return s
}

type blocks [][]Event

func (b blocks) Blocks() int { return len(b) }

func (b blocks) Decode(block int, into *stream.Block) error {
	for _, e := range b[block] {
		if e.Type == Loss {
			into.AddLoss(e.Time, uint64(e.Value))
			continue
		}
		into.Add(e.Time, e.Type, e.PID, len(into.Data), 8)
		if into.Data = binary.LittleEndian.AppendUint64(into.Data, uint64(e.Value)); e.Type == Switch {
			into.SwitchTo(model.PID(e.Value))
		}
	}
	return nil
}

// Intercept calls a function before each block of a stream is decoded. It may
// block, and its error stands for damage.
func Intercept(s *stream.Stream, before func(block int) error) {
	for i := range s.CPUs {
		s.CPUs[i].Source = intercepted{s.CPUs[i].Source, before}
	}
}

type intercepted struct {
	stream.Source
	before func(block int) error
}

func (s intercepted) Decode(block int, into *stream.Block) error {
	if err := s.before(block); err != nil {
		return err
	}
	return s.Source.Decode(block, into)
}

type oneField string

func (f oneField) Fields() []model.Field { return []model.Field{{Name: string(f), Type: "s64"}} }

func (oneField) Value(payload []byte, _ int) model.Value {
	if len(payload) < 8 {
		return model.Value{}
	}
	return model.IntValue(int64(binary.LittleEndian.Uint64(payload)))
}

func (f oneField) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, f, payload)
}
func (oneField) AppendFlags(dst, _ []byte) []byte { return append(dst, "d..1"...) }
