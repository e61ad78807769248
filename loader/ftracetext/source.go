package ftracetext

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// record is one parsed event, or something else that has a place among a CPU's events.
type record struct {
	time    model.Time
	pid     model.PID
	index   stream.TypeIndex
	payload []byte
	// offset is where its line starts. It is not stored.
	offset int64
}

const (
	// specialIndex marks the records that are no events. Their payloads start with their kinds.
	specialIndex stream.TypeIndex = math.MaxUint16
	headerSize                    = 8 + 4 + 2 + 4
)

// The kinds of special record. A loss's count follows its kind, and so does a task's name.
const (
	lossRecord byte = iota
	wrapRecord
	nameRecord
)

func (r *record) isRow() bool { return r.index != specialIndex || r.payload[0] == lossRecord }

var order = binary.LittleEndian

func (r *record) appendTo(dst []byte) []byte {
	dst = order.AppendUint32(order.AppendUint64(dst, uint64(r.time)), uint32(r.pid))
	dst = order.AppendUint32(order.AppendUint16(dst, uint16(r.index)), uint32(len(r.payload)))
	return append(dst, r.payload...)
}

var errSpoolChanged = errors.New("the temporary copy of the events has changed")

// source is the [stream.Source] of one CPU's events.
type source struct {
	spool  *spool
	types  *textevent.Table
	blocks []*extent
	// firstTask stands in for the task of the lines that tell none.
	firstTask model.PID
	wrapped   bool
}

func (s *source) Blocks() int { return len(s.blocks) }

func (s *source) Decode(block int, into *stream.Block) (err error) {
	if into.Data, err = s.spool.read(s.blocks[block], into.Data); err != nil {
		return err
	}
	if s.blocks[block].startsPiece {
		into.AddGap(model.GapLeftOut)
	} else if block == 0 && s.wrapped {
		into.AddGap(model.GapWrapped)
	}
	var tasks textevent.Follower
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
		switch payload := data[at : at+size]; {
		case index != specialIndex:
			into.Add(time, index, pid, at, size)
			tasks.Tell(into, s.types.At(index), time, pid, payload)
		case payload[0] == lossRecord:
			into.AddLoss(time, order.Uint64(payload[1:]))
		case payload[0] == wrapRecord:
			into.AddGap(model.GapWrapped)
		default:
			into.Name(time, pid, payload[1:])
		}
		at += size
	}
	if s.blocks[block].fault != nil {
		into.AddHole()
	}
	return s.blocks[block].fault
}
