package scope

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Report is the [plugins.Scope] of one plugin's report on one stream. It notes what the
// report asks of it, so that it can say what that covers. It is safe for concurrent use.
type Report struct {
	within *Scope
	stream *stream.Stream
	// marked is in the times shown, or nil. filter is the stream's filters as one, or "".
	marked *model.Span
	filter string

	mu        sync.Mutex
	sentences []string
}

// OfReport returns what a stream's filters and a range leave. The range may be nil.
func OfReport(w *workspace.Workspace, e *workspace.Entry, marked *model.Span) *Report {
	r := &Report{within: &Scope{view: w.Whole(e)}, stream: e.Source, marked: marked, filter: w.FilterOf(e)}
	if len(w.Decor.Fields()) > 0 {
		r.within.options.Derive = w.Decor.Derive
	}
	for _, expression := range w.FiltersOf(e) {
		r.within.filters = append(r.within.filters, filter{expression: expression})
	}
	return r
}

// Whole returns the scope that leaves everything.
func Whole() *Report { return &Report{} }

// IsWhole reports whether it leaves everything.
func (r *Report) IsWhole() bool { return r.marked == nil && r.filter == "" }

// Rows completes [plugins.Scope].
func (r *Report) Rows(from table.Source) (model.Span, table.Predicate) {
	if r.IsWhole() {
		return model.AllTime(), nil
	}
	return r.within.Catalog().Pick(r.stream, from, func(t *query.Table) *query.Table {
		narrow, whole, leftOut := r.within.Narrow(t, r.marked)
		r.note(append([]string{"Covers " + Conditions(whole, narrow) + "."}, leftOut...)...)
		return narrow
	})
}

// Events completes [plugins.Scope].
func (r *Report) Events(view *stream.View) *stream.View {
	var conditions []string
	if r.marked != nil {
		view = view.Select(model.Selection{Span: new(r.marked.Shift(-r.within.view.Offset(r.stream)))})
		conditions = append(conditions, "from "+r.stream.Unit.Format(r.marked.First)+" to "+r.stream.Unit.Format(r.marked.Last))
	}
	if parsed, err := model.ParseFilter(r.filter); r.filter != "" && err == nil {
		view = view.Where(parsed, r.within.options.Derive)
		conditions = append(conditions, "where "+r.filter)
	}
	if len(conditions) > 0 {
		r.note("The plugin saw only the events " + strings.Join(conditions, " ") + ".")
	}
	return view
}

func (r *Report) note(sentences ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, sentence := range sentences {
		if !slices.Contains(r.sentences, sentence) {
			r.sentences = append(r.sentences, sentence)
		}
	}
}

// Covers says what the report that has been made covers.
func (r *Report) Covers() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.sentences) > 0:
		return strings.Join(r.sentences, " ")
	case r.IsWhole():
		return "Covers the whole trace."
	default:
		return "Covers the whole trace: its plugin takes no notice of the filters and the markers."
	}
}
