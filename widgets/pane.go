package widgets

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// gestureGap is the pause after which a change of view starts a new step of
// Back, so that a drag or a spin of the wheel is one step.
const gestureGap = 500 * time.Millisecond

// pane is a timeline and its list, and the host of both.
type pane struct {
	viewer   *Viewer
	model    *workspace.Pane
	timeline *timeline.Widget
	list     *eventlist.Widget

	overview   *painter.Overview
	overviewer *worker.Worker
	lastMove   time.Time
	// squeezed holds the columns that a split view's narrow list starts without.
	squeezed []string
}

func newPane(v *Viewer) *pane {
	p := &pane{viewer: v, overview: &painter.Overview{Whole: painter.Fit(model.NoTime())}, overviewer: v.workers.Worker()}
	p.timeline, p.list = timeline.New(p, v.workers), eventlist.New(p, v.workers)
	p.list.KeepToEnd(v.following)
	return p
}

func (p *pane) setModel(next *workspace.Pane) {
	if p.model == nil && next.Entry != nil {
		p.squeezed = []string{painter.RowColumn, "pid", "flags"}
	}
	if p.model == nil || p.model.Numbering != next.Numbering {
		p.list.Renumber(p.viewer.workspace.Selected)
	}
	p.model = next
}

func (p *pane) release() {
	p.timeline.Release()
	p.list.Release()
	p.overviewer.Cancel()
	p.model = nil
}

func (p *pane) refresh() {
	whole, events, hits := p.Limits(), p.model.Graph, p.viewer.workspace.Hits
	if hits != nil && p.model.Entry != nil {
		hits = hits.Only(p.model.Entry.Source)
	}
	length := p.viewer.workspace.Length(p.model)
	if p.overview.Whole != whole {
		p.overview = &painter.Overview{Whole: whole, Length: length}
	}
	p.timeline.Repaint()
	p.list.Update()
	p.overviewer.Start(func(ctx context.Context, show func(func())) {
		overview := painter.NewOverview(ctx, whole, events, hits)
		overview.Length = length
		show(func() {
			p.overview = overview
			p.timeline.Repaint()
		})
	})
}

func (p *pane) Scene() painter.Scene {
	scene := p.viewer.workspace.Scene(p.model)
	scene.Overview = p.overview
	return scene
}

func (p *pane) Viewport() painter.Viewport { return p.viewer.workspace.Viewport(p.model) }
func (p *pane) Limits() painter.Viewport   { return p.viewer.workspace.Limits(p.model) }

func (p *pane) SetViewport(viewport painter.Viewport) {
	if viewport != p.Viewport() {
		p.viewer.workspace.SetViewport(p.model, viewport, time.Since(p.lastMove) > gestureGap)
		p.lastMove = time.Now()
	}
	p.viewer.repaintTimelines()
}

// jumpTo changes the view in a step of Back of its own.
func (p *pane) jumpTo(viewport painter.Viewport) {
	p.lastMove = time.Time{}
	p.SetViewport(viewport.Within(p.Limits()))
	p.lastMove = time.Time{}
}

func (p *pane) Activate() { p.viewer.active = p }

func (p *pane) Select(row *stream.Row, span *painter.Picked) {
	if span != nil {
		p.viewer.selectSpan(span, row)
	} else if row != nil {
		p.viewer.selectRow(*row, nil)
	}
}

func (p *pane) TapFold(band painter.Band) {
	p.viewer.edit(func(w *workspace.Workspace) { w.EntryOf(band.Group.Stream).SetOpen(band.Lane.Fold, !band.Lane.Open) })
}

func (p *pane) Chose(row stream.Row) { p.viewer.selectRow(row, p) }

func (p *pane) TapStream(s *stream.Stream, fold bool) {
	if entry := p.viewer.workspace.EntryOf(s); fold {
		p.viewer.edit(func(*workspace.Workspace) { entry.Collapsed = !entry.Collapsed })
	} else {
		p.viewer.describeStream(entry)
	}
}

func (p *pane) OpenPin(pin int) {
	if pins := p.viewer.workspace.Pins; pin < len(pins) {
		pins[pin].Open()
	}
}

func (p *pane) SetMarkers(a, b *model.Time) { p.viewer.setMarkers(a, b) }

func (p *pane) MarkRange(from, to model.Time) {
	p.viewer.setMarkers(&from, &to)
	p.viewer.showPage(selection.TotalsPage)
}

func (p *pane) ShowMenu(target timeline.Target, at fyne.Position) {
	p.viewer.showMenu(p.viewer.timelineActions(target), at)
}

func (p *pane) Table() painter.Table {
	table := p.viewer.workspace.Table(p.model)
	for _, name := range p.squeezed {
		table.Columns = slices.Concat([]state.Column{{Name: name, Hidden: true}}, table.Columns)
	}
	return table
}

func (p *pane) showColumn(name string, shown bool) {
	p.squeezed = slices.DeleteFunc(p.squeezed, func(other string) bool { return other == name })
	p.viewer.workspace.SetColumn(name, func(c *state.Column) { c.Hidden = !shown })
	p.viewer.repaintLists()
}

func (p *pane) Hit() func(*stream.Row) bool { return p.viewer.workspace.Hit() }

func (p *pane) Empty() string {
	switch {
	case p.viewer.workspace.Live && p.model.Whole.Totals().Events == 0:
		return "No event has come yet."
	case p.model.List.Progress() < 1:
		return "No rows yet: they follow as the trace loads."
	case p.model.Whole.Totals().Events > 0:
		return "No event passes the filters. Backspace removes the last one."
	case len(p.model.Groups) == 0:
		return "No events: every stream is hidden."
	default:
		return "No events. Open another trace with Ctrl+O."
	}
}

func (p *pane) ResizeColumn(name string, width int) {
	p.viewer.workspace.SetColumn(name, func(c *state.Column) { c.Width = width })
	p.viewer.repaintLists()
}

func (p *pane) ShowRowMenu(row *stream.Row, at fyne.Position) {
	if row == nil {
		p.viewer.showMenu(p.viewer.columnActions(), at)
	} else {
		p.viewer.showMenu(p.viewer.rowActions(*row), at)
	}
}

func (p *pane) TypedRune(key rune) { p.viewer.TypedRune(key) }

func (p *pane) TypedKey(event *fyne.KeyEvent) { p.viewer.runKey(string(event.Name)) }

func (v *Viewer) repaintTimelines() {
	for _, p := range v.panes {
		p.timeline.Repaint()
	}
}

func (v *Viewer) repaintLists() {
	for _, p := range v.panes {
		p.list.Repaint()
	}
}
