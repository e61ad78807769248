package tablespanel

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// toolbar reads as the question: wait, as groups, by comm, of dur.
type toolbar struct {
	table, view, by, of, scale, group, latest *kit.Button
	search                                    *kit.Entry
	row                                       *fyne.Container
}

func (p *Panel) buildToolbar() fyne.CanvasObject {
	dropdown := func(hint string, tapped func()) *kit.Button {
		b := kit.NewButton("", theme.MenuDropDownIcon(), hint, tapped)
		b.IconPlacement = widget.ButtonIconTrailingText
		return b
	}
	p.table = dropdown("Choose a table, or a type of event", p.pickTable)
	p.view = dropdown("Show its rows, its groups or a chart", p.pickView)
	p.by = dropdown("Choose the columns to group by", p.pickBy)
	p.of = dropdown("Choose the column to measure", p.pickOf)
	p.scale = kit.NewButton("", nil, "Switch between a logarithmic and a linear scale", func() { p.edit(func(q *question) { q.Linear = !q.Linear }) })
	p.group = kit.NewButton("", theme.CancelIcon(), "Take all the groups again", func() {
		p.key = nil
		p.ask()
	})
	p.group.IconPlacement = widget.ButtonIconTrailingText
	p.latest = kit.NewButton("Update", theme.ViewRefreshIcon(), "Take in what has been captured since", p.ask)
	p.search = kit.NewEntry("Search these rows")
	p.search.OnChanged = func(text string) {
		if text != p.question.Search {
			p.edit(func(q *question) { q.Search = text })
		}
	}
	p.search.OnKey = func(key fyne.KeyName, _ fyne.KeyModifier) bool {
		leaves := key == fyne.KeyEscape || key == fyne.KeyReturn
		if leaves {
			p.host.Window().Canvas().Focus(p.Stops()[0])
		}
		return leaves
	}
	p.row = container.New(layout.NewCustomPaddedHBoxLayout(0), p.table, p.view, p.by, p.of, p.scale, p.group, p.latest)
	return container.NewBorder(nil, nil, nil, container.NewStack(kit.Strut(170), p.search), container.NewHScroll(p.row))
}

// current returns the question, with what was chosen for the user filled in.
func (p *Panel) current() question {
	if p.question.isZero() && p.answer != nil {
		return p.answer.question
	}
	return p.question
}

func (p *Panel) edit(change func(*question)) {
	p.question = p.current()
	change(&p.question)
	p.ask()
}

func (p *Panel) showQuestion() {
	q := p.current()
	p.table.SetText(kit.Name(cmp.Or(q.Table, "Table")))
	p.view.SetText(kit.Name("as " + string(cmp.Or(q.View, groupsView))))
	p.by.SetText(kit.Name("by " + cmp.Or(strings.Join(q.By, ", "), "nothing")))
	p.of.SetText(kit.Name("of " + cmp.Or(q.Of, "no column")))
	if p.scale.SetText("logarithmic"); q.Linear {
		p.scale.SetText("linear")
	}
	hasKey := len(p.key) > 0 && p.answer != nil && p.answer.err == nil && len(p.answer.by) == len(p.key)
	if hasKey {
		p.group.SetText(kit.Name("only " + p.answer.keyText(p.key)))
	}
	if p.search.Text != q.Search {
		p.search.SetText(q.Search)
	}
	kit.SetVisible(p.by, q.View != rowsView && !q.View.isChart())
	kit.SetVisible(p.of, q.View != rowsView)
	kit.SetVisible(p.scale, q.View.isChart())
	kit.SetVisible(p.group, hasKey)
	kit.SetVisible(p.latest, p.host.Workspace().Live)
	p.row.Refresh()
}

func (p *Panel) pickTable() {
	if p.answer == nil {
		return
	}
	tables := slices.DeleteFunc(p.answer.catalog.Tables(), func(t *query.Table) bool { return t.Size() == 0 })
	items := make([]prompt.Item, len(tables))
	for i, t := range tables {
		if items[i] = (prompt.Item{Label: t.Name, Detail: kit.Shorten(t.About, 50)}); t.IsOfEvents() {
			items[i].Detail = describe.Count(t.Size(), "event")
		}
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Show a table", Items: items, Chosen: func(i int) {
		p.key = nil
		p.edit(func(q *question) { *q = about(tables[i], q.View) })
	}})
}

func (p *Panel) pickView() {
	var items []*fyne.MenuItem
	for _, v := range views {
		items = append(items, &fyne.MenuItem{Label: strings.ToUpper(string(v[:1])) + string(v[1:]), Checked: v == p.current().View, Action: func() {
			if p.answer != nil {
				p.edit(func(q *question) { q.View = v })
			}
		}})
	}
	kit.ShowMenu(p.view, kit.Below(p.view), items)
}

// columnItems lists the table's columns that pass a test. It is empty while there is no table.
func (p *Panel) columnItems(passes func(query.Column) bool) (items []prompt.Item) {
	if p.answer == nil || p.answer.table == nil {
		return nil
	}
	for _, c := range p.answer.table.Columns() {
		if passes(c) {
			items = append(items, prompt.Item{Label: c.Name, Detail: kit.Shorten(c.About, 50)})
		}
	}
	return items
}

func (p *Panel) pickBy() {
	items := p.columnItems(func(query.Column) bool { return true })
	if len(items) == 0 {
		return
	}
	for i := range items {
		items[i].Ticked = slices.Contains(p.answer.by, i) && p.answer.err == nil
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Group by", Items: items, Actions: []prompt.Action{{Label: "Group", Run: func(ticked []int) {
		var by []string
		for _, i := range ticked {
			by = append(by, items[i].Label)
		}
		p.key = nil
		p.edit(func(q *question) { q.By = by })
	}}}})
}

func (p *Panel) pickOf() {
	items := p.columnItems(func(c query.Column) bool { return !c.IsText() })
	if len(items) == 0 {
		return
	}
	items = append(items, prompt.Item{Label: "no column", Detail: "only count the rows"})
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Measure", Items: items, Chosen: func(i int) {
		p.edit(func(q *question) {
			if q.Of = items[i].Label; i == len(items)-1 {
				q.Of = ""
			}
		})
	}})
}
