// Package markers is the plugin that draws the slices and counters that programs
// write into a trace in the syntax of Android's atrace.
package markers

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/tally"
	"github.com/tracefin/tracefin/plugins/internal/thread"
)

// Some drivers write markers through an event of their own.
const events = "print *tracing_mark_write lttng_logger lttng_ust_tracef:event"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "markers", About: "The slices and counters of atrace markers", Trusted: true, Attach: attach}
}

type analysis struct {
	stream  plugins.Stream
	losses  *lost.Log
	message *plugins.Field
	text    []byte
	// sums also keeps the one copy of each name and track.
	sums            tally.Book
	hasSlices       bool
	whole, unending plugins.Kind
	threads         *thread.Table[nest]
	// nested counts the open slices of all threads.
	nested   int
	async    map[asyncKey]slice
	counters map[counterKey]*lost.Counter
}

// slice is one that has begun.
type slice struct {
	name string
	lost.Mark
}

type counterKey struct {
	pid  model.PID
	name string
}

func attach(s plugins.Stream) error {
	if !s.Has(events) {
		return nil
	}
	a := &analysis{
		stream: s, losses: lost.Watch(s), message: plugins.NewField("buf", "msg"),
		whole: s.Kind(plugins.Style{Name: "slice"}), unending: s.Kind(plugins.Style{Name: "slice with no end", Hatched: true}),
		async: map[asyncKey]slice{}, counters: map[counterKey]*lost.Counter{},
		threads: thread.NewTable(func(e *plugins.Event, owner plugins.Owner) *nest {
			return &nest{lane: s.Lane(plugins.LaneSpec{Name: "slices", Owner: owner, Display: plugins.Prominent}), last: lost.At(e)}
		}),
	}
	s.On(events, a.read)
	s.OnEnd(a.end)
	return nil
}

func (a *analysis) read(e *plugins.Event) {
	text := a.message.Of(e).Bytes()
	if text == nil {
		a.text = e.Type.Decoder.AppendText(a.text[:0], e.Payload)
		text = a.text
	}
	m, ok := parse(text)
	if !ok {
		return
	}
	switch m.letter {
	case 'B':
		a.begin(e, a.sums.Intern(m.name))
	case 'E':
		a.finish(e, m.name)
	case 'I':
		n := a.reach(e)
		n.lane.Add(plugins.Span{Start: e.Time, End: e.Time, Row: len(n.open), Kind: a.whole, Label: a.sums.Intern(m.name)})
	case 'S', 'G':
		a.beginAsync(e, &m)
	case 'F', 'H':
		a.finishAsync(e, &m)
	case 'N':
		a.laneOf(a.keyOf(&m)).Add(plugins.Span{Start: e.Time, End: e.Time, Kind: a.whole, Label: a.sums.Intern(m.name)})
	case 'C':
		a.counterOf(counterKey{m.pid, a.sums.Intern(m.name)}).Set(e, m.level)
	}
}

// processLane describes a lane of a whole process. The kernel's markers have none.
func processLane(name string, pid model.PID) plugins.LaneSpec {
	spec := plugins.LaneSpec{Name: name, Display: plugins.Prominent}
	if pid > model.Idle {
		spec.Owner = plugins.OfTask(pid)
	}
	return spec
}

func (a *analysis) counterOf(key counterKey) *lost.Counter {
	counter := a.counters[key]
	if counter == nil {
		counter = a.losses.Counter(processLane(key.name, key.pid))
		a.counters[key] = counter
	}
	return counter
}

// complete draws and counts a slice that an event ends.
func (a *analysis) complete(lane plugins.Lane, row int, s slice, e *plugins.Event) {
	lane.Add(plugins.Span{Start: s.Time, End: e.Time, Row: row, Kind: a.whole, Label: s.name})
	a.sums.Of(s.name).Add(s.Time, e, max(e.Time-s.Time, 0))
	a.hasSlices = true
}

// abandon draws a slice whose end is missing.
func (a *analysis) abandon(lane plugins.Lane, row int, s slice, end model.Time) {
	lane.Add(plugins.Span{Start: s.Time, End: end, Row: row, Kind: a.unending, Label: s.name})
}

func (a *analysis) end(_ context.Context, end model.Time) {
	for _, n := range a.threads.All() {
		a.unwind(n, 0, a.losses.Until(n.last, end))
	}
	a.abandonAsync(len(a.async), end)
	if a.hasSlices {
		a.sums.Offer(a.stream, "Slices by name", tally.Layout{
			Columns: []string{"Slice", "Count", "Total", "Worst"}, Note: "From each begin to its end, with the slices within it.",
		})
	}
}
