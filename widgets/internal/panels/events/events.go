// Package events is the panel that lists the events: in one list, or in a split view one for each stream.
package events

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/panel"
)

// Name is the panel's.
const Name = "events"

// Kind describes the panel.
var Kind = panel.Kind{
	Name: Name, Title: "Events", Hint: "Every event that passes the filters", Key: "Ctrl+2",
	New: func(panel.Host) panel.Panel { return &Panel{grid: container.NewGridWithColumns(1)} },
}

// Panel holds the lists, which keep themselves up to date.
type Panel struct {
	grid  *fyne.Container
	stops []fyne.Focusable
}

// SetLists replaces the lists, from the top down.
func (p *Panel) SetLists(lists []*eventlist.Widget) {
	p.grid.Objects, p.stops = nil, nil
	for _, list := range lists {
		p.grid.Objects, p.stops = append(p.grid.Objects, list), append(p.stops, list)
	}
	p.grid.Refresh()
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.grid }

// Update completes [panel.Panel].
func (p *Panel) Update(panel.Change) {}

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable { return p.stops }

// Release completes [panel.Panel].
func (p *Panel) Release() { p.SetLists(nil) }
