package panes

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// gestureGap is the pause after which a change of view starts a new step of
// Back, so that a drag or a spin of the wheel is one step.
const gestureGap = 500 * time.Millisecond

// Input takes what the user does in a pane that reaches beyond it.
type Input interface {
	// Select is as in [timeline.Host].
	Select(*stream.Row, *painter.Picked)
	// SelectRow takes the pane whose list has the row selected already, or nil.
	SelectRow(row stream.Row, from *Pane)
	SetMarkers(a, b *model.Time)
	MarkRange(from, to model.Time)
	TapStream(s *stream.Stream, fold bool)
	ShowMenu(timeline.Target, fyne.Position)
	ShowRowMenu(*stream.Row, fyne.Position)
	TypedRune(rune)
	TypedKey(*fyne.KeyEvent)
}

// Pane is a timeline and its list, and the host of both.
type Pane struct {
	Input
	Model    *workspace.Pane
	Timeline *timeline.Widget
	List     *eventlist.Widget

	set        *Set
	overview   *painter.Overview
	overviewer *worker.Worker
	lastMove   time.Time
	// squeezed holds the columns that a split view's narrow list starts without.
	squeezed []string
}

func newPane(s *Set) *Pane {
	p := &Pane{Input: s.Input, set: s, overview: &painter.Overview{Whole: painter.Fit(model.NoTime())}, overviewer: s.tab.Workers.Worker()}
	p.Timeline, p.List = timeline.New(p, s.tab.Workers), eventlist.New(p, s.tab.Workers)
	p.List.KeepToEnd(s.keepToEnd)
	return p
}

func (p *Pane) setModel(next *workspace.Pane) {
	if p.Model == nil && next.Entry != nil {
		p.squeezed = []string{painter.RowColumn, "pid", "flags"}
	}
	if p.Model == nil || p.Model.Numbering != next.Numbering {
		p.List.Renumber(p.set.w.Selected)
	}
	p.Model = next
}

func (p *Pane) release() {
	p.Timeline.Release()
	p.List.Release()
	p.overviewer.Cancel()
	p.Model = nil
}

func (p *Pane) refresh() {
	whole, events, hits := p.Limits(), p.Model.Graph, p.set.w.Hits
	if hits != nil && p.Model.Entry != nil {
		hits = hits.Only(p.Model.Entry.Source)
	}
	length := p.set.w.Length(p.Model)
	if p.overview.Whole != whole {
		p.overview = &painter.Overview{Whole: whole, Length: length}
	}
	p.Timeline.Repaint()
	p.List.Update()
	p.overviewer.Start(func(ctx context.Context, show func(func())) {
		overview := painter.NewOverview(ctx, whole, events, hits)
		overview.Length = length
		show(func() {
			p.overview = overview
			p.Timeline.Repaint()
		})
	})
}

// Scene completes [timeline.Host].
func (p *Pane) Scene() painter.Scene {
	scene := p.set.w.Scene(p.Model)
	scene.Overview = p.overview
	return scene
}

// Viewport completes [timeline.Host].
func (p *Pane) Viewport() painter.Viewport { return p.set.w.Viewport(p.Model) }

// Limits completes [timeline.Host].
func (p *Pane) Limits() painter.Viewport { return p.set.w.Limits(p.Model) }

// SetViewport changes the times in sight. The steps of one gesture are one step of Back.
func (p *Pane) SetViewport(viewport painter.Viewport) {
	if viewport != p.Viewport() {
		p.set.w.SetViewport(p.Model, viewport, time.Since(p.lastMove) > gestureGap)
		p.lastMove = time.Now()
	}
	p.set.RepaintTimelines()
}

// JumpTo changes the view in a step of Back of its own.
func (p *Pane) JumpTo(viewport painter.Viewport) {
	p.lastMove = time.Time{}
	p.SetViewport(viewport.Within(p.Limits()))
	p.lastMove = time.Time{}
}

// Activate makes it the pane that commands act on.
func (p *Pane) Activate() { p.set.Active = p }

// TapFold completes [timeline.Host].
func (p *Pane) TapFold(band painter.Band) {
	p.set.tab.Edit(func(w *workspace.Workspace) { w.EntryOf(band.Group.Stream).SetOpen(band.Lane.Fold, !band.Lane.Open) })
}

// OpenPin completes [timeline.Host].
func (p *Pane) OpenPin(pin int) {
	if pins := p.set.w.Pins; pin < len(pins) {
		pins[pin].Open()
	}
}

// Chose completes [eventlist.Host].
func (p *Pane) Chose(row stream.Row) { p.SelectRow(row, p) }

// Table completes [eventlist.Host].
func (p *Pane) Table() painter.Table {
	table := p.set.w.Table(p.Model)
	for _, name := range p.squeezed {
		table.Columns = slices.Concat([]state.Column{{Name: name, Hidden: true}}, table.Columns)
	}
	return table
}

func (p *Pane) showColumn(name string, shown bool) {
	p.squeezed = slices.DeleteFunc(p.squeezed, func(other string) bool { return other == name })
	p.set.w.SetColumn(name, func(c *state.Column) { c.Hidden = !shown })
	p.set.RepaintLists()
}

// Hit completes [eventlist.Host].
func (p *Pane) Hit() func(*stream.Row) bool { return p.set.w.Hit() }

// Empty completes [eventlist.Host].
func (p *Pane) Empty() string {
	switch {
	case p.set.w.Live && p.Model.Whole.Totals().Events == 0:
		return "No event has come yet."
	case p.Model.List.Progress() < 1:
		return "No rows yet: they follow as the trace loads."
	case p.Model.Whole.Totals().Events > 0:
		return "No event passes the filters. Backspace removes the last one."
	case len(p.Model.Groups) == 0:
		return "No events: every stream is hidden."
	default:
		return "No events. Open another trace with Ctrl+O."
	}
}

// ResizeColumn completes [eventlist.Host].
func (p *Pane) ResizeColumn(name string, width int) {
	p.set.w.SetColumn(name, func(c *state.Column) { c.Width = width })
	p.set.RepaintLists()
}
