package tools

import (
	"crypto/sha256"
	"maps"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/number"
)

// maxOpen bounds the starts that wait for an end. Beyond it the older half is dropped.
const maxOpen = 1 << 17

// longestValue bounds what is kept of a start's value. A longer one is matched by its digest.
const longestValue = 256

// Measure returns a plugin that makes a span from each start to the next end whose
// field has the same value, with a lane and tables of them. Of several starts before
// an end, the last counts. One event may end a span and start the next. No span
// crosses a gap on its CPU, nor on any once a span has ended on another CPU than it began on.
func Measure(startEvent, startField, endEvent, endField string) (*plugins.Plugin, error) {
	if err := checkNames(startEvent, startField, endEvent, endField); err != nil {
		return nil, err
	}
	what := shortName(startEvent) + " (" + startField + ") to " + shortName(endEvent) + " (" + endField + ")"
	p := tool("measure "+what, "The times from "+what, func(s plugins.Stream) {
		m := &measurement{
			field: startField, startValue: reader(startField), endValue: reader(endField), gaps: watchGaps(s, endEvent), open: map[string]start{},
			lane: s.Lane(plugins.LaneSpec{Name: what, Display: plugins.Prominent}), spans: newFound(s),
		}
		s.On(endEvent, m.end)
		s.On(startEvent, m.start)
		s.Table("Longest from "+what, m.longestTable)
		s.Table("Times from "+what, m.spreadTable)
	}, startEvent, endEvent)
	// Among filtered events, a start could be paired with an end that is not its own.
	p.Narrows = true
	return p, nil
}

type measurement struct {
	field                string
	startValue, endValue func(*plugins.Event) model.Value
	gaps                 *gaps
	// roams tells that spans move between CPUs, so that any CPU's gap may hide an end and a new start.
	roams bool
	// Each span of the lane has its length as its value, since a crowded lane shortens spans.
	lane   plugins.Lane
	open   map[string]start
	starts int64
	spans  *found
	key    []byte
}

type start struct {
	time model.Time
	scope
	label  string
	serial int64
}

// keyOf makes a number the same key whether it is signed, an address or text.
func (m *measurement) keyOf(value model.Value) []byte {
	if n, ok := number.Int(value); ok {
		m.key = strconv.AppendInt(m.key[:0], n, 10)
	} else {
		m.key = value.Append(m.key[:0])
	}
	if len(m.key) > longestValue {
		digest := sha256.Sum256(m.key)
		m.key = append(m.key[:0], digest[:]...)
	}
	return m.key
}

func (m *measurement) start(e *plugins.Event) {
	value := m.startValue(e)
	if value.Kind() == model.KindNone {
		return
	}
	if m.starts++; len(m.open) >= maxOpen {
		maps.DeleteFunc(m.open, func(_ string, s start) bool { return s.serial < m.starts-maxOpen/2 })
	}
	key := string(m.keyOf(value))
	label := key
	if value.Kind() != model.KindInt {
		if label = value.String(); len(label) > longestValue {
			label = label[:longestValue] + "…"
		}
	}
	m.open[key] = start{e.Time, scopeOf(e), label, m.starts}
}

func (m *measurement) end(e *plugins.Event) {
	value := m.endValue(e)
	from, found := m.open[string(m.keyOf(value))]
	if !found || value.Kind() == model.KindNone {
		return
	}
	delete(m.open, string(m.key))
	within := from.with(scopeOf(e))
	if m.roams = m.roams || within.cpu == model.AllCPUs; m.roams {
		within.cpu = model.AllCPUs
	}
	if _, crossed := m.gaps.first(from.time, e.Time, within); crossed || e.Time < from.time {
		return
	}
	m.lane.Add(plugins.Span{Start: from.time, End: e.Time, Label: from.label, Value: int64(e.Time - from.time)})
	m.spans.add(from.time, from.pid, e, m.spans.writer.Texts().Intern(from.label))
}
