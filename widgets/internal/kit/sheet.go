package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Section is a title over some named facts and a paragraph. Any may be empty.
type Section struct {
	Title string
	Facts []stream.Detail
	Text  string
}

// Sheet is a scrolling page of sections, whose values can be selected and copied.
type Sheet struct {
	Content fyne.CanvasObject
	// Plain, if set before the first contents, keeps the values from being selected.
	Plain bool
	page  *fyne.Container
	// sections are kept and filled again: stepping through events would otherwise
	// make and lay out dozens of widgets for each.
	sections []*sectionView
	shown    []Section
}

type sectionView struct {
	box         *fyne.Container
	title, text denseLabel
	form        *fyne.Container
	// cells holds a name and a value for each fact there has been room for.
	cells []denseLabel
}

// NewSheet returns an empty sheet.
func NewSheet() *Sheet {
	s := &Sheet{page: container.New(layout.NewCustomPaddedVBoxLayout(8))}
	margins := container.New(layout.NewCustomPaddedLayout(4, 4, 8, 12), s.page)
	s.Content = container.NewVScroll(margins)
	return s
}

// Set replaces the sheet's contents, which need not be printable, and must not be changed afterwards.
func (s *Sheet) Set(sections []Section) {
	same := func(a, b Section) bool {
		return a.Title == b.Title && a.Text == b.Text && slices.Equal(a.Facts, b.Facts)
	}
	if slices.EqualFunc(sections, s.shown, same) {
		return
	}
	s.shown = sections
	for len(s.sections) < len(sections) {
		view := &sectionView{title: dense(&widget.Label{}), text: newValueLabel(!s.Plain), form: container.New(layout.NewFormLayout())}
		view.title.TextStyle.Bold, view.title.Truncation = true, fyne.TextTruncateEllipsis
		view.box = container.NewVBox(view.title.box, view.form, view.text.box)
		s.sections = append(s.sections, view)
	}
	s.page.Objects = s.page.Objects[:0]
	for i, one := range sections {
		s.sections[i].set(one)
		s.page.Objects = append(s.page.Objects, s.sections[i].box)
	}
	s.page.Refresh()
	// A wrapped label knows its height only once it has been given its width.
	s.Content.Refresh()
}

func (v *sectionView) set(one Section) {
	v.title.Text, v.title.box.Hidden = Line(one.Title), one.Title == ""
	v.text.Text, v.text.box.Hidden = Paragraphs(one.Text), one.Text == ""
	for len(v.cells) < 2*len(one.Facts) {
		v.cells = append(v.cells, dense(&widget.Label{Importance: widget.LowImportance}), newValueLabel(v.text.Selectable))
	}
	v.form.Objects, v.form.Hidden = v.form.Objects[:0], len(one.Facts) == 0
	for i, fact := range one.Facts {
		v.cells[2*i].Text, v.cells[2*i+1].Text = model.Printable(Shorten(fact.Name, 24))+"   ", Paragraphs(fact.Value)
		v.form.Objects = append(v.form.Objects, v.cells[2*i].box, v.cells[2*i+1].box)
	}
}

// denseLabel has rows as close as the event list's. A theme of its own would do
// that too, but the toolkit never frees what it has overridden.
type denseLabel struct {
	*widget.Label
	box *fyne.Container
}

func dense(label *widget.Label) denseLabel {
	inset := -theme.InnerPadding()
	return denseLabel{label, container.New(layout.NewCustomPaddedLayout(inset, inset, inset, inset), label)}
}

func newValueLabel(selectable bool) denseLabel {
	return dense(&widget.Label{Wrapping: fyne.TextWrapWord, Selectable: selectable})
}
