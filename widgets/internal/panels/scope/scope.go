// Package scope takes from the workspace what a question is asked of: the shown
// streams' tables, and the filters. Start with [Of].
package scope

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Scope never changes, so workers may use it.
type Scope struct {
	// Note is the printable sentence that must go with any result, or "".
	Note string

	view    *stream.View
	options query.Options
	filters []filter
}

type filter struct {
	expression string
	// unfit, if set, says why no table can obey it.
	unfit string
}

// Of returns the present scope, or nil while the trace is still being loaded or analysed.
func Of(w *workspace.Workspace) *Scope {
	s := &Scope{Note: w.TablesNote(), view: w.Merged.Whole}
	if !w.Live && (w.Base().Progress() < 1 || s.Note != "" && w.TablesFault() == "") {
		return nil
	}
	labels := map[*stream.Stream]string{}
	for _, e := range w.Entries {
		labels[e.Source] = e.Label
	}
	s.options.StreamName = func(of *stream.Stream) string { return labels[of] }
	if len(w.Decor.Fields()) > 0 {
		s.options.Derive = w.Decor.Derive
	}
	for _, e := range w.Analysed() {
		for _, t := range slices.Concat(e.Tables.All(), e.Results.Declared(e.Source)) {
			s.options.Parts = append(s.options.Parts, query.Part{Stream: e.Source, Table: t})
		}
	}
	for _, f := range w.Filters {
		if f.Target != state.Graph && (f.Stream == nil || !w.Named(*f.Stream).Hidden) {
			s.filters = append(s.filters, filterOf(w, f))
		}
	}
	return s
}

// filterOf lets the rows of other streams pass a filter that is for one.
func filterOf(w *workspace.Workspace, f state.Filter) filter {
	if f.Stream == nil || len(w.Shown()) == 1 {
		return filter{expression: f.Expression}
	}
	own := w.Named(*f.Stream)
	if slices.ContainsFunc(w.Shown(), func(e *workspace.Entry) bool { return e != own && e.Source.Name == own.Source.Name }) {
		return filter{f.Expression, "it is for " + own.Label + " alone: hide the other files' streams"}
	}
	return filter{expression: fmt.Sprintf("stream != %s || (%s)", model.QuoteFilterText(own.Source.Name), f.Expression)}
}

// Catalog returns the whole tables. It belongs off the UI thread.
func (s *Scope) Catalog() *query.Catalog { return query.New(s.view, s.options) }

// Narrow returns the rows that pass the filters and overlap a range, which may be nil.
// It also says in printable words what they cover, and which filters mean nothing for them.
func (s *Scope) Narrow(t *query.Table, marked *model.Span) (narrow *query.Table, covers string, leftOut []string) {
	narrow, covers = t, "the whole trace"
	if marked != nil {
		if within, ignored := t.Select(model.Selection{Span: marked}); len(ignored) > 0 {
			leftOut = append(leftOut, "The markers do not apply, as "+ignored[0]+".")
		} else {
			narrow, covers = within, ""
		}
	}
	for _, f := range s.filters {
		passing, why := f.apply(narrow)
		if why != "" {
			leftOut = append(leftOut, model.Printable(fmt.Sprintf("The filter %s does not apply, as %s.", f.expression, why)))
			continue
		}
		narrow = passing
	}
	return narrow, covers, leftOut
}

// Conditions joins what [Scope.Narrow] says of a table, and what the table says of itself.
func Conditions(covers string, t *query.Table) string {
	return strings.Join(slices.DeleteFunc([]string{covers, t.Covers()}, func(s string) bool { return s == "" }), "; ")
}

// filterWord finds the names in a filter, and passes over its texts.
var filterWord = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'[^']*'|[\w.]+`)

func (f filter) apply(t *query.Table) (passing *query.Table, whyNot string) {
	parsed, err := model.ParseFilter(f.expression)
	if err != nil {
		return nil, err.Error()
	}
	if f.unfit != "" {
		return nil, f.unfit
	}
	// Every event has these, but only some tables do.
	columns := map[string]string{workspace.EventName: "event", workspace.CPUName: "cpu", workspace.TaskName: "pid", "common_comm": "comm"}
	for _, word := range filterWord.FindAllString(f.expression, -1) {
		if column := columns[word]; column != "" && !t.IsOfEvents() && !slices.Contains(query.ColumnNames(t.Columns()), column) {
			return nil, t.Name + " has no column " + column
		}
	}
	passing, ignored := t.Select(model.Selection{Filter: parsed})
	if len(ignored) > 0 {
		return nil, ignored[0]
	}
	return passing, ""
}

// GoTo takes the timeline to a row of one of a catalog's tables.
func GoTo(host panel.Host, from *query.Catalog, place query.Place) {
	if place.Stream == nil {
		return
	}
	offset := from.View().Offset(place.Stream)
	host.GoTo(host.Workspace().EntryOf(place.Stream), plugins.Place{Start: place.Start.Add(-offset), End: place.End.Add(-offset), CPU: place.CPU, PID: place.PID})
}

// NewCaption returns a line for what a result covers.
func NewCaption() *widget.Label {
	return &widget.Label{SizeName: theme.SizeNameCaptionText, Truncation: fyne.TextTruncateEllipsis}
}
