package captureform

import (
	"errors"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func (f *Form) pickSetup() {
	names, err := f.config.Shelf.List()
	if err == nil && len(names) == 0 {
		err = errors.New("no setup has been saved yet: fill in the page, and press Save the setup")
	}
	if err != nil {
		prompt.Note(f.config.Window, "Load a setup", sentence(err))
		return
	}
	items := make([]prompt.Item, len(names))
	for i, name := range names {
		items[i].Label = model.Printable(name)
	}
	prompt.Pick(f.config.Window, prompt.Picker{Title: "Load a setup", Items: items, Chosen: func(i int) {
		setup, err := f.config.Shelf.Load(names[i])
		if err != nil {
			prompt.Note(f.config.Window, "Cannot load the setup", model.Printable(err.Error()))
			return
		}
		f.name = names[i]
		f.show(setup)
	}})
}

func (f *Form) askName() {
	const title = "Save the setup"
	prompt.Ask(f.config.Window, prompt.Question{
		Title: title, Action: "Save", Lines: []prompt.Line{{Label: "Name", Initial: f.name}},
		Answer: func(texts []string) error {
			name := strings.TrimSpace(texts[0])
			setup, err := f.setup()
			if err != nil {
				return err
			}
			save := func() error {
				f.name = name
				return f.config.Shelf.Save(name, setup)
			}
			if taken, _ := f.config.Shelf.List(); !slices.Contains(taken, name) {
				return save()
			}
			prompt.Confirm(f.config.Window, title, "There is a setup called "+model.Printable(name)+" already.", "Replace it", func() {
				if err := save(); err != nil {
					prompt.Note(f.config.Window, title, sentence(err))
				}
			})
			return nil
		},
	})
}
