// Package captureform is the page on which a capture is set up. Start with [New].
package captureform

import (
	"context"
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

// Config is what a form works with.
type Config struct {
	Window fyne.Window
	// Post runs a function on the UI thread.
	Post  func(func())
	Shelf capture.Shelf
	// Describe asks a machine what it can record. It runs off the UI thread.
	Describe func(context.Context, capture.Target) (capture.Catalog, error)
	// Start is called with a valid setup and target.
	Start func(capture.Setup, capture.Target)
}

// Form is the page. Its methods belong on the UI thread.
type Form struct {
	config  Config
	content fyne.CanvasObject

	where     *where
	events    *eventTree
	instances *instances
	options   *options

	// line shows the matching command, or else what is wrong.
	line  *widget.Label
	start *widget.Button
	// name is that of the setup that was saved or loaded last.
	name string
}

// New returns a form that shows a setup and a target.
func New(config Config, setup capture.Setup, target capture.Target) *Form {
	f := &Form{config: config}
	f.line = &widget.Label{Wrapping: fyne.TextWrapWord, Selectable: true}
	f.start = &widget.Button{Text: "Start recording", Icon: theme.MediaRecordIcon(), Importance: widget.HighImportance, OnTapped: f.Start}
	f.instances = newInstances(config.Window, f.changed)
	f.events = newEventTree(f.instances, f.listEvents)
	f.options = newOptions(f.changed)
	f.where = newWhere(target, f.changed)

	columns := container.NewGridWithColumns(3,
		section("The kernel's events", f.events.content), section("What to record", f.instances.content), section("How", f.options.content))
	buttons := container.NewHBox(
		prompt.NewButton("Copy", theme.ContentCopyIcon(), "Copy the matching command line", f.copyLine),
		prompt.NewButton("Load a setup…", theme.FolderOpenIcon(), "Fill the page from a saved setup", f.pickSetup),
		prompt.NewButton("Save the setup…", theme.DocumentSaveIcon(), "Keep these choices under a name, for here and for record --setup", f.askName),
		f.start)
	line := container.NewVScroll(f.line)
	line.SetMinSize(fyne.NewSize(0, 62))
	bottom := container.NewBorder(widget.NewSeparator(), nil, nil, container.NewCenter(buttons), line)
	f.content = container.NewPadded(container.NewBorder(container.NewVBox(f.where.content, widget.NewSeparator()), bottom, nil, nil, columns))
	f.show(setup)
	return f
}

func section(title string, content fyne.CanvasObject) fyne.CanvasObject {
	heading := widget.NewLabelWithStyle(title, fyne.TextAlignLeading, fyne.TextStyle{Bold: true})
	return container.NewPadded(container.NewBorder(heading, nil, nil, nil, content))
}

// Content returns the object to put in the window.
func (f *Form) Content() fyne.CanvasObject { return f.content }

// Start starts recording, unless something is wrong.
func (f *Form) Start() {
	if setup, target, err := f.read(); err == nil {
		f.config.Start(setup, target)
	}
}

// Close stops asking a machine for its events.
func (f *Form) Close() { f.events.stopAsking() }

func (f *Form) show(setup capture.Setup) {
	f.instances.show(setup.Instances)
	f.options.show(setup)
	f.changed()
}

func (f *Form) setup() (capture.Setup, error) {
	setup, err := f.options.read()
	setup.Instances = f.instances.read()
	return setup, err
}

func (f *Form) read() (capture.Setup, capture.Target, error) {
	setup, err := f.setup()
	if err == nil {
		err = setup.Validate()
	}
	if err == nil {
		err = f.where.read().Validate()
	}
	return setup, f.where.read(), err
}

func (f *Form) changed() {
	if f.where == nil {
		return // The form is still being made.
	}
	f.events.tree.Refresh()
	setup, target, err := f.read()
	if err != nil {
		f.line.Text, f.line.Importance, f.line.TextStyle = sentence(err), widget.DangerImportance, fyne.TextStyle{}
		f.start.Disable()
	} else {
		f.line.Text, f.line.Importance = model.Printable(commandLine(setup, target)), widget.MediumImportance
		f.line.TextStyle = fyne.TextStyle{Monospace: true}
		f.start.Enable()
	}
	f.line.Refresh()
}

func commandLine(setup capture.Setup, target capture.Target) string {
	return capture.CommandLine(setup, target, "trace.dat")
}

// sentence makes an error read as one.
func sentence(err error) string {
	text := model.Printable(err.Error())
	if text != "" && text[0] < 0x80 {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

func (f *Form) copyLine() {
	if setup, target, err := f.read(); err == nil {
		fyne.CurrentApp().Clipboard().SetContent(commandLine(setup, target))
	}
}

func (f *Form) listEvents() {
	target := f.where.read()
	if err := target.Validate(); err != nil {
		f.events.say(sentence(err))
		return
	}
	ctx := f.events.startAsking()
	go func() {
		catalog, err := f.config.Describe(ctx, target)
		f.config.Post(func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				f.events.say(sentence(err))
			default:
				f.events.show(catalog)
				f.instances.tracer.SetOptions(printable(catalog.Tracers))
				f.options.clock.SetOptions(printable(catalog.Clocks))
			}
		})
	}()
}

func printable(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return model.Printable(name) != name })
}
