package markers

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
)

// These bound the slices that wait for an end: of one thread, of all, and the async ones.
const (
	deepest    = 128
	mostNested = 1 << 16
	mostAsync  = 1 << 16
)

// nest is the open slices of one thread.
type nest struct {
	lane plugins.Lane
	last lost.Mark
	open []slice
}

// reach returns an event's nest, without the slices that a loss has put in doubt.
func (a *analysis) reach(e *plugins.Event) *nest {
	n := a.threads.Of(e)
	if cut, crossed := a.losses.Between(n.last, lost.At(e)); crossed {
		a.unwind(n, 0, cut)
	}
	n.last = lost.At(e)
	return n
}

// unwind abandons the slices from a row on.
func (a *analysis) unwind(n *nest, from int, end model.Time) {
	for row := from; row < len(n.open); row++ {
		a.abandon(n.lane, row, n.open[row], end)
	}
	a.close(n, from)
}

// close forgets the slices from a row on, and their names.
func (a *analysis) close(n *nest, from int) {
	a.nested -= len(n.open) - from
	n.open = slices.Delete(n.open, from, len(n.open))
}

func (a *analysis) begin(e *plugins.Event, name string) {
	n := a.reach(e)
	if len(n.open) == deepest || a.nested >= mostNested {
		// So many can only be ones that the program forgot to end.
		a.unwind(n, 0, e.Time)
	}
	n.open, a.nested = append(n.open, slice{name, lost.At(e)}), a.nested+1
}

// finish ends the innermost slice, or the innermost with a name if one has that.
func (a *analysis) finish(e *plugins.Event, name []byte) {
	n := a.reach(e)
	for row := len(n.open) - 1; row >= 0 && len(name) > 0; row-- {
		if n.open[row].name == string(name) {
			a.unwind(n, row+1, e.Time)
			break
		}
	}
	if row := len(n.open) - 1; row >= 0 {
		a.complete(n.lane, row, n.open[row], e)
		a.close(n, row)
	}
}

// asyncKey matches an end to its begin. It has a track or a name.
type asyncKey struct {
	pid         model.PID
	track, name string
	cookie      int64
}

func (a *analysis) keyOf(m *marker) asyncKey {
	if len(m.track) > 0 {
		return asyncKey{pid: m.pid, track: a.sums.Intern(m.track), cookie: m.cookie}
	}
	return asyncKey{pid: m.pid, name: a.sums.Intern(m.name), cookie: m.cookie}
}

func (a *analysis) laneOf(key asyncKey) plugins.Lane {
	return a.stream.Lane(processLane(cmp.Or(key.track, "async slices"), key.pid))
}

func (a *analysis) beginAsync(e *plugins.Event, m *marker) {
	key := a.keyOf(m)
	if old, open := a.async[key]; open {
		end, _ := a.losses.Between(old.Mark, lost.At(e))
		a.abandon(a.laneOf(key), 0, old, end)
	} else if len(a.async) == mostAsync {
		a.abandonAsync(mostAsync/2, e.Time)
	}
	a.async[key] = slice{a.sums.Intern(m.name), lost.At(e)}
}

func (a *analysis) finishAsync(e *plugins.Event, m *marker) {
	key := a.keyOf(m)
	s, open := a.async[key]
	if !open {
		return
	}
	delete(a.async, key)
	if cut, crossed := a.losses.Between(s.Mark, lost.At(e)); crossed {
		a.abandon(a.laneOf(key), 0, s, cut)
	} else {
		a.complete(a.laneOf(key), 0, s, e)
	}
}

// abandonAsync gives up on the oldest so many.
func (a *analysis) abandonAsync(count int, end model.Time) {
	type entry struct {
		key asyncKey
		slice
	}
	open := make([]*entry, 0, len(a.async))
	for key, s := range a.async {
		open = append(open, &entry{key, s})
	}
	slices.SortFunc(open, func(x, y *entry) int {
		if x.Time != y.Time {
			return cmp.Compare(x.Time, y.Time)
		}
		return cmp.Or(cmp.Compare(x.key.cookie, y.key.cookie), cmp.Compare(x.key.name, y.key.name))
	})
	for _, old := range open[:count] {
		a.abandon(a.laneOf(old.key), 0, old.slice, a.losses.Until(old.Mark, end))
		delete(a.async, old.key)
	}
}
