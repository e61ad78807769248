package sqlpanel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/sql"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

const (
	maxLanes    = 16
	maxLaneRows = 1_000_000
	// drawnPrefix keeps the lanes' names apart from other panels'.
	drawnPrefix = "SQL: "
)

// laneSpec is what a session keeps of a lane.
type laneSpec struct {
	Name    string `json:"name"`
	Query   string `json:"query"`
	Counter bool   `json:"counter,omitempty"`
}

type lane struct {
	laneSpec
	running *worker.Worker
}

// newLane numbers a name that is taken.
func (p *Panel) newLane(spec laneSpec) *lane {
	l := &lane{spec, p.host.Workers().Worker()}
	l.Name = kit.Name(cmp.Or(spec.Name, "query"))
	for n, name := 2, l.Name; slices.ContainsFunc(p.lanes, func(other *lane) bool { return other.Name == l.Name }); n++ {
		l.Name = fmt.Sprintf("%s %d", name, n)
	}
	p.lanes = append(p.lanes, l)
	return l
}

// keep makes a lane of the result. A comment on the query's first line names it.
func (p *Panel) keep(asCounter bool) {
	within := scope.Of(p.host.Workspace())
	if p.shown == nil || within == nil {
		return
	}
	if len(p.lanes) == maxLanes {
		p.host.Say(fmt.Sprintf("There can be %d lanes of queries: right-click one to remove it", maxLanes))
		return
	}
	spec := laneSpec{Query: p.shown.Text, Counter: asCounter}
	if comment, found := strings.CutPrefix(strings.TrimSpace(spec.Query), "--"); found {
		comment, _, _ = strings.Cut(comment, "\n")
		spec.Name = strings.TrimSpace(comment)
	} else if asCounter {
		spec.Name = p.shown.Columns()[p.shown.shape.Level].Name
	}
	if l := p.newLane(spec); p.shown.Cut || p.shown.Catalog.View() != p.host.Workspace().Merged.Whole {
		p.draw(l, within)
	} else {
		made := p.shown
		p.host.Start(l.running, "making a lane", func(context.Context, stream.Progress) func() { return p.drawing(l, made) })
	}
}

// Forget drops the query of a lane that the user has removed from the timeline.
func (p *Panel) Forget(drawn string) {
	p.lanes = slices.DeleteFunc(p.lanes, func(l *lane) bool {
		if drawnPrefix+l.Name != drawn {
			return false
		}
		l.running.Cancel()
		p.remember(l.Query)
		return true
	})
}

func (p *Panel) draw(l *lane, within *scope.Scope) {
	p.host.Start(l.running, "making a lane", func(ctx context.Context, progress stream.Progress) func() {
		q := sql.Query{Catalog: within.Catalog(), Text: l.Query, Progress: progress}
		result, err := q.Collect(ctx, maxLaneRows)
		if err != nil {
			return func() { p.fail(l, err) }
		}
		return p.drawing(l, &outcome{q, result, result.Shape()})
	})
}

// fail gives up a lane, which could not be removed otherwise. The history has its query.
func (p *Panel) fail(l *lane, err error) {
	p.Forget(drawnPrefix + l.Name)
	p.host.Draw(drawnPrefix+l.Name, nil, nil)
	p.host.Say(fmt.Sprintf("Cannot draw the lane %s: %v", l.Name, err))
}

type placedRow struct {
	query.Place
	row int
}

// drawing sorts the rows, and returns what hands them to the timeline on the UI thread.
func (p *Panel) drawing(l *lane, made *outcome) func() {
	var rows []placedRow
	for row := range made.Len() {
		if place, found := made.Place(row); found {
			rows = append(rows, placedRow{place, row})
		}
	}
	switch {
	case made.Len() == 0:
		return func() { p.host.Draw(drawnPrefix+l.Name, nil, nil) }
	case len(rows) == 0 || rows[0].Stream == nil:
		return func() { p.fail(l, errors.New("no row has a whole number as its ts")) }
	case l.Counter && !made.shape.IsCounter():
		return func() { p.fail(l, errors.New("the rows have no number besides ts")) }
	}
	slices.SortStableFunc(rows, func(a, b placedRow) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	home, name := rows[0].Stream, l.Name
	if made.Cut {
		name += " (first " + describe.Count(int64(made.Len()), "row") + ")"
	}
	offset, fill := made.Catalog.View().Offset(home), made.fillLane
	if l.Counter {
		fill = made.fillCounter
	}
	return func() {
		p.host.Draw(drawnPrefix+l.Name, p.host.Workspace().EntryOf(home), func(s plugins.Stream) error {
			fill(s, plugins.LaneSpec{Name: name}, rows, offset)
			return nil
		})
	}
}

func (o *outcome) fillLane(s plugins.Stream, spec plugins.LaneSpec, rows []placedRow, offset model.Time) {
	lane := s.Lane(spec)
	for _, row := range rows {
		span := plugins.Span{Start: row.Start.Add(-offset), End: row.End.Add(-offset)}
		if o.shape.Label != query.NoColumn {
			span.Label = o.Value(row.row, o.shape.Label).String()
		}
		lane.Add(span)
	}
}

// fillCounter holds each level until the next, or for its dur if the rows have one.
func (o *outcome) fillCounter(s plugins.Stream, spec plugins.LaneSpec, rows []placedRow, offset model.Time) {
	counter := s.Counter(spec)
	for i, row := range rows {
		level := math.NaN()
		if value := o.Value(row.row, o.shape.Level); value.Kind() == model.KindInt || value.Kind() == model.KindFloat {
			level = value.Float()
		}
		counter.Set(row.Start.Add(-offset), level)
		if row.End > row.Start && (i+1 == len(rows) || row.End < rows[i+1].Start) {
			counter.Set(row.End.Add(-offset), math.NaN())
		}
	}
}
