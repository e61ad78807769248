package window

import (
	"slices"

	"github.com/tracefin/tracefin/widgets"
)

// chooseLaterRun appends a trace to a tab, and compares the two.
func (w *Window) chooseLaterRun(t *tab) {
	w.chooseInputs("Compare with a later run", func(paths []string) {
		// The desktop's dialog leaves the user free to change or close tabs.
		if slices.Contains(w.tabs, t) {
			w.show(t)
			w.appendThen(paths, (*widgets.Viewer).Compare)
		}
	})
}
