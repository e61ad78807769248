// Package trackevent is the one vocabulary for what applications record: the slices,
// instants and counters of Perfetto's TrackEvent and of Chrome's Trace Event JSON.
package trackevent

import (
	"encoding/binary"
	"math"

	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// System is that of all the event types, and the name of their stream.
const System = "track"

// NoCPU is the number of the stream's one lane.
const NoCPU = -1

// The positions in [Types].
const (
	Begin stream.TypeIndex = iota
	End
	Complete
	Instant
	Counter
	FlowStart
	FlowStep
	FlowEnd
	// Other has a phase with no meaning here, such as an object's snapshot.
	Other
)

// Event is one track event before it is stored.
type Event struct {
	Type stream.TypeIndex
	Time model.Time
	PID  model.PID
	// Number is a complete slice's duration, or a counter's value.
	Number model.Value
	// Phase is the letter of an [Other].
	Phase          byte
	Name, Category []byte
	// Track is empty for the thread's own stack of slices.
	Track []byte
	// Args is a JSON object, or empty.
	Args []byte
	// Flows and EndingFlows hold ids of eight bytes, little-endian.
	Flows, EndingFlows []byte
}

// A payload is the number's kind, the phase and the number; then the parts, each
// after its length; and the track to its end, so that it can be added to later.
const (
	kindAt, phaseAt, numberAt = 0, 1, 2
	headerSize                = 10
)

// part is a position among a payload's parts.
type part int

const (
	namePart part = iota
	categoryPart
	argsPart
	flowsPart
	endingFlowsPart
	trackPart
)

// MaxText bounds a name, a category and a track's name. Longer ones are cut, since
// a file can name one long text from each of its events.
const MaxText = 1 << 10

// MaxArgs bounds the arguments that are made from interned texts, likewise.
const MaxArgs = 64 << 10

// Clip cuts a text to [MaxText].
func Clip(text []byte) []byte { return text[:min(len(text), MaxText)] }

// FirstRank is the rank of every event but a complete slice.
const FirstRank int64 = math.MinInt64

// AddTo adds the event to a batch. At one time, events are in the given order, and
// complete slices come after the others, the longest first: a parent precedes its child.
func (e *Event) AddTo(b *rowstore.Batch, order int64) {
	number, rank := uint64(e.Number.Int()), FirstRank
	if e.Number.Kind() == model.KindFloat {
		number = math.Float64bits(e.Number.Float())
	}
	if e.Type == Complete {
		rank = -e.Number.Int()
	}
	out := binary.LittleEndian.AppendUint64(append(b.Data, byte(e.Number.Kind()), e.Phase), number)
	for _, text := range [trackPart][]byte{Clip(e.Name), Clip(e.Category), e.Args, e.Flows, e.EndingFlows} {
		out = append(binary.AppendUvarint(out, uint64(len(text))), text...)
	}
	out = append(out, e.Track...)
	b.Data = out
	b.Add(rowstore.Row{Key: timecut.Key{Time: e.Time, Rank: rank, Order: order}, PID: e.PID, Type: e.Type})
}

// TypeOfPhase returns the type for one of Chrome's phase letters, and whether the
// event is on an async track.
func TypeOfPhase(phase byte) (index stream.TypeIndex, async bool) {
	switch phase {
	case 'B', 'b', 'S':
		return Begin, phase != 'B'
	case 'E', 'e', 'F':
		return End, phase != 'E'
	case 'X':
		return Complete, false
	case 'I', 'i', 'R':
		return Instant, false
	case 'n', 'T', 'p':
		return Instant, true
	case 'C':
		return Counter, false
	case 's':
		return FlowStart, false
	case 't':
		return FlowStep, false
	case 'f':
		return FlowEnd, false
	}
	return Other, false
}
