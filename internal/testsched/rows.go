package testsched

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// blockSize is small, so that even a short trace has many blocks on each CPU.
const blockSize = 97

// ErrDamage is what decoding returns for the damage that this package does.
var ErrDamage = errors.New("damaged on purpose")

// row is an event, or a note between events.
type row struct {
	note    note
	time    model.Time
	index   stream.TypeIndex
	pid     model.PID
	payload []byte
	// switches is set if the event hands the CPU to next.
	switches bool
	next     model.PID
	names    []naming
	lost     uint64
}

type note uint8

const (
	noNote note = iota
	lossNote
	holeNote
	wrapNote
)

type naming struct {
	pid  model.PID
	comm string
}

// source is one CPU's rows in blocks.
type source [][]row

func sourceOf(rows []row) source { return slices.Collect(slices.Chunk(rows, blockSize)) }

func (s source) Blocks() int { return len(s) }

func (s source) Decode(block int, into *stream.Block) (err error) {
	for _, r := range s[block] {
		switch r.note {
		case lossNote:
			into.AddLoss(r.time, r.lost)
		case holeNote:
			into.AddHole()
			err = ErrDamage
		case wrapNote:
			into.AddGap(model.GapWrapped)
		case noNote:
			into.Add(r.time, r.index, r.pid, len(into.Data), len(r.payload))
			into.Data = append(into.Data, r.payload...)
			if r.switches {
				into.SwitchTo(r.next)
			}
			for _, n := range r.names {
				into.Name(r.time, n.pid, []byte(n.comm))
			}
		}
	}
	return err
}
