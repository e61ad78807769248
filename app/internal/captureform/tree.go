package captureform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// eventTree is the column of a machine's events, by system.
type eventTree struct {
	content fyne.CanvasObject
	chosen  *instances
	search  *widget.Entry
	tree    *widget.Tree
	// notice covers the tree while that has nothing to show.
	notice  *fyne.Container
	message *widget.Label
	ask     *widget.Button

	events []string
	// children holds what the search finds: the systems under "", and each one's events.
	children   map[string][]string
	stopAsking context.CancelFunc
}

func newEventTree(chosen *instances, list func()) *eventTree {
	t := &eventTree{chosen: chosen, stopAsking: func() {}}
	t.search = newEntry("Search, or type a name and press Enter", t.narrow)
	t.search.OnSubmitted = func(string) { t.addTyped() }
	t.tree = widget.NewTree(func(id string) []string { return t.children[id] }, func(id string) bool { return !strings.Contains(id, ":") },
		func(bool) fyne.CanvasObject { return widget.NewCheck("", nil) }, t.fillRow)
	t.tree.HideSeparators, t.tree.OnSelected = true, func(id string) {
		t.tree.UnselectAll()
		t.tree.ToggleBranch(id)
	}
	t.message = &widget.Label{Wrapping: fyne.TextWrapWord, Selectable: true}
	t.ask = widget.NewButtonWithIcon("List the machine's events", theme.ListIcon(), list)
	t.notice = container.NewStack(container.NewVScroll(container.NewVBox(t.message, container.NewCenter(t.ask))))
	again := prompt.NewButton("", theme.ViewRefreshIcon(), "Ask the machine for its events, tracers and clocks", list)
	t.content = container.NewBorder(container.NewBorder(nil, nil, nil, again, t.search), nil, nil, nil, t.tree, t.notice)
	t.say("The presets need no list. To choose among all the events, ask the machine for them; that may take its password.")
	return t
}

func (t *eventTree) say(text string) {
	t.stopAsking()
	t.events, t.children = nil, nil
	t.showNotice(text, true)
}

func (t *eventTree) showNotice(text string, offerList bool) {
	t.message.SetText(text)
	setVisible(text != "", t.notice)
	setVisible(text == "", t.tree)
	setVisible(offerList, t.ask)
	t.content.Refresh()
}

func (t *eventTree) startAsking() (ctx context.Context) {
	t.stopAsking()
	ctx, t.stopAsking = context.WithCancel(context.Background())
	t.events = nil
	t.showNotice("Asking the machine…", false)
	return ctx
}

func (t *eventTree) show(catalog capture.Catalog) {
	t.events = slices.DeleteFunc(printable(catalog.Events), func(event string) bool { return strings.Index(event, ":") < 1 })
	if t.narrow(); len(t.events) == 0 {
		t.say("This kernel has no events. It needs CONFIG_EVENT_TRACING.")
	}
}

func (t *eventTree) narrow() {
	if len(t.events) == 0 {
		return
	}
	words := strings.Fields(strings.ToLower(t.search.Text))
	t.children = map[string][]string{}
	for _, event := range t.events {
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(event), word) }) {
			continue
		}
		system, _, _ := strings.Cut(event, ":")
		if t.children[system] == nil {
			t.children[""] = append(t.children[""], system)
		}
		t.children[system] = append(t.children[system], event)
	}
	if t.tree.CloseAllBranches(); len(words) > 0 {
		t.tree.OpenAllBranches()
	}
	t.tree.ScrollToTop()
	if len(t.children) == 0 {
		t.showNotice("No event has that in its name. Enter adds it as it is typed, which may be a glob.", false)
	} else {
		t.showNotice("", false)
	}
}

// addTyped adds the one event that is found, or else the text itself.
func (t *eventTree) addTyped() {
	name := typed(t.search)
	if systems := t.children[""]; len(systems) == 1 && len(t.children[systems[0]]) == 1 {
		name = t.children[systems[0]][0]
	}
	if name != "" {
		t.chosen.edit(func(in *capture.Instance) { tick(in, name) })
		t.search.SetText("")
	}
}

func (t *eventTree) fillRow(id string, isSystem bool, object fyne.CanvasObject) {
	check, _ := object.(*widget.Check)
	events := []string{id}
	if isSystem {
		events = t.children[id]
	}
	ticked := len(slices.DeleteFunc(slices.Clone(events), func(event string) bool { return !records(t.chosen.current, event) }))
	if _, check.Text, _ = strings.Cut(model.Printable(id), ":"); isSystem {
		check.Text = fmt.Sprintf("%s  (%d)", id, len(events))
	}
	check.OnChanged = func(bool) {
		t.chosen.edit(func(in *capture.Instance) {
			switch {
			case ticked == len(events):
				untick(in, t.events, events...)
			case isSystem && typed(t.search) == "":
				tickSystem(in, id)
			default:
				tick(in, events...)
			}
		})
	}
	setTicked(check, ticked == len(events), ticked > 0 && ticked < len(events))
}
