package sqlpanel

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/sql"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
)

// Editor is where a query is typed, with a list of the words that can come next.
type Editor struct {
	Entry *kit.Entry
	Words *gridview.Widget

	// catalog is nil until the trace has been analysed.
	catalog *query.Catalog
	host    panel.Host
	run     func()
	// layer covers the panel, and box in it holds Words. A pop-up would take the keyboard.
	layer, box *fyne.Container
	border     *canvas.Rectangle
	// words can each stand for the bytes from start up to the caret.
	words []sql.Completion
	start int
	// isSetting is set while the text changes other than by typing.
	isSetting bool
}

func newEditor(host panel.Host, run func()) *Editor {
	e := &Editor{Entry: kit.NewEntry("SELECT ts, dur, comm FROM wait"), host: host, run: run, border: &canvas.Rectangle{}}
	e.Entry.MultiLine, e.Entry.Wrapping, e.Entry.TextStyle = true, fyne.TextWrapWord, fyne.TextStyle{Monospace: true}
	e.Entry.SetMinRowsVisible(1)
	e.Words = gridview.New(host, e.accept)
	e.Words.Bare = true
	e.box = container.NewWithoutLayout(e.border, e.Words)
	e.layer = container.NewWithoutLayout(e.box)
	e.box.Hide()
	e.Entry.OnKey, e.Entry.WantsTab = e.typedKey, e.box.Visible
	e.Entry.OnChanged = func(string) { e.suggest(false) }
	e.Entry.OnFocus = func(bool) { e.box.Hide() }
	return e
}

// caret counts the bytes before it.
func (e *Editor) caret() int {
	runes := []rune(e.Entry.Text)
	return len(string(runes[:min(e.Entry.CursorTextOffset(), len(runes))]))
}

// moveTo puts the caret after so many bytes. The toolkit counts in rows as they are wrapped.
func (e *Editor) moveTo(offset int) {
	entry := e.Entry
	wanted := utf8.RuneCountInString(entry.Text[:min(offset, len(entry.Text))])
	row, rowStart := 0, 0
	for entry.CursorColumn = 0; ; row++ {
		entry.CursorRow = row + 1
		next := entry.CursorTextOffset()
		if next <= rowStart || next > wanted {
			break
		}
		rowStart = next
	}
	entry.CursorRow, entry.CursorColumn = row, wanted-rowStart
	entry.Refresh()
}

// set takes any text, even from a stranger's session.
func (e *Editor) set(text string) {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, kit.Shorten(text, maxText))
	e.replace(text, len(text))
}

func (e *Editor) replace(text string, caret int) {
	e.isSetting = true
	e.Entry.SetText(text)
	e.moveTo(caret)
	e.isSetting = false
	e.box.Hide()
}

// insert types a word at the caret.
func (e *Editor) insert(word string) {
	text, caret := e.Entry.Text, e.caret()
	if caret > 0 && !strings.ContainsAny(text[caret-1:caret], " \n(.") {
		word = " " + word
	}
	e.replace(text[:caret]+word+text[caret:], caret+len(word))
	kit.TakeFocus(e.Entry)
}

// suggest lists words once one has been begun, or when asked.
func (e *Editor) suggest(asked bool) {
	if e.box.Hide(); e.catalog == nil || e.isSetting {
		return
	}
	text, caret := e.Entry.Text, e.caret()
	e.start, e.words = sql.Query{Catalog: e.catalog, Text: text}.Complete(caret)
	isBegun := e.start < caret || strings.HasSuffix(text[:caret], ".")
	if len(e.words) == 0 || !asked && (!isBegun || len(e.words) == 1 && strings.EqualFold(e.words[0].Word, text[e.start:caret])) {
		return
	}
	list := gridview.List{Headings: make([]query.Column, 2)}
	for _, word := range e.words {
		list.Rows = append(list.Rows, []model.Value{query.Text(word.Word), query.Text(word.About)})
	}
	e.Words.Set(list, query.Format{}, "")
	e.Words.Highlight(0)
	e.placeBox()
}

// placeBox puts the list under the caret, or beside the editor if the panel is too low for that.
func (e *Editor) placeBox() {
	const width, lineHeight, lines = 380, 20, 6
	driver := fyne.CurrentApp().Driver()
	origin := driver.AbsolutePositionForObject(e.Entry).Subtract(driver.AbsolutePositionForObject(e.layer))
	at := origin.Add(e.Entry.CursorPosition()).AddXY(0, theme.TextSize()*1.5)
	size := fyne.NewSize(width, float32(min(len(e.words), lines)*lineHeight+3))
	if at.Y+size.Height > e.layer.Size().Height {
		at = fyne.NewPos(origin.X+e.Entry.Size().Width, max(e.layer.Size().Height-size.Height, 0))
	}
	kit.Place(e.box, max(min(at.X, e.layer.Size().Width-width), 0), at.Y, size.Width, size.Height)
	kit.Place(e.Words, 1, 1, size.Width-2, size.Height-2)
	e.border.FillColor = kit.Palette().Muted
	e.border.Resize(size)
	kit.SetVisible(e.box, true)
}

func (e *Editor) accept(line int) {
	text, word := e.Entry.Text, e.words[line].Word
	if caret := e.caret(); e.start <= caret {
		e.replace(text[:e.start]+word+text[caret:], e.start+len(word))
	}
	kit.TakeFocus(e.Entry)
}

func (e *Editor) typedKey(key fyne.KeyName, held fyne.KeyModifier) bool {
	open, line := e.box.Visible(), e.Words.Chosen()
	switch {
	case key == fyne.KeyReturn && held != 0:
		e.box.Hide()
		e.run()
	case key == fyne.KeySpace && held == fyne.KeyModifierControl:
		e.suggest(true)
	case open && key == fyne.KeyDown:
		e.Words.Highlight(line + 1)
	case open && key == fyne.KeyUp:
		e.Words.Highlight(line - 1)
	// Enter after a whole word is meant to end the line.
	case open && (key == fyne.KeyTab || key == fyne.KeyReturn && line > 0):
		e.accept(line)
	case open && key == fyne.KeyEscape:
		e.box.Hide()
	case key == fyne.KeyEscape || key == fyne.KeyF6:
		e.host.TypedKey(&fyne.KeyEvent{Name: fyne.KeyF6})
	default:
		e.box.Hide()
		return false
	}
	return true
}
