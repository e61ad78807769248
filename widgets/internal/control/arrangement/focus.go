package arrangement

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/control/panes"
)

// Focus gives the keyboard to the panel in front.
func (l *Layout) Focus() {
	stops := l.tab.Dock.Stops()
	if len(stops) == 0 {
		stops = []fyne.Focusable{l.panes.Active.Timeline}
	} else if slices.ContainsFunc(l.panes.All, func(p *panes.Pane) bool { return stops[0] == p.List }) {
		stops = []fyne.Focusable{l.panes.Active.List}
	}
	l.tab.Window.Canvas().Focus(stops[0])
}

// stops returns the widgets in sight that take the keyboard.
func (l *Layout) stops() (stops []fyne.Focusable) {
	for _, p := range l.panes.All {
		if !l.maximised {
			stops = append(stops, p.Timeline)
		}
	}
	return append(stops, l.tab.Dock.Stops()...)
}

func (l *Layout) cycleFocus() {
	stops := l.stops()
	if len(stops) == 0 {
		return
	}
	canvas := l.tab.Window.Canvas()
	canvas.Focus(stops[(slices.Index(stops, canvas.Focused())+1)%len(stops)])
}
