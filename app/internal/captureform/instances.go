package captureform

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// instances is the column of what has been chosen, for one instance at a time.
type instances struct {
	content fyne.CanvasObject
	window  fyne.Window
	changed func()

	all []capture.Instance
	// current points into all.
	current *capture.Instance

	chooser   *widget.Select
	remove    *prompt.Button
	presets   []*widget.Check
	list      *widget.List
	empty     *widget.Label
	tracer    *widget.SelectEntry
	functions *widget.Entry
}

func newInstances(window fyne.Window, changed func()) *instances {
	in := &instances{window: window, changed: changed}
	in.chooser = widget.NewSelect(nil, func(string) { in.choose(in.chooser.SelectedIndex()) })
	in.remove = prompt.NewButton("", theme.DeleteIcon(), "Remove this instance", func() {
		in.show(slices.Delete(in.all, in.chooser.SelectedIndex(), in.chooser.SelectedIndex()+1))
	})
	add := prompt.NewButton("Add…", theme.ContentAddIcon(), "Record other events into a buffer and a stream of their own", in.askName)
	presets := container.NewGridWithColumns(3)
	for _, preset := range capture.Presets() {
		in.presets = append(in.presets, widget.NewCheck(preset.Title, func(on bool) {
			in.edit(func(i *capture.Instance) { switchPreset(i, preset.Instance, on) })
		}))
		presets.Add(in.presets[len(in.presets)-1])
	}
	in.list = widget.NewList(func() int { return len(in.current.Events) }, newChosenRow, in.fillRow)
	in.list.HideSeparators, in.list.OnSelected = true, func(widget.ListItemID) { in.list.UnselectAll() }
	in.empty = &widget.Label{Text: "No events yet. Tick a preset above, or events on the left.", Wrapping: fyne.TextWrapWord}
	in.tracer = newOpenChoice("None", []string{"function", "function_graph", "wakeup", "wakeup_rt", "irqsoff", "osnoise", "timerlat"}, func() {
		in.current.Tracer = strings.TrimSuffix(typed(&in.tracer.Entry), "nop")
		in.showPresets()
		changed()
	})
	in.functions = newEntry("All, or globs such as vfs_* tcp_*", func() {
		in.current.Functions = append([]string(nil), strings.Fields(in.functions.Text)...)
		changed()
	})
	top := container.NewVBox(container.NewBorder(nil, nil, widget.NewLabel("Instance"), container.NewHBox(add, in.remove), in.chooser), presets, widget.NewSeparator())
	bottom := container.NewVBox(widget.NewSeparator(),
		container.New(layout.NewFormLayout(), widget.NewLabel("Tracer"), in.tracer, widget.NewLabel("Functions"), in.functions))
	in.content = container.NewBorder(top, bottom, nil, nil, in.list, in.empty)
	return in
}

// chosenRow is an event and its filter.
type chosenRow struct {
	widget.BaseWidget
	name   *widget.Label
	filter *widget.Entry
	remove *prompt.Button
}

func newChosenRow() fyne.CanvasObject {
	row := &chosenRow{
		name: &widget.Label{Truncation: fyne.TextTruncateEllipsis}, filter: widget.NewEntry(),
		remove: prompt.NewButton("", theme.CancelIcon(), "Do not record this event", nil),
	}
	row.filter.PlaceHolder = "Kernel filter"
	row.ExtendBaseWidget(row)
	return row
}

func (row *chosenRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, nil, row.remove, container.NewGridWithColumns(2, row.name, row.filter)))
}

func (in *instances) fillRow(i widget.ListItemID, object fyne.CanvasObject) {
	row, _ := object.(*chosenRow)
	event := in.current.Events[i]
	row.name.SetText(model.Printable(event.Name))
	if row.filter.OnChanged = nil; typed(row.filter) != event.Filter {
		row.filter.SetText(event.Filter)
	}
	row.filter.OnChanged = func(string) {
		in.current.Events[i].Filter = typed(row.filter)
		in.changed()
	}
	row.remove.OnTapped = func() { in.edit(func(of *capture.Instance) { of.Events = slices.Delete(of.Events, i, i+1) }) }
}

func cloneInstances(all []capture.Instance) []capture.Instance {
	all = slices.Clone(all)
	for i := range all {
		all[i].Events, all[i].Functions = append([]capture.Event(nil), all[i].Events...), slices.Clone(all[i].Functions)
	}
	return all
}

func (in *instances) read() []capture.Instance { return cloneInstances(in.all) }

func (in *instances) show(all []capture.Instance) {
	if in.all, in.chooser.Options = cloneInstances(all), nil; len(all) == 0 {
		in.all = []capture.Instance{{}}
	}
	for _, one := range in.all {
		in.chooser.Options = append(in.chooser.Options, model.Printable(cmp.Or(one.Name, "top")))
	}
	setVisible(len(in.all) > 1, in.remove)
	in.choose(0)
}

func (in *instances) choose(position int) {
	in.current, in.chooser.Selected = &in.all[position], in.chooser.Options[position]
	in.chooser.Refresh()
	in.edit(func(*capture.Instance) {})
}

// edit changes the current instance, and shows the result.
func (in *instances) edit(change func(*capture.Instance)) {
	change(in.current)
	tracer, functions := in.current.Tracer, strings.Join(in.current.Functions, " ")
	in.tracer.SetText(tracer)
	in.functions.SetText(functions)
	setVisible(len(in.current.Events) == 0, in.empty)
	in.showPresets()
	in.content.Refresh()
	in.changed()
}

func (in *instances) showPresets() {
	for i, preset := range capture.Presets() {
		setTicked(in.presets[i], hasPreset(in.current, preset.Instance), false)
	}
}

func (in *instances) askName() {
	prompt.Ask(in.window, prompt.Question{
		Title: "Another instance", Action: "Add", Lines: []prompt.Line{{Label: "The name of its stream", Hint: "Such as irqs"}},
		Answer: func(texts []string) error {
			name := strings.TrimSpace(texts[0])
			if name == "" || slices.Contains(in.chooser.Options, name) {
				return errors.New("type a name that no other instance has")
			}
			in.show(append(in.all, capture.Instance{Name: name}))
			in.choose(len(in.all) - 1)
			return nil
		},
	})
}
