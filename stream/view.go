package stream

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// View is some streams merged by time, less what a selection leaves out. Rows
// are ordered by time, then stream, then CPU; those of one CPU always keep
// their recorded order. A View is safe for concurrent use.
type View struct {
	streams []*Stream
	tallies []*tally
	tracks  []*track
	// selections must all pass an event. A narrowed view inherits its parent's.
	selections []model.Selection
	// unselected are the lanes of other streams that can still tell the names of
	// the selected lanes' tasks.
	unselected []*track

	cache    *cache
	damage   *damage
	schedule *schedule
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

// NewView returns a view of all the events of the streams. It decodes nothing.
func NewView(streams []*Stream, options Options) *View {
	v := &View{cache: newCache(options.Memory), damage: &damage{}}
	for _, s := range streams {
		totals := v.addStream(s)
		for _, cpu := range s.CPUs {
			v.addTrack(newTrack(Lane{s, cpu.Number}, cpu.Source, totals))
		}
	}
	v.schedule = newSchedule(v.tracks)
	return v
}

// Select returns a view of those of v's events that a selection picks. Losses
// are kept unless it asks for tasks, text or other events. The new view shares
// v's memory budget, and never decodes a block that v's index shows to hold no
// match. Its lanes still show who was running, whichever events are left out.
func (v *View) Select(selection model.Selection) *View {
	narrow := &View{cache: v.cache, damage: v.damage, selections: append(slices.Clone(v.selections), selection)}
	totals, matchers := map[*Stream]*tally{}, map[*Stream]*matcher{}
	named := map[*Tasks]bool{}
	for _, s := range v.streams {
		if allows(selection.Streams, s.Name) {
			totals[s], matchers[s], named[s.Tasks] = narrow.addStream(s), newMatcher(s, narrow.selections), true
		}
	}
	for _, parent := range slices.Concat(v.tracks, v.unselected) {
		if !allows(selection.CPUs, parent.CPU) || !named[parent.Stream.Tasks] {
			continue
		}
		lane := newTrack(parent.Lane, parent.source, totals[parent.Stream])
		lane.parent, lane.matcher = parent, matchers[parent.Stream]
		if lane.totals != nil {
			narrow.addTrack(lane)
		} else {
			lane.matcher = &matcher{span: model.NoTime()}
			narrow.unselected = append(narrow.unselected, lane)
		}
	}
	narrow.schedule = newSchedule(narrow.tracks)
	return narrow
}

// allows reports whether one part of a selection passes a value.
func allows[T comparable](chosen []T, value T) bool {
	return len(chosen) == 0 || slices.Contains(chosen, value)
}

func (v *View) addStream(s *Stream) *tally {
	totals := newTally(s)
	v.streams, v.tallies = append(v.streams, s), append(v.tallies, totals)
	return totals
}

func (v *View) addTrack(lane *track) {
	lane.position = len(v.tracks)
	v.tracks = append(v.tracks, lane)
}

// Streams returns the view's streams, the empty ones too.
func (v *View) Streams() []*Stream { return slices.Clone(v.streams) }

// Lanes returns the view's lanes, by stream and then by CPU.
func (v *View) Lanes() []Lane {
	lanes := make([]Lane, len(v.tracks))
	for i, lane := range v.tracks {
		lanes[i] = lane.Lane
	}
	return lanes
}

// Release drops the index and the decoded blocks, for a caller that cannot be
// rid of every reference to the view. Afterwards the view has no lanes. Nothing
// else may be using it, or a view selected from it.
func (v *View) Release() {
	v.tracks, v.unselected, v.cache, v.schedule = nil, nil, newCache(0), newSchedule(nil)
}

// span returns the times that the selections allow.
func (v *View) span() model.Span { return selectedSpan(v.selections) }

// Damage returns what could not be decoded so far, each error naming its file,
// stream and CPU. The events around it are still shown.
func (v *View) Damage() []error { return v.damage.list() }

// maxDamage bounds the errors that are kept: a wrecked file has one a block.
const maxDamage = 100

type damage struct {
	mu     sync.Mutex
	errors []error
	more   bool
}

func (d *damage) add(lane Lane, err error) {
	err = fmt.Errorf("%s: stream %s, CPU %d: %w", lane.Stream.File, lane.Stream.Name, lane.CPU, err)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case slices.ContainsFunc(d.errors, func(known error) bool { return known.Error() == err.Error() }):
	case len(d.errors) < maxDamage:
		d.errors = append(d.errors, err)
	default:
		d.more = true
	}
}

func (d *damage) list() []error {
	d.mu.Lock()
	defer d.mu.Unlock()
	list := slices.Clone(d.errors)
	if d.more {
		list = append(list, fmt.Errorf("more damage follows these %d places", maxDamage))
	}
	return list
}
