package bars

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// StreamActions is what the streams panel can ask for.
type StreamActions struct {
	SetShown func(e *workspace.Entry, shown bool)
	Move     func(e *workspace.Entry, step int)
	Describe func(*workspace.Entry)
	Menu     func(*workspace.Entry, fyne.Position)
}

// Streams is the panel that lists a workspace's streams.
type Streams struct {
	Content fyne.CanvasObject
	list    *widget.List
}

// NewStreams returns the panel. current returns nil once the tab is closed.
func NewStreams(current func() *workspace.Workspace, actions StreamActions, footer fyne.CanvasObject) *Streams {
	count := func() int {
		if w := current(); w != nil {
			return len(w.Entries)
		}
		return 0
	}
	s := &Streams{}
	s.list = widget.NewList(count, func() fyne.CanvasObject { return newStreamRow(current, actions) },
		func(i widget.ListItemID, object fyne.CanvasObject) {
			if row, ok := object.(*streamRow); ok && i < count() {
				row.show(current(), i)
			}
		})
	s.list.OnSelected = func(i widget.ListItemID) {
		s.list.UnselectAll()
		actions.Describe(current().Entries[i])
	}
	s.Content = container.NewBorder(nil, nil, nil, widget.NewSeparator(), container.NewBorder(kit.Strut(250), footer, nil, nil, s.list))
	return s
}

// Refresh shows the workspace as it now is.
func (s *Streams) Refresh() {
	if s.Content.Visible() {
		s.list.Refresh()
	}
}

type streamRow struct {
	widget.BaseWidget
	position    int
	content     fyne.CanvasObject
	stripe      *canvas.Rectangle
	shown       *widget.Check
	name, facts *widget.Label
}

func newStreamRow(current func() *workspace.Workspace, actions StreamActions) *streamRow {
	r := &streamRow{
		stripe: &canvas.Rectangle{}, name: &widget.Label{TextStyle: fyne.TextStyle{Bold: true}, Truncation: fyne.TextTruncateEllipsis},
		facts: &widget.Label{Text: "\n", SizeName: theme.SizeNameCaptionText, Truncation: fyne.TextTruncateEllipsis},
	}
	entry := func() *workspace.Entry { return current().Entries[r.position] }
	r.shown = widget.NewCheck("", func(shown bool) { actions.SetShown(entry(), shown) })
	r.stripe.SetMinSize(fyne.NewSize(4, 0))
	mover := func(icon fyne.Resource, hint string, step int) fyne.CanvasObject {
		return kit.NewButton("", icon, hint, func() { actions.Move(entry(), step) })
	}
	buttons := container.New(layout.NewCustomPaddedHBoxLayout(0),
		mover(theme.MoveUpIcon(), "Move this stream up", -1), mover(theme.MoveDownIcon(), "Move this stream down", 1),
		kit.NewMenuButton("Shift, fold or zoom to this stream", func(at fyne.Position) { actions.Menu(entry(), at) }))
	r.content = container.NewBorder(nil, nil, r.stripe, nil, container.New(layout.NewCustomPaddedVBoxLayout(-8),
		container.NewBorder(nil, nil, r.shown, buttons, r.name), r.facts))
	r.ExtendBaseWidget(r)
	return r
}

func (r *streamRow) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(r.content) }

func (r *streamRow) show(w *workspace.Workspace, position int) {
	entry := w.Entries[position]
	totals := w.Whole(entry).Totals()
	counts, clock := []string{describe.Count(totals.Events, "event")}, []string{}
	if totals.Losses > 0 {
		counts = append(counts, describe.Losses(totals))
	}
	if entry.Source.Clock != "" {
		clock = append(clock, describe.Clock(entry.Source))
	}
	if entry.Offset != 0 {
		clock = append(clock, describe.Shift(entry.Source.Unit, entry.Offset))
	}
	r.position, r.stripe.FillColor, r.shown.Checked, r.name.Text = position, painter.StreamColor(entry.Color), !entry.Hidden, kit.Name(entry.Label)
	r.facts.Text = strings.Join(counts, " · ") + "\n" + kit.Name(strings.Join(clock, " · "))
	r.Refresh()
}
