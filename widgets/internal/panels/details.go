// Package panels holds the bars and panes around the timeline and the list.
// Each shows what it is given and reports what the user does.
package panels

import (
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// Tab is one page of the [Details].
type Tab int

// The pages, from the left.
const (
	EventTab Tab = iota
	StreamTab
	TotalsTab
	MarksTab
)

// Details is the pane beside the list.
type Details struct {
	Content fyne.CanvasObject
	Tabs    *container.AppTabs
	// Sheets holds the pages of text, by their Tab.
	Sheets [MarksTab]*kit.Sheet
	Marks  *fyne.Container
}

// NewDetails returns a pane with nothing in it yet.
func NewDetails() *Details {
	d := &Details{Tabs: container.NewAppTabs(), Marks: container.NewVBox()}
	for i, title := range []string{"Event", "Stream", "Totals"} {
		d.Sheets[i] = kit.NewSheet()
		d.Tabs.Append(container.NewTabItem(title, d.Sheets[i].Content))
	}
	d.Tabs.Append(container.NewTabItem("Marks", container.NewVScroll(d.Marks)))
	d.Content = container.NewStack(kit.Strut(260), d.Tabs) // With less, the last tabs fold into a menu.
	d.Sheets[EventTab].Set([]kit.Section{{Text: "Click an event in the timeline or the list to see its fields."}})
	return d
}

// Showing returns the page in front.
func (d *Details) Showing() Tab { return Tab(d.Tabs.SelectedIndex()) }

// Show brings a page to the front.
func (d *Details) Show(tab Tab) { d.Tabs.SelectIndex(int(tab)) }

// Mark is one line of the marks page.
type Mark struct {
	// Title and Note are printable.
	Title, Note string
	GoTo        func()
	Menu        func(at fyne.Position)
}

// SetMarks fills the marks page.
func (d *Details) SetMarks(marks []Mark) {
	d.Marks.Objects = nil
	for _, mark := range marks {
		title := &widget.Button{Text: kit.Line(mark.Title), OnTapped: mark.GoTo, Alignment: widget.ButtonAlignLeading, Importance: widget.LowImportance}
		d.Marks.Add(container.NewBorder(nil, nil, nil, menuButton("Change or remove this mark", mark.Menu), container.NewHScroll(title)))
		if mark.Note != "" {
			d.Marks.Add(&widget.Label{Text: kit.Paragraphs(mark.Note), Wrapping: fyne.TextWrapWord, TextStyle: fyne.TextStyle{Italic: true}})
		}
	}
	if len(marks) == 0 {
		d.Marks.Add(&widget.Label{Text: "Select an event, then press 1 or 2 to put marker A or B on it, or B to bookmark it.", Wrapping: fyne.TextWrapWord})
	}
	d.Marks.Refresh()
}

// EventSections describes a row of the named stream. It may load symbols, so it
// belongs off the UI thread.
func EventSections(row stream.Row, streamName string, decor *engine.Decor) []kit.Section {
	where := []stream.Detail{
		{Name: "time", Value: painter.FormatTime(row.Stream.Unit, row.Time)},
		{Name: "where", Value: streamName + ", " + describe.CPU(row.CPU)},
	}
	if row.PID != model.NoPID {
		where = append(where, stream.Detail{Name: "task", Value: fmt.Sprintf("%s (pid %d)", model.Printable(row.Comm), row.PID)})
	}
	if flags := row.Flags(); flags != "" {
		where = append(where, stream.Detail{Name: "flags", Value: flags})
	}
	var fields []stream.Detail
	for i, field := range row.Type.Decoder.Fields() {
		if value := row.Type.Decoder.Value(row.Payload, i); value.Kind() != model.KindNone {
			fields = append(fields, stream.Detail{Name: field.Name, Value: fieldText(value)})
		}
	}
	sections := []kit.Section{{Title: row.Type.FullName(), Facts: where}}
	dressed := decor.Decorate(&row)
	if len(dressed.Derived)+len(dressed.Notes) > 0 || dressed.Text != "" {
		made := kit.Section{Title: "From plugins", Text: strings.TrimSpace(dressed.Text + "\n" + strings.Join(dressed.Notes, "\n"))}
		for _, field := range dressed.Derived {
			made.Facts = append(made.Facts, stream.Detail{Name: field.Name, Value: fieldText(field.Value)})
		}
		sections = append(sections, made)
	}
	if len(fields) > 0 {
		sections = append(sections, kit.Section{Title: "Fields", Facts: fields})
	}
	if text := row.Text(); text != "" {
		sections = append(sections, kit.Section{Title: "Text", Text: text})
	}
	return sections
}

// fieldText adds hexadecimal to a number too large to be a mere count, and lets
// an array wrap between its elements.
func fieldText(value model.Value) string {
	switch text := value.String(); {
	case value.Kind() == model.KindUint && value.Uint() >= 1<<32:
		return text + " (0x" + strconv.FormatUint(value.Uint(), 16) + ")"
	case value.Kind() == model.KindArray:
		return strings.ReplaceAll(strings.Trim(text, "{}"), ",", ", ")
	default:
		return strings.TrimSuffix(text, "\n")
	}
}

// StreamSections describes the one stream of a view.
func StreamSections(view *stream.View, name string) []kit.Section {
	s := view.Streams()[0]
	sections := []kit.Section{{Title: name, Facts: describe.Stream(view, s)}}
	if counts := view.TypeCounts(s); len(counts) > 0 {
		sections = append(sections, typeSection("Events by type", counts))
	}
	return sections
}

func typeSection(title string, counts []stream.TypeCount) kit.Section {
	return topSection(title, len(counts), func(i int) stream.Detail {
		return stream.Detail{Name: humanize.Comma(counts[i].Events), Value: counts[i].Type.Name}
	})
}

// topSection lists the first few of n facts. The toolkit lays out hundreds slowly.
func topSection(title string, n int, fact func(i int) stream.Detail) kit.Section {
	const most = 32
	section := kit.Section{Title: title}
	for i := range min(n, most) {
		section.Facts = append(section.Facts, fact(i))
	}
	if n > most {
		section.Text = fmt.Sprintf("and %s more", humanize.Comma(int64(n-most)))
	}
	return section
}
