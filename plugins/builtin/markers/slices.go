package markers

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// These bound the slices that wait for an end: of one nest, of all, and the async ones.
const (
	maxDepth  = 128
	maxNested = 1 << 16
	maxAsync  = 1 << 16
)

// nest is the lane of a thread or a track, and the slices that are open on it.
type nest struct {
	lane   *table.Tiers
	pid    model.PID
	origin tables.Origin
	last   fold.Mark
	// open holds the partial slices that wait for their end, and the whole ones that can still have others within them.
	open []tables.Slice
}

func (m *markers) trackOf(r *record.Record) *nest {
	key := trackKey{r.Task, r.Track}
	if r.Mode == record.OwnTrack {
		key.pid = model.NoPID
	}
	n := m.tracks[key]
	if n == nil {
		if len(m.tracks) >= m.sweepAt {
			m.forgetQuietTracks()
		}
		n = &nest{pid: r.Task, origin: tables.Async, last: fold.At(r), lane: m.laneOf(trackKey{r.Task, r.Track})}
		m.tracks[key] = n
	}
	return n
}

// forgetQuietTracks drops those with no open slice. A trace can have a track for each request.
func (m *markers) forgetQuietTracks() {
	maps.DeleteFunc(m.tracks, func(_ trackKey, n *nest) bool { return len(n.open) == 0 })
	m.sweepAt = len(m.tracks) + maxTracks
}

// laneOf returns a track's lane. Beyond a limit, a process's further tracks share one.
func (m *markers) laneOf(key trackKey) *table.Tiers {
	if m.lanes[key] == nil && len(m.lanes) >= maxTracks {
		key.name = 0
	}
	if m.lanes[key] == nil {
		m.lanes[key] = m.Lane(fold.LaneSpec{
			In: tables.Slices, ID: int64(key.pid), Plugin: name, Name: cmp.Or(m.Texts.Text(key.name), "async slices"), Owner: fold.OfTask(key.pid), Prominent: true,
		})
	}
	return m.lanes[key]
}

// knownUntil returns how long, up to a time, a nest's slices are known to have stayed open.
func (m *markers) knownUntil(n *nest, t model.Time) model.Time {
	return m.firstDoubt(n, fold.Mark{Time: t, CPU: n.last.CPU})
}

func (m *markers) firstDoubt(n *nest, to fold.Mark) model.Time {
	if n.origin == tables.Async {
		return m.Gaps.Anywhere(n.last.Time, to.Time)
	}
	cut, _ := m.Doubt(n.pid, n.last, to)
	return cut
}

// reach returns a record's nest, without the slices that have ended, or that a gap has put in doubt.
func (m *markers) reach(r *record.Record) *nest {
	var n *nest
	if r.Mode == record.OwnStack {
		n = m.threads.Of(r)
	} else {
		n = m.trackOf(r)
	}
	if len(n.open) > 0 {
		if cut := m.firstDoubt(n, fold.At(r)); cut < r.Time {
			m.unwind(n, 0, cut)
		}
		// One that has ended, or that a new one outlasts, has no more within it.
		until := r.Time
		if r.Kind == record.Slice {
			until += model.Time(r.A)
		}
		for top := n.top(); top != nil && top.Outcome == tables.Whole && (top.End <= r.Time || top.End < until); top = n.top() {
			m.close(n, top.End, top.CPU)
		}
	}
	n.last = fold.At(r)
	return n
}

func (n *nest) top() *tables.Slice {
	if len(n.open) == 0 {
		return nil
	}
	return &n.open[len(n.open)-1]
}

// start returns a slice that has no end yet.
func (m *markers) start(n *nest, r *record.Record) tables.Slice {
	return tables.Slice{
		Start: r.Time, PID: n.pid, Category: cmp.Or(table.TextID(r.B), m.category), Name: r.Name,
		Depth: len(n.open), CPU: int(r.CPU), Origin: n.origin, Outcome: tables.Partial,
	}
}

func (n *nest) write(s tables.Slice) { s.AppendTo(n.lane.Free(s.Depth, s.Start)) }

