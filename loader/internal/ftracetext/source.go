package ftracetext

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const eventsPerBlock = 2048

// lineEvent is one parsed event, or a loss.
type lineEvent struct {
	time      model.Time
	pid, next model.PID
	index     stream.TypeIndex
	switches  bool
	payload   []byte

	loss      bool
	lostCount uint64
}

// lineSource is the [stream.Source] of one CPU's events, held in memory.
type lineSource struct {
	events []lineEvent
}

func (s *lineSource) add(event lineEvent) { s.events = append(s.events, event) }

func (s *lineSource) addLoss(t model.Time, count uint64) {
	s.add(lineEvent{time: t, loss: true, lostCount: count})
}

func (s *lineSource) Blocks() int { return (len(s.events) + eventsPerBlock - 1) / eventsPerBlock }

func (s *lineSource) Decode(block int, into *stream.Block) error {
	for _, event := range s.events[block*eventsPerBlock : min((block+1)*eventsPerBlock, len(s.events))] {
		if event.loss {
			into.AddLoss(event.time, event.lostCount)
			continue
		}
		into.Add(event.time, event.index, event.pid, len(into.Data), len(event.payload))
		into.Data = append(into.Data, event.payload...)
		if event.switches {
			into.SwitchTo(event.next)
		}
	}
	return nil
}
