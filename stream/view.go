package stream

import (
	"slices"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

// View is some streams merged by time, less what selections leave out. Rows
// are ordered by time, then stream, then CPU; those of one CPU always keep
// their recorded order.
//
// A View is safe for concurrent use. The methods that return a new one decode
// nothing, and all such views share one memory budget.
type View struct {
	parts []part
	lanes []placedTrack
	// unselected are the lanes of other streams that can still tell the names of
	// the selected lanes' tasks.
	unselected []placedTrack
	pool       *budget.Pool
}

// part is one stream's index, as a view places it in time.
type part struct {
	*streamIndex
	offset model.Time
}

type placedTrack struct {
	*track
	offset model.Time
}

// Options configures a view. The zero value is valid.
type Options struct {
	// Memory is the budget in bytes for the summaries and the decoded blocks
	// together. Summaries are never dropped; blocks make way for them.
	Memory int64
}

// Lane is one CPU of one stream. Methods of a view take a lane's position in
// [View.Lanes].
type Lane struct {
	Stream *Stream
	CPU    int
}

// NewView returns a view of all the events of the streams.
func NewView(streams []*Stream, options Options) *View {
	return (&View{pool: budget.NewPool(options.Memory)}).With(streams)
}

// With returns a view of v's streams and some more.
func (v *View) With(streams []*Stream) *View {
	parts := slices.Clone(v.parts)
	for _, s := range streams {
		parts = append(parts, part{streamIndex: newStreamIndex(s, v.pool)})
	}
	return v.of(parts)
}

// Only returns a view of one of v's streams, which shares v's index.
func (v *View) Only(s *Stream) *View {
	if p, found := v.partOf(s); found {
		return v.of([]part{p})
	}
	return v.of(nil)
}

// Merge returns a view of v's streams and then those of other views, which
// must all be different ones. It shares their indexes.
func (v *View) Merge(others ...*View) *View {
	parts := slices.Clone(v.parts)
	for _, other := range others {
		parts = append(parts, other.parts...)
	}
	return v.of(parts)
}

// MaxShift is the furthest that a stream can be moved in time: 73 years.
const MaxShift model.Time = 1 << 61

// Shift returns a view whose times are later than v's by an offset. It shares
// v's index: moving a clock changes a sum, not the data.
func (v *View) Shift(offset model.Time) *View {
	parts := slices.Clone(v.parts)
	for i := range parts {
		parts[i].offset = min(max(parts[i].offset.Add(offset), -MaxShift), MaxShift)
	}
	return v.of(parts)
}

func (v *View) of(parts []part) *View {
	made := &View{parts: parts, pool: v.pool}
	for _, p := range parts {
		for _, lane := range p.tracks {
			made.lanes = append(made.lanes, placedTrack{lane, p.offset})
		}
	}
	return made
}

// unfiltered returns a view of all the rows of v's lanes.
func (v *View) unfiltered() *View {
	whole := &View{pool: v.pool}
	for _, p := range v.parts {
		whole.parts = append(whole.parts, part{p.root(), p.offset})
	}
	for _, lane := range v.lanes {
		whole.lanes = append(whole.lanes, placedTrack{lane.root(), lane.offset})
	}
	return whole
}

// Select returns a view of those of v's events that a selection picks. Losses
// are kept unless it asks for tasks, text or other events. The new view has an
// index of its own, and never decodes a block that v's shows to hold no match.
// Its lanes still show who was running, whichever events are left out.
func (v *View) Select(selection model.Selection) *View {
	var parts []part
	for _, p := range v.parts {
		if allows(selection.Streams, p.stream.Name) {
			parts = append(parts, p.narrowed(selection, p.matcher, p.drawn))
		}
	}
	narrow := v.of(parts)
	for _, p := range v.parts {
		sharesTasks := slices.ContainsFunc(parts, func(chosen part) bool { return chosen.stream.Tasks == p.stream.Tasks })
		if sharesTasks && !allows(selection.Streams, p.stream.Name) {
			silent := p.narrowed(selection, p.matcher.finding(&search{match: func([]byte) bool { return false }}), p.drawn)
			narrow.unselected = append(narrow.unselected, v.of([]part{silent}).lanes...)
		}
	}
	return narrow
}

// Follow returns a view of one task: its events and the switches to it, on
// lanes that show where it ran and nobody else.
func (v *View) Follow(pid model.PID) *View {
	parts := make([]part, len(v.parts))
	for i, p := range v.parts {
		parts[i] = p.narrowed(model.Selection{}, p.matcher.following(pid), drawnTasks{limited: true, only: pid})
	}
	return v.of(parts)
}

// Find returns a view of the rows whose text, as a formatter makes it, is a
// match. Both functions are called from several goroutines at once, and match
// may change the text. Its lanes show those rows alone.
func (v *View) Find(text Formatter, match func(text []byte) bool) *View {
	parts := make([]part, len(v.parts))
	for i, p := range v.parts {
		parts[i] = p.narrowed(model.Selection{}, p.matcher.finding(&search{text, match, p.offset}), drawnTasks{limited: true, only: model.NoPID})
	}
	return v.of(parts)
}

// allows reports whether one part of a selection passes a value.
func allows[T comparable](chosen []T, value T) bool {
	return len(chosen) == 0 || slices.Contains(chosen, value)
}

// Streams returns the view's streams, the empty ones too.
func (v *View) Streams() []*Stream {
	streams := make([]*Stream, len(v.parts))
	for i, p := range v.parts {
		streams[i] = p.stream
	}
	return streams
}

// Lanes returns the view's lanes, by stream and then by CPU.
func (v *View) Lanes() []Lane {
	lanes := make([]Lane, len(v.lanes))
	for i, lane := range v.lanes {
		lanes[i] = lane.Lane
	}
	return lanes
}

func (v *View) partOf(s *Stream) (part, bool) {
	if i := slices.IndexFunc(v.parts, func(p part) bool { return p.stream == s }); i >= 0 {
		return v.parts[i], true
	}
	return part{}, false
}

// TaskName is [Tasks.Name] for one of the view's streams and a time in the view.
func (v *View) TaskName(s *Stream, pid model.PID, t model.Time) string {
	p, _ := v.partOf(s)
	return s.Tasks.Name(pid, t.Add(-p.offset))
}

// Offset returns the view's time minus that of one of its streams.
func (v *View) Offset(s *Stream) model.Time {
	p, _ := v.partOf(s)
	return p.offset
}

// Budget returns the memory that the view shares with those related to it.
func (v *View) Budget() *budget.Pool { return v.pool }