// writePartial writes an open slice up to a time, unless it came with its own end.
func (n *nest) writePartial(s tables.Slice, end model.Time) {
	if s.Outcome == tables.Partial {
		s.End = max(end, s.Start)
	}
	n.write(s)
}

// unwind gives up on the ends of the slices from a depth on.
func (m *markers) unwind(n *nest, from int, end model.Time) {
	for _, s := range n.open[from:] {
		n.writePartial(s, end)
	}
	m.nested, n.open = m.nested-(len(n.open)-from), n.open[:from]
}

// close ends the innermost slice.
func (m *markers) close(n *nest, end model.Time, cpu int) {
	s := *n.top()
	s.End, s.CPU, s.Outcome = max(end, s.Start), cpu, tables.Whole
	n.write(s)
	if m.nested, n.open = m.nested-1, n.open[:len(n.open)-1]; len(n.open) > 0 {
		n.top().Inner += s.End - s.Start
	}
}

func (m *markers) push(n *nest, r *record.Record) *tables.Slice {
	if len(n.open) == maxDepth || m.nested >= maxNested {
		// So many can only be ones that the program forgot to end.
		m.unwind(n, 0, r.Time)
	}
	n.open, m.nested = append(n.open, m.start(n, r)), m.nested+1
	return n.top()
}

func isNested(r *record.Record) bool { return r.Mode != 0 }

func (m *markers) begin(r *record.Record) {
	if isNested(r) {
		m.push(m.reach(r), r)
	} else {
		m.beginAsync(r)
	}
}

// whole takes a slice that comes with its length, or an instant.
func (m *markers) whole(r *record.Record) {
	n := m.reach(r)
	if r.Kind == record.Slice {
		s := m.push(n, r)
		s.End, s.Outcome = r.Time+model.Time(r.A), tables.Whole
		return
	}
	s := m.start(n, r)
	s.End, s.Outcome = r.Time, tables.Instant
	n.write(s)
}

// end closes the innermost slice, or the innermost with its name if it has one. If
// none has that name, its begin is missing, and it closes no other.
func (m *markers) end(r *record.Record) {
	if !isNested(r) {
		m.endAsync(r)
		return
	}
	n := m.reach(r)
	for depth, s := range slices.Backward(n.open) {
		if s.Outcome == tables.Partial && (r.Name == 0 || m.Texts.Same(s.Name, r.Name)) {
			m.unwind(n, depth+1, r.Time)
			m.close(n, r.Time, int(r.CPU))
			return
		}
	}
}

// asyncKey matches an end to its begin. It has a track or a name.
type asyncKey struct {
	pid    model.PID
	text   string
	track  bool
	cookie int64
}

type begun struct {
	tables.Slice
	key   asyncKey
	track *nest
}

func (m *markers) keyOf(r *record.Record) asyncKey {
	return asyncKey{r.Task, m.Texts.Text(cmp.Or(r.Track, r.Name)), r.Track != 0, r.A}
}

func (m *markers) beginAsync(r *record.Record) {
	key, track := m.keyOf(r), m.trackOf(r)
	if old, open := m.async[key]; open {
		m.abandon(old, r.Time)
	} else if len(m.async) == maxAsync {
		for _, old := range m.oldestAsync()[:maxAsync/2] {
			m.abandon(old, r.Time)
		}
	}
	m.async[key] = begun{m.start(track, r), key, track}
}

func (m *markers) abandon(old begun, end model.Time) {
	old.track.writePartial(old.Slice, m.Gaps.Anywhere(old.Start, end))
	delete(m.async, old.key)
}

// endAsync heeds every CPU's gaps, since any thread can end such a slice and begin it again.
func (m *markers) endAsync(r *record.Record) {
	if s, open := m.async[m.keyOf(r)]; open {
		if m.Gaps.Anywhere(s.Start, r.Time) == r.Time {
			s.End, s.CPU, s.Outcome = max(r.Time, s.Start), int(r.CPU), tables.Whole
		}
		m.abandon(s, r.Time)
	}
}

func (m *markers) oldestAsync() []begun {
	return slices.SortedFunc(maps.Values(m.async), func(a, b begun) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.key.cookie, b.key.cookie), cmp.Compare(a.key.text, b.key.text), cmp.Compare(a.PID, b.PID))
	})
}
