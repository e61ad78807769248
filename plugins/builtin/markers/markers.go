// Package markers is the analysis of the slices and counters that programs write into
// a trace: as lines of Android's atrace, or as track events.
package markers

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "markers"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "The slices and counters of atrace markers and track events", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{tables.Whole: {Name: "slice"}, tables.Partial: {Name: "slice with no end", Hatched: true}, tables.Instant: {Name: "slice"}}

func attach(s plugins.Stream) error {
	if set := s.Tables(); present.Lanes(s, name, styles) && set.Kinds&record.Of(record.SliceEnd, record.Slice) != 0 {
		present.Summary{
			Title: "Slices by name", Columns: []string{"Slice", "Count", "Total", "Worst"}, Note: "From each begin to its end, with the slices within it.",
			From: set.Tables[tables.Slices], Name: "name", Total: "dur", Worst: "dur",
			Where: func(row table.Row) bool {
				slice := tables.SliceOf(row)
				return slice.Origin <= tables.Async && slice.Outcome == tables.Whole
			},
		}.Offer(s)
	}
	return nil
}

type markers struct {
	*fold.Context
	category table.TextID
	threads  fold.PerThread[nest]
	// nested counts the open slices of all nests.
	nested   int
	tracks   map[trackKey]*nest
	sweepAt  int
	lanes    map[trackKey]*table.Tiers
	async    map[asyncKey]begun
	counters map[counterKey]*fold.Counter
}

// trackKey names a track of a process.
type trackKey struct {
	pid  model.PID
	name table.TextID
}

type counterKey struct {
	trackKey
	counter table.TextID
}

// maxTracks bounds the lanes of tracks, and the counters. Further tracks share a lane, and further counters are left out.
const maxTracks = 1 << 16

// Fold adds the programs' own slices to the table slice, and their levels to the table counter.
func Fold(c *fold.Context) {
	m := &markers{
		Context: c, category: c.Texts.Intern("marker"),
		tracks: map[trackKey]*nest{}, lanes: map[trackKey]*table.Tiers{}, async: map[asyncKey]begun{}, counters: map[counterKey]*fold.Counter{},
	}
	m.threads.Start = func(r *record.Record, owner fold.Owner) *nest {
		lane := c.Lane(fold.LaneSpec{In: tables.Slices, ID: int64(r.PID), Plugin: name, Name: "slices", Owner: owner, Prominent: true})
		return &nest{lane: lane, pid: r.PID, origin: tables.Marker, last: fold.At(r)}
	}
	c.On(m.begin, record.SliceBegin)
	c.On(m.end, record.SliceEnd)
	c.On(m.whole, record.Slice, record.Instant)
	c.On(m.setLevel, record.Level)
	c.OnDeath(func(pid model.PID, at model.Time) {
		if n := m.threads.Find(pid); n != nil {
			m.unwind(n, 0, m.knownUntil(n, at))
			n.lane.Rest()
		}
	})
	c.Tail(m.writeOpen)
}

func (m *markers) setLevel(r *record.Record) {
	key := counterKey{trackKey{r.Task, r.Track}, r.Name}
	counter := m.counters[key]
	if counter == nil && len(m.counters) < maxTracks {
		counter = m.Counter(fold.LaneSpec{ID: int64(r.Task), Plugin: name, Name: m.Texts.Text(r.Name), Owner: fold.OfTask(r.Task), Prominent: true})
		m.counters[key] = counter
	}
	if counter != nil {
		counter.Set(r, table.FloatOf(r.A))
	}
}

func (m *markers) writeOpen(end model.Time) {
	write := func(n *nest) {
		for depth := range n.open {
			n.writePartial(n.open[depth], m.knownUntil(n, end))
		}
	}
	for n := range m.threads.All() {
		write(n)
	}
	open := slices.DeleteFunc(slices.Collect(maps.Values(m.tracks)), func(n *nest) bool { return len(n.open) == 0 })
	slices.SortFunc(open, func(a, b *nest) int {
		return cmp.Or(cmp.Compare(a.open[0].Start, b.open[0].Start), cmp.Compare(m.Texts.Text(a.open[0].Name), m.Texts.Text(b.open[0].Name)))
	})
	for _, n := range open {
		write(n)
	}
	for _, old := range m.oldestAsync() {
		old.track.writePartial(old.Slice, m.Gaps.Anywhere(old.Start, end))
	}
}
