package fold

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Gaps holds those that have started so far. Nothing is measured across one.
type Gaps struct {
	// any covers the gaps of every CPU, and everywhere those that are of all CPUs at once.
	any, everywhere stretches
	byCPU           PerCPU[stretches]
	// latest is the last end of any, which spares nearly every question a search.
	latest model.Time
	// open holds those whose rows are not written, since they reach beyond the events so far.
	open []model.Gap
}

// stretches is spans in order, none overlapping.
type stretches []model.Span

func (s *stretches) add(span model.Span) {
	const maxStretches = 1 << 16
	all := *s
	from := sort.Search(len(all), func(i int) bool { return all[i].Last > span.First })
	to := from
	for ; to < len(all) && all[to].First < span.Last; to++ {
		span = span.Union(all[to])
	}
	if all = slices.Replace(all, from, to, span); len(all) > maxStretches {
		// Joining the oldest only adds doubt, and only to spans that are older still.
		all = slices.Replace(all, 0, maxStretches/2, all[0].Union(all[maxStretches/2-1]))
	}
	*s = all
}

// first returns the first time from one on that lies in a stretch, or else the latter time.
func (s stretches) first(from, to model.Time) model.Time {
	if i := sort.Search(len(s), func(i int) bool { return s[i].Last > from }); i < len(s) {
		return min(max(s[i].First, from), to)
	}
	return to
}

// Anywhere returns the first time from one up to another at which any CPU has a gap, or else the latter.
func (g *Gaps) Anywhere(from, to model.Time) model.Time {
	if g.latest <= from {
		return to
	}
	return g.any.first(from, to)
}

// On is [Gaps.Anywhere] for one CPU.
func (g *Gaps) On(cpu int32, from, to model.Time) model.Time {
	if g.latest <= from {
		return to
	}
	return g.everywhere.first(from, g.byCPU.At(cpu).first(from, to))
}

// Covers reports whether a time lies strictly within a gap of a CPU.
func (g *Gaps) Covers(cpu int32, t model.Time) bool {
	return g.latest > t && g.covers(cpu, t)
}

func (g *Gaps) covers(cpu int32, t model.Time) bool {
	for _, all := range [...]stretches{*g.byCPU.At(cpu), g.everywhere} {
		if i := sort.Search(len(all), func(i int) bool { return all[i].Last > t }); i < len(all) && all[i].First < t {
			return true
		}
	}
	return false
}

// AddGap takes one of the stream's own gaps, where it starts.
func (c *Context) AddGap(gap model.Gap) {
	c.Contradict(gap)
	for _, handle := range c.onGap {
		handle(gap)
	}
}

// Contradict takes a gap that a fold has found, once it is over.
func (c *Context) Contradict(gap model.Gap) {
	g := &c.Gaps
	g.any.add(gap.Span)
	if gap.CPU == model.AllCPUs {
		g.everywhere.add(gap.Span)
	} else {
		g.byCPU.At(int32(gap.CPU)).add(gap.Span)
	}
	if g.latest = max(g.latest, gap.Span.Last); gap.Span.Last > c.Span.Last {
		g.open = append(slices.DeleteFunc(g.open, c.closeGap), gap)
	} else {
		c.WriteGap(gap)
	}
}

// closeGap writes an open gap's row, if the events have passed its end.
func (c *Context) closeGap(gap model.Gap) bool {
	over := gap.Span.Last <= c.Span.Last
	if over {
		c.WriteGap(gap)
	}
	return over
}

// WriteGap adds a gap's row, and tells no fold.
func (c *Context) WriteGap(gap model.Gap) {
	if start, end := max(gap.Span.First, c.Span.First), min(gap.Span.Last, c.Span.Last); start <= end {
		row := tables.Gap{Start: start, End: end, CPU: gap.CPU, Reason: gap.Reason}
		row.AppendTo(c.Series(tables.Gaps, int64(gap.CPU)))
	}
}

func (c *Context) writeOpenGaps(end model.Time) {
	for _, gap := range c.Gaps.open {
		gap.Span.Last = min(gap.Span.Last, end)
		c.WriteGap(gap)
	}
}

// Mark is the time and the CPU of a record.
type Mark struct {
	Time model.Time
	CPU  int32
}

// At returns a record's mark.
func At(r *record.Record) Mark { return Mark{r.Time, r.CPU} }

// Between returns when the first gap between two marks starts, on the CPU of either.
// If there is none it returns the later time, and false.
func (g *Gaps) Between(from, to Mark) (model.Time, bool) {
	first := g.On(to.CPU, from.Time, g.On(from.CPU, from.Time, to.Time))
	return first, first < to.Time
}

// roundTrip is less than any task needs to move to another CPU, run there, and move back.
const roundTrip = 5000

// Doubt is [Gaps.Between] for two events of one thread. Unless it kept its CPU in
// between, it may also have run on any other that has a gap.
func (c *Context) Doubt(pid model.PID, from, to Mark) (model.Time, bool) {
	if c.Gaps.latest <= from.Time {
		return to.Time, false
	}
	first, _ := c.Gaps.Between(from, to)
	if pid > model.Idle && to.Time-from.Time >= roundTrip && cmp.Or(c.leader, c).RunningSince(pid) > from.Time {
		first = c.Gaps.Anywhere(from.Time, first)
	}
	return first, first < to.Time
}

// WholeSince returns the end of a CPU's last gap before a time, or [model.MinTime].
func (g *Gaps) WholeSince(cpu int32, t model.Time) model.Time {
	since := model.MinTime
	for _, all := range [...]stretches{*g.byCPU.At(cpu), g.everywhere} {
		if i := sort.Search(len(all), func(i int) bool { return all[i].First >= t }); i > 0 {
			since = max(since, min(all[i-1].Last, t))
		}
	}
	return since
}
