package window

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/state"
)

// previewSize takes about a tenth of a second to parse in the slowest format.
const previewSize = 8 << 20

const previewWarning = "Preview of the start of the file. Events are missing, also from the times shown. Findings and tables come with the whole trace."

// startPreview shows the first bytes of a file in a tab of their own, if it is slow to
// open. ctx is the opening's.
func (w *Window) startPreview(ctx context.Context, path string, size int64) {
	// Not waited for at the end: a read from a dead network share never returns.
	go func() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(openingUpdate):
		}
		trace, err := loader.OpenPreview(ctx, path, size)
		if err != nil {
			return // The opening reports any fault of the file's.
		}
		w.post(func() {
			if ctx.Err() != nil {
				_ = trace.Close() // It was only read.
				return
			}
			w.preview = w.newPreview(absolute(path), trace)
			w.tabs = append(w.tabs, w.preview)
			// A dialog that the user is filling in would go with its tab.
			if w.hasDialog() {
				w.showTabBar()
			} else {
				w.show(w.preview)
			}
		})
	}()
}

func (w *Window) newPreview(path string, trace *loader.Trace) *tab {
	t := &tab{files: []string{path}, traces: []*loader.Trace{trace}, isPreview: true}
	options := w.viewerOptions(t)
	options.Preview = true
	t.viewer, _ = widgets.NewViewer(filesOf(trace, t.files), state.State{}, options) // Only a saved state has notes.
	warning := &widget.Label{Text: previewWarning, Importance: widget.WarningImportance, Truncation: fyne.TextTruncateEllipsis}
	t.content = container.NewBorder(warning, nil, nil, nil, t.viewer.Content())
	return t
}

// keepPlaceInPreview carries over the zoom, the markers and the selected event.
func (o *opening) keepPlaceInPreview() {
	if o.preview != nil {
		was := o.preview.viewer.State()
		o.State.View, o.State.MarkerA, o.State.MarkerB, o.State.Selected = was.View, was.MarkerA, was.MarkerB, was.Selected
	}
}
