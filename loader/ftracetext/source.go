package ftracetext

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// record is one parsed event, or a loss whose payload is its count.
type record struct {
	time    model.Time
	pid     model.PID
	index   stream.TypeIndex
	payload []byte
}

const (
	lossIndex  stream.TypeIndex = math.MaxUint16
	headerSize                  = 8 + 4 + 2 + 4
)

var order = binary.LittleEndian

func (r record) appendTo(dst []byte) []byte {
	dst = order.AppendUint32(order.AppendUint64(dst, uint64(r.time)), uint32(r.pid))
	dst = order.AppendUint32(order.AppendUint16(dst, uint16(r.index)), uint32(len(r.payload)))
	return append(dst, r.payload...)
}

var errSpoolChanged = errors.New("the temporary copy of the events has changed")

// source is the [stream.Source] of one CPU's events.
type source struct {
	spool  *spool
	types  *textevent.Table
	blocks []extent
	// firstTask stands in for the task of the lines that tell none.
	firstTask model.PID
}

func (s *source) Blocks() int { return len(s.blocks) }

func (s *source) Decode(block int, into *stream.Block) (err error) {
	if into.Data, err = s.spool.read(s.blocks[block], into.Data); err != nil {
		return err
	}
	for data, at := into.Data, 0; at < len(data); {
		if len(data)-at < headerSize || uint64(order.Uint32(data[at+14:])) > uint64(len(data)-at-headerSize) {
			return errSpoolChanged
		}
		time, pid := model.Time(order.Uint64(data[at:])), model.PID(order.Uint32(data[at+8:]))
		index, size := stream.TypeIndex(order.Uint16(data[at+12:])), int(order.Uint32(data[at+14:]))
		at += headerSize
		if pid == model.NoPID {
			pid = s.firstTask
		}
		if index == lossIndex {
			into.AddLoss(time, order.Uint64(data[at:]))
		} else {
			into.Add(time, index, pid, at, size)
			s.types.At(index).TellTasks(into, time, pid, data[at:at+size])
		}
		at += size
	}
	if s.blocks[block].fault != nil {
		into.AddHole()
	}
	return s.blocks[block].fault
}
