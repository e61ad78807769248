package bars

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// SearchActions is what a search bar can ask for.
type SearchActions struct {
	// Find starts the search if it is a new one, and goes to the next hit. One
	// with no text ends the search.
	Find  func(search workspace.Search, backwards bool)
	Leave func()
}

// SearchBar is the entry for a search, its options and its count.
type SearchBar struct {
	Content fyne.CanvasObject
	Entry   *kit.Entry
	// Column and Mode choose where and how to search.
	Column, Mode *widget.Select
	Count        *widget.Label
	// columns holds the name of each of Column's options.
	columns []string
}

// NewSearchBar returns an empty search bar.
func NewSearchBar(actions SearchActions) *SearchBar {
	b := &SearchBar{Entry: kit.NewEntry("Find"), Count: &widget.Label{Alignment: fyne.TextAlignCenter}, columns: []string{""}}
	titles := []string{"Any text"}
	for _, column := range painter.Columns() {
		if column.Name != painter.RowColumn {
			titles, b.columns = append(titles, column.Title), append(b.columns, column.Name)
		}
	}
	modes := []string{string(workspace.Contains), string(workspace.Equals), string(workspace.Matches), string(workspace.Lacks)}
	again := func(string) {
		if b.Entry.Text != "" {
			actions.Find(b.Search(), false)
		}
	}
	b.Column = &widget.Select{Options: titles, Selected: titles[0], PlaceHolder: titles[0], OnChanged: again}
	b.Mode = &widget.Select{Options: modes, Selected: modes[0], PlaceHolder: modes[0], OnChanged: again}
	b.Entry.OnChanged = func(text string) {
		if text == "" {
			actions.Find(workspace.Search{}, false)
		}
	}
	b.Entry.OnKey = func(key fyne.KeyName, held fyne.KeyModifier) bool {
		switch key {
		case fyne.KeyReturn:
			actions.Find(b.Search(), held == fyne.KeyModifierShift)
		case fyne.KeyEscape:
			actions.Leave()
		default:
			return false
		}
		return true
	}
	step := func(icon fyne.Resource, hint string, backwards bool) fyne.CanvasObject {
		return kit.NewButton("", icon, hint, func() { actions.Find(b.Search(), backwards) })
	}
	b.Content = container.NewBorder(nil, nil, container.NewHBox(b.Column, b.Mode),
		container.New(layout.NewCustomPaddedHBoxLayout(0), b.Count,
			step(theme.MoveUpIcon(), "Previous hit (Shift+N)", true), step(theme.MoveDownIcon(), "Next hit (N)", false)), b.Entry)
	return b
}

// Search returns what the bar asks for.
func (b *SearchBar) Search() workspace.Search {
	if b.Entry.Text == "" {
		return workspace.Search{}
	}
	return workspace.Search{Text: b.Entry.Text, Column: b.columns[max(b.Column.SelectedIndex(), 0)], Mode: workspace.Mode(b.Mode.Selected)}
}

// SetCount says how many hits there are.
func (b *SearchBar) SetCount(text string) {
	if text != b.Count.Text {
		b.Count.Text = text
		b.Content.Refresh()
	}
}
