// Package widgets shows a view in a window: a timeline over an event list and a
// details pane. Start with [NewViewer].
//
// Nothing here decodes or paints on the UI thread. Workers do, and hand over
// finished images.
package widgets

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Viewer is a timeline, an event list and a details pane that share one
// selection. Its methods belong on the UI thread, but for [Viewer.Wait].
type Viewer struct {
	view    *stream.View
	options Options

	timeline *timeline
	list     *eventList
	details  *details
	content  fyne.CanvasObject

	// selected is nil until the user picks a row.
	selected *stream.Row
	// unnumbered is a selected row that the list cannot show yet.
	unnumbered *stream.Row
	// described is the stream in the details pane.
	described *stream.Stream

	workers              *worker.Group
	selecting, numbering *worker.Worker
}

// Options configures a viewer. The zero value is valid.
type Options struct {
	// Describe lists the facts to show of a stream, in place of its own details.
	Describe func(*stream.Stream) []stream.Detail
	// Post runs a function on the UI thread, in place of [fyne.Do].
	Post func(func())
}

// NewViewer returns a viewer of what a view has indexed. Call [Viewer.Update]
// as the index grows, and [Viewer.Close] at the end.
func NewViewer(view *stream.View, options Options) *Viewer {
	if options.Post == nil {
		options.Post = fyne.Do
	}
	if options.Describe == nil {
		options.Describe = func(s *stream.Stream) []stream.Detail { return s.Details }
	}
	v := &Viewer{view: view, options: options, workers: worker.NewGroup(options.Post), details: newDetails()}
	v.selecting, v.numbering = v.workers.Worker(), v.workers.Worker()
	v.timeline, v.list = newTimeline(view, v.workers), newEventList(view, v.workers)
	v.timeline.onRow, v.list.onSelect, v.list.onRune = v.selectRow, v.SelectRow, v.timeline.TypedRune
	v.timeline.onStream = func(s *stream.Stream) {
		v.described = s
		v.details.tabs.SelectIndex(streamTab)
		v.describeStream()
	}
	v.details.zoomToStream.OnTapped = func() {
		v.timeline.setViewport(painter.Fit(view.StreamTotals(v.described).Span).Within(v.timeline.limits()))
	}
	if streams := view.Streams(); len(streams) > 0 {
		v.described = streams[max(slices.IndexFunc(streams, func(s *stream.Stream) bool { return len(s.CPUs) > 0 }), 0)]
		v.details.tabs.SelectIndex(streamTab)
		v.describeStream()
	}
	v.details.tabs.OnSelected = func(*container.TabItem) { v.describeStream() }

	below := container.NewHSplit(v.list, v.details.tabs)
	below.Offset = 0.76
	split := container.NewVSplit(v.timeline, below)
	split.Offset = timelineShare(view)
	v.content = split
	return v
}

// timelineShare gives the timeline more of the window the more lanes it has.
func timelineShare(view *stream.View) float64 {
	return min(0.12+0.03*float64(len(view.Streams()))+0.06*float64(len(view.Lanes())), 0.58)
}

// Content returns the object to put in a window.
func (v *Viewer) Content() fyne.CanvasObject { return v.content }

// Focus gives the keyboard of the canvas that holds the viewer to its event list.
func (v *Viewer) Focus(canvas fyne.Canvas) { canvas.Focus(v.list) }

// Update shows what has been indexed since the last call.
func (v *Viewer) Update() {
	v.timeline.repaint()
	v.list.repaint()
	if v.view.Progress() == 1 {
		v.describeStream()
	}
	if v.unnumbered != nil {
		v.numberSelection()
	}
}

// ZoomIn doubles the magnification, at the selected event if it is in sight.
func (v *Viewer) ZoomIn() { v.timeline.zoomByKey(keyZoom) }

// ZoomOut halves the magnification.
func (v *Viewer) ZoomOut() { v.timeline.zoomByKey(1.0 / keyZoom) }

// ZoomToFit shows the whole trace.
func (v *Viewer) ZoomToFit() { v.timeline.setViewport(v.timeline.limits()) }

// SelectRow selects the row of a number below the view's row count.
func (v *Viewer) SelectRow(number int64) {
	v.unnumbered = nil
	v.list.mark(number)
	v.selecting.Start(func(_ context.Context, show func(func())) {
		for _, row := range v.view.Rows(number, 1) {
			sections := eventSections(row)
			show(func() { v.showSelection(row, sections) })
		}
	})
}

// SelectionText returns the selected row as a line of text, or "".
func (v *Viewer) SelectionText() string {
	row := v.selected
	if row == nil {
		return ""
	}
	return printableLines(fmt.Sprintf("%s: %s-%d [%03d] %s: %s: %s", row.Stream.Name, model.Printable(row.Comm), row.PID, row.CPU,
		row.Stream.Unit.Format(row.Time), row.Type.Name, row.Text()))
}

// Close stops the workers, and nothing more is shown.
func (v *Viewer) Close() { v.workers.Stop() }

// Wait returns once the workers of a closed viewer are done with the view.
func (v *Viewer) Wait() { v.workers.Wait() }

// selectRow selects a row from the timeline, which may have no number yet.
func (v *Viewer) selectRow(row stream.Row) {
	v.unnumbered = &row
	v.selecting.Start(func(ctx context.Context, show func(func())) {
		sections := eventSections(row)
		number, known := v.view.RowNumber(row)
		show(func() {
			if ctx.Err() != nil {
				return
			}
			if v.showSelection(row, sections); known {
				v.unnumbered = nil
			} else {
				number = noRow
			}
			v.list.mark(number)
		})
	})
}

// numberSelection selects in the list a row that the index has since reached.
func (v *Viewer) numberSelection() {
	row := v.unnumbered
	v.numbering.Start(func(_ context.Context, show func(func())) {
		if number, known := v.view.RowNumber(*row); known {
			show(func() {
				if v.unnumbered == row {
					v.unnumbered = nil
					v.list.mark(number)
				}
			})
		}
	})
}

func (v *Viewer) showSelection(row stream.Row, sections []section) {
	v.selected, v.described = &row, row.Stream
	v.timeline.mark(row)
	v.details.event.set(sections)
	v.details.tabs.SelectIndex(eventTab)
}

func (v *Viewer) describeStream() {
	if v.described == nil || v.details.tabs.SelectedIndex() != streamTab {
		return
	}
	v.details.stream.set(streamSections(v.view, v.described, v.options.Describe(v.described)))
	setVisible(v.details.zoomToStream, len(v.view.Streams()) > 1 && len(v.described.CPUs) > 0)
}
