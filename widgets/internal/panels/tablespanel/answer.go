package tablespanel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
)

// view is a way to show a table. Sessions hold these names.
type view string

const (
	rowsView      view = "rows"
	groupsView    view = "groups"
	histogramView view = "histogram"
	scatterView   view = "scatter"
	heatView      view = "heat map"
)

var views = []view{rowsView, groupsView, histogramView, scatterView, heatView}

func (v view) isChart() bool { return v == histogramView || v == scatterView || v == heatView }

// question is what the user has set. Without a table, one is chosen that has rows.
type question struct {
	Table  string   `json:"table,omitempty"`
	View   view     `json:"view,omitempty"`
	By     []string `json:"by,omitempty"`
	Of     string   `json:"of,omitempty"`
	Search string   `json:"search,omitempty"`
	Linear bool     `json:"linear,omitempty"`
}

func (q question) isZero() bool { return q.Table == "" }

// scans returns how often its table is read: a chart's equal steps need the range of the values first.
func (q question) scans() int {
	if q.View.isChart() && (q.View != histogramView || q.Linear) {
		return 2
	}
	return 1
}

// about returns the question that a table is first met with.
func about(t *query.Table, v view) question {
	q, names := question{Table: t.Name, View: v}, query.ColumnNames(t.Columns())
	for _, by := range []string{"name", "event", "state", "device", "reason", "comm", "common_comm"} {
		if slices.Contains(names, by) && q.By == nil {
			q.By = []string{by}
		}
	}
	if slices.Contains(names, "dur") {
		q.Of = "dur"
	}
	if t.Name == "counter" {
		q.Of = "value"
	}
	return q
}

// answer is made off the UI thread, and never changes afterwards.
type answer struct {
	question
	catalog *query.Catalog
	// table is nil if the catalog has none of that name.
	table  *query.Table
	by     []int
	of     int
	covers string
	rows   int64

	groups *query.Groups
	// chosen is the group that has the key which was asked for, or -1.
	chosen int
	plot   plot
	err    error
}

func answerOf(ctx context.Context, within *scope.Scope, q question, key []model.Value, marked *model.Span, progress stream.Progress) *answer {
	a := &answer{question: q, catalog: within.Catalog(), of: query.NoColumn, chosen: -1}
	if q.isZero() {
		for _, name := range []string{"event", "slice", "wait"} {
			if t, err := a.catalog.Table(name); err == nil && (t.Size() > 0 || a.isZero()) {
				a.question = about(t, groupsView)
			}
		}
	}
	if !slices.Contains(views, a.View) {
		a.View = groupsView
	}
	if a.err = a.findColumns(); a.err == nil {
		a.table = a.table.WithProgress(progress, a.scans())
		a.err = a.fill(ctx, within, key, marked)
	}
	return a
}

func (a *answer) findColumns() (err error) {
	if a.table, err = a.catalog.Table(a.Table); err != nil {
		return err
	}
	a.by = make([]int, len(a.By))
	for i, name := range a.By {
		if a.by[i], err = a.table.Column(name); err != nil {
			return err
		}
	}
	if a.Of != "" {
		a.of, err = a.table.Column(a.Of)
	}
	return err
}

var errNothingToPlot = errors.New(`choose a column of numbers to plot, with the button "of"`)

func (a *answer) fill(ctx context.Context, within *scope.Scope, key []model.Value, marked *model.Span) (err error) {
	t, whole, leftOut := within.Narrow(a.table, marked)
	if a.Search != "" {
		t = t.Search(a.Search)
	}
	for i := 0; i < len(key) && len(key) == len(a.by) && a.View != groupsView; i++ {
		t = t.Equal(a.by[i], key[i])
	}
	switch a.table = t; {
	case a.View == groupsView:
		a.rows, err = a.group(ctx, key)
	case a.View.isChart() && a.of == query.NoColumn:
		return errNothingToPlot
	case a.View.isChart():
		if a.plot, err = a.plotOf(ctx, marked); err == nil {
			a.rows = a.plot.count()
		}
	default:
		a.rows, err = t.Count(ctx)
	}
	counted := describe.Count(a.rows, "row")
	if a.groups != nil && len(a.by) > 0 {
		counted += " in " + describe.Count(int64(a.groups.Len()), "group")
	}
	a.covers = kit.Line(strings.TrimSpace(strings.Join(slices.Concat([]string{counted + ": " + scope.Conditions(whole, t) + "."}, leftOut, []string{within.Note}), " ")))
	return err
}

func (a *answer) group(ctx context.Context, key []model.Value) (rows int64, err error) {
	if a.groups, err = a.table.Group(ctx, a.by, a.of); err != nil {
		return 0, err
	}
	for i := range a.groups.Len() {
		rows += a.groups.Value(i, len(a.by)).Int()
		if len(key) > 0 && a.chosen < 0 && slices.CompareFunc(a.keyOf(i), key, query.Compare) == 0 {
			a.chosen = i
		}
	}
	return rows, a.groups.Err()
}

func (a *answer) keyOf(group int) (key []model.Value) {
	for i := range a.by {
		key = append(key, query.Keep(a.groups.Value(group, i)))
	}
	return key
}

func (a *answer) keyText(key []model.Value) string {
	var parts []string
	for i, value := range key {
		parts = append(parts, a.table.Format().Text(a.table.Columns()[a.by[i]], value))
	}
	return cmp.Or(strings.Join(parts, ", "), a.table.Name)
}
