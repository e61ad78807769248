// Package flamepanel is the panel of flame graphs: of samples, of time off the CPU, and of calls.
package flamepanel

import (
	"encoding/json"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/flameview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Name is the panel's.
const Name = "flame"

// Kind describes the panel.
var Kind = panel.Kind{Name: Name, Title: "Flame", Hint: "Flame graphs of samples, waits and calls", Key: "Ctrl+5", New: newPanel}

// view is a way to show a profile. Its values are kept in sessions.
type view int

const (
	topDownGraph view = iota
	bottomUpGraph
	topDownTree
	bottomUpTree
	around
)

var viewTitles = []string{"Flame graph", "Bottom-up graph", "Top-down tree", "Bottom-up tree", "Callers and callees"}

// choices is what the user has chosen, as a session keeps it.
type choices struct {
	// Kind is "" for the first that the trace has.
	Kind flame.Kind `json:"kind,omitempty"`
	// Event is what the samples count, or "".
	Event string `json:"event,omitempty"`
	View  view   `json:"view,omitempty"`
	// PID is a task, or with Process set a process. Zero is all.
	PID     model.PID `json:"pid,omitempty"`
	Process bool      `json:"process,omitempty"`
	Search  string    `json:"search,omitempty"`
}

// Panel is a bar of choices, a line on what is shown, and the graph or the tree.
type Panel struct {
	Kinds, Views            *widget.Select
	Search                  *kit.Entry
	Graph, Callers, Callees *flameview.Graph
	Outline                 *Outline

	host                  panel.Host
	content               *fyne.Container
	tasks, event, missing *kit.Button
	matched, status, hint *widget.Label
	sides                 *container.Split
	sideTitles            [2]*widget.Label

	choices
	// profile is nil while there is none. heading says what it is of.
	profile *flame.Profile
	heading string
	// function is that of the frame that was selected last.
	function *flame.Function
	// trees holds those in sight.
	trees []*flame.Tree
	// marked is the number of streams whose timelines have a frame's times.
	marked int

	building, arranging, timing, listing *worker.Worker
	isBuilding                           bool
	rested                               time.Time
}

func newPanel(host panel.Host) panel.Panel {
	workers := host.Workers()
	p := &Panel{host: host, building: workers.Worker(), arranging: workers.Worker(), timing: workers.Worker(), listing: workers.Worker()}
	p.Search = flameview.NewSearch(func(text string) {
		p.choices.Search = text
		p.arrange(p.trees)
	}, func() { host.Window().Canvas().Focus(p.Stops()[0]) })
	actions := flameview.Actions{Chose: p.choose, ShowAround: p.showAround, Search: p.Search, Summary: func() string { return p.heading }}
	p.Graph, p.Callers, p.Callees, p.Outline = flameview.New(host, actions), flameview.New(host, actions), flameview.New(host, actions), newOutline(p)
	p.status, p.hint = &widget.Label{Truncation: fyne.TextTruncateEllipsis}, &widget.Label{Wrapping: fyne.TextWrapWord, Importance: widget.LowImportance}
	p.missing = kit.NewButton("", theme.WarningIcon(), "List the files that have no symbols, and say where they are", func() { host.AskForSymbols(p.profile.Missing) })
	side := func(i int, graph *flameview.Graph) fyne.CanvasObject {
		p.sideTitles[i] = &widget.Label{Truncation: fyne.TextTruncateEllipsis, TextStyle: fyne.TextStyle{Bold: true}}
		return container.NewBorder(p.sideTitles[i], nil, nil, nil, graph)
	}
	p.sides = container.NewHSplit(side(0, p.Callers), side(1, p.Callees))
	p.content = container.NewBorder(p.newBar(), container.NewBorder(nil, nil, nil, p.missing, p.status), nil, nil,
		container.NewStack(p.Graph, p.Outline.Widget, p.sides, p.hint))
	p.say("")
	return p
}

func (p *Panel) newBar() fyne.CanvasObject {
	p.Kinds = &widget.Select{Options: flameview.KindTitles, PlaceHolder: flameview.KindTitles[2], OnChanged: func(title string) {
		p.Kind = flameview.Kinds[slices.Index(flameview.KindTitles, title)]
		p.build()
	}}
	p.Views = &widget.Select{Options: viewTitles, Selected: viewTitles[0], PlaceHolder: viewTitles[around], OnChanged: func(title string) {
		p.View = view(slices.Index(viewTitles, title))
		p.arrange(nil)
	}}
	p.tasks = kit.NewButton(allTasks, theme.MenuDropDownIcon(), "Choose a task or a process", p.pickTask)
	p.event = kit.NewButton("", theme.MenuDropDownIcon(), "Choose what the samples count", p.pickEvent)
	p.matched = &widget.Label{}
	return container.NewBorder(nil, nil, container.NewHBox(p.Kinds, p.event, p.Views, p.tasks), p.matched, p.Search)
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable {
	stops := []fyne.Focusable{p.Kinds, p.Views, p.Search}
	switch {
	case p.Outline.Visible():
		return slices.Insert(stops, 0, fyne.Focusable(p.Outline.Widget))
	case p.sides.Visible():
		return slices.Insert(stops, 0, fyne.Focusable(p.Callers), fyne.Focusable(p.Callees))
	default:
		return slices.Insert(stops, 0, fyne.Focusable(p.Graph))
	}
}

// Release completes [panel.Panel].
func (p *Panel) Release() { p.say("") }

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	if p.choices == (choices{}) {
		return nil
	}
	saved, _ := json.Marshal(p.choices) // It holds only texts and numbers.
	return saved
}

// Restore completes [panel.Keeper].
func (p *Panel) Restore(saved json.RawMessage) {
	var c choices
	if json.Unmarshal(saved, &c) != nil || c.View < 0 || c.View > around || c.PID < 0 || c.Kind != "" && !slices.Contains(flameview.Kinds, c.Kind) {
		c = choices{}
	}
	c.Search = kit.Line(c.Search)
	p.choices, p.Views.Selected, p.Search.Text = c, viewTitles[c.View], c.Search
	p.Views.Refresh()
	p.Search.Refresh()
}

// Update makes the profile again. While the tables still grow, it takes a small part of the time.
func (p *Panel) Update(changes panel.Change) {
	asked := changes.Has(panel.Streams | panel.Filters | panel.Marked)
	if asked || changes.Has(panel.Tables) && (p.host.Workspace().TablesNote() == "" || !p.isBuilding && time.Now().After(p.rested)) {
		p.build()
	}
}

// say shows a sentence in place of a profile.
func (p *Panel) say(sentence string) {
	p.arranging.Cancel()
	p.profile, p.trees, p.heading = nil, nil, ""
	p.show(nil)
	p.hint.SetText(kit.Paragraphs(sentence))
	p.showButtons()
}

func (p *Panel) showButtons() {
	kit.SetVisible(p.event, p.profile != nil && len(p.profile.Events) > 1)
	kit.SetVisible(p.missing, p.profile != nil && len(p.profile.Missing) > 0)
	if p.profile != nil {
		p.event.SetText(kit.Name(p.profile.Event))
		p.missing.SetText("No symbols for " + describe.Count(int64(len(p.profile.Missing)), "file") + "…")
	}
	p.status.SetText(kit.Line(p.heading))
	p.content.Refresh()
}
