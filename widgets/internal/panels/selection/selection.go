// Package selection is the pane beside the panels. It describes what is selected, a
// stream, the marked range and the marks.
package selection

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Page is one tab of the [Pane].
type Page int

// The pages, from the left.
const (
	SelectedPage Page = iota
	StreamPage
	TotalsPage
	MarksPage
	// Pages is their number.
	Pages
)

// Actions is what the buttons under a selection do.
type Actions struct {
	Why, GoToWaker func()
}

// Pane is the pages.
type Pane struct {
	Content fyne.CanvasObject

	host        panel.Host
	tabs        *container.AppTabs
	sheets      [MarksPage]*kit.Sheet
	marks       *fyne.Container
	buttons     *fyne.Container
	saysNoMarks bool
	// described is the stream on its page.
	described *workspace.Entry

	describing, totalling *worker.Worker
}

// New returns a pane that describes a stream, which may be nil.
func New(host panel.Host, first *workspace.Entry, actions Actions) *Pane {
	d := &Pane{host: host, described: first, marks: container.NewVBox(), describing: host.Workers().Worker(), totalling: host.Workers().Worker()}
	for i := range d.sheets {
		d.sheets[i] = kit.NewSheet()
	}
	d.buttons = container.NewHBox(
		kit.NewButton("Why?", theme.QuestionIcon(), "Explain what is selected (Y)", actions.Why),
		kit.NewButton("Go to the waker", theme.NavigateBackIcon(), "Select the event that woke its task (J)", actions.GoToWaker))
	d.buttons.Hide()
	d.tabs = container.NewAppTabs(
		container.NewTabItem("Selection", container.NewBorder(d.buttons, nil, nil, nil, d.sheets[SelectedPage].Content)),
		container.NewTabItem("Stream", d.sheets[StreamPage].Content), container.NewTabItem("Totals", d.sheets[TotalsPage].Content),
		container.NewTabItem("Marks", container.NewVScroll(d.marks)))
	d.Content = container.NewStack(kit.Strut(285), d.tabs) // With less, the last tabs fold into a menu.
	d.sheets[SelectedPage].Set([]kit.Section{{Text: "Click an event or a span to see what it is."}})
	d.Show(StreamPage)
	d.tabs.OnSelected = func(*container.TabItem) { d.Refresh() }
	return d
}

// Showing returns the page in front.
func (d *Pane) Showing() Page { return Page(d.tabs.SelectedIndex()) }

// Show brings a page to the front.
func (d *Pane) Show(page Page) { d.tabs.SelectIndex(int(page)) }

// Describe brings up a stream's page.
func (d *Pane) Describe(e *workspace.Entry) {
	d.described = e
	d.Show(StreamPage)
	d.Refresh()
}

// Update follows the selection and the markers.
func (d *Pane) Update(changes panel.Change) {
	w := d.host.Workspace()
	if changes.Has(panel.Selected) && w.Selected != nil {
		d.described = w.EntryOf(w.Selected.Stream)
	}
	if changes.Has(panel.Selected) && d.Showing() == SelectedPage || changes.Has(panel.Marked) && d.Showing() == TotalsPage {
		d.Refresh()
	}
}

// Refresh fills the page that is in front.
func (d *Pane) Refresh() {
	switch w := d.host.Workspace(); {
	case d.Showing() == StreamPage && d.described != nil:
		d.sheets[StreamPage].Set(streamSections(w.Whole(d.described), d.described.Label))
	case d.Showing() == TotalsPage:
		d.showTotals(w)
	case d.Showing() == SelectedPage && (w.Selected != nil || w.Clicked != nil):
		d.showSelected(w)
	}
}

func (d *Pane) showSelected(w *workspace.Workspace) {
	var sections []kit.Section
	if w.Clicked != nil {
		sections = append(sections, spanSection(w.Clicked, w.EntryOf(w.Clicked.Stream).Offset))
	}
	row, name, decor := w.Selected, "", w.Decor
	if row != nil {
		name = w.EntryOf(row.Stream).Label
	}
	d.describing.Start(func(_ context.Context, show func(func())) {
		if row != nil {
			sections = append(sections, eventSections(*row, name, decor)...)
		}
		show(func() {
			if d.sheets[SelectedPage].Set(sections); d.buttons.Hidden {
				d.buttons.Show()
				d.tabs.Refresh()
			}
		})
	})
}

func spanSection(c *painter.Picked, offset model.Time) kit.Section {
	unit := c.Stream.Unit
	section := kit.Section{Title: c.Label, Facts: []stream.Detail{
		{Name: "lasts", Value: unit.FormatDuration(c.End - c.Start)}, {Name: "from", Value: painter.FormatTime(unit, c.Start.Add(offset))},
	}}
	if c.PID > model.Idle {
		section.Facts = append(section.Facts, stream.Detail{Name: "of", Value: describe.Task(c.Stream.Tasks.Name(c.PID, c.End), c.PID)})
	}
	return section
}

func (d *Pane) showTotals(w *workspace.Workspace) {
	sheet, merged := d.sheets[TotalsPage], w.Merged
	span, marked := w.Marked()
	d.totalling.Cancel()
	switch {
	case !marked:
		sheet.Set([]kit.Section{{Text: "Drag along the ruler, or with Shift across the lanes, to total a range by task, CPU and event."}})
	case merged.Whole.Progress() < 1:
		sheet.Set([]kit.Section{{Text: "The totals follow once the trace has loaded."}})
	default:
		d.host.Start(d.totalling, "totalling", func(ctx context.Context, progress stream.Progress) func() {
			all, _ := merged.Graph.Breakdown(ctx, span, progress) // It fails only if cancelled.
			sections := totalsSections(merged.Whole, span, all, merged.Groups)
			return func() { sheet.Set(sections) }
		})
	}
}

// Release lets go of the trace.
func (d *Pane) Release() {
	d.described = nil
	d.SetMarks(nil)
}

// Mark is one line of the marks page.
type Mark struct {
	// Title and Note are printable.
	Title, Note string
	GoTo        func()
	Menu        func(at fyne.Position)
}

// SetMarks fills the marks page.
func (d *Pane) SetMarks(marks []Mark) {
	if len(marks) == 0 && d.saysNoMarks {
		return
	}
	d.marks.Objects, d.saysNoMarks = nil, len(marks) == 0
	for _, mark := range marks {
		title := &widget.Button{Text: kit.Line(mark.Title), OnTapped: mark.GoTo, Alignment: widget.ButtonAlignLeading, Importance: widget.LowImportance}
		d.marks.Add(container.NewBorder(nil, nil, nil, kit.NewMenuButton("Change or remove this mark", mark.Menu), container.NewHScroll(title)))
		if mark.Note != "" {
			d.marks.Add(&widget.Label{Text: kit.Paragraphs(mark.Note), Wrapping: fyne.TextWrapWord, TextStyle: fyne.TextStyle{Italic: true}})
		}
	}
	if len(marks) == 0 {
		d.marks.Add(&widget.Label{Text: "Select an event, then press 1 or 2 to put marker A or B on it, or B to bookmark it.", Wrapping: fyne.TextWrapWord})
	}
	d.marks.Refresh()
}
