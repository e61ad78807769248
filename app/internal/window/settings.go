package window

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// changeSettings takes effect at once, and is saved in the background.
func (w *Window) changeSettings(change func(*settings.Settings)) {
	change(&w.settings)
	w.write(func() error { return w.config.Settings.Change(change) }, w.mention)
	w.updateMenus()
}

// keptSize starts as one that fits a laptop's screen of 1366x768 beside a panel.
func (w *Window) keptSize() fyne.Size {
	side := func(kept, otherwise int) float32 { return float32(min(max(cmp.Or(kept, otherwise), 320), 8192)) }
	return fyne.NewSize(side(w.settings.Width, 1280), side(w.settings.Height, 690))
}

func (w *Window) keepSize() {
	// The toolkit rounds to whole pixels, which must not add up from run to run.
	size, kept := w.window.Canvas().Size(), w.keptSize()
	if w.window.FullScreen() || max(size.Width-kept.Width, kept.Width-size.Width, size.Height-kept.Height, kept.Height-size.Height) <= 2 {
		return
	}
	w.write(func() error {
		return w.config.Settings.Change(func(s *settings.Settings) { s.Width, s.Height = int(size.Width), int(size.Height) })
	}, w.mention)
}

func (w *Window) memory() budget.Bytes { return cmp.Or(w.config.Memory, w.settings.Memory) }

func (w *Window) sharedBudget() *stream.View {
	if w.budget == nil {
		w.budget = stream.NewView(nil, stream.Options{Memory: w.memory().Apply()})
	}
	return w.budget
}

func (w *Window) themeCommand(name string, choice settings.Theme) widgets.Command {
	c := command(viewMenu, name, "", func() {
		w.changeSettings(func(s *settings.Settings) { s.Theme = choice })
		w.app.Settings().SetTheme(newTheme(choice))
	})
	c.Checked = w.settings.Theme == choice
	return c
}

func (w *Window) askMemory() {
	prompt.Ask(w.window, prompt.Question{
		Title: "Memory budget", Action: "Save",
		Lines: []prompt.Line{{
			Label: "Size, for the traces opened from now on", Initial: w.memory().String(),
			Hint: fmt.Sprintf("Such as 512M or 2G. Empty is a quarter of RAM, %s", budget.Bytes(0).OrDefault()),
		}},
		Answer: func(texts []string) error {
			var chosen budget.Bytes
			err := chosen.UnmarshalText([]byte(texts[0]))
			if err == nil {
				w.config.Memory, w.budget = 0, nil
				w.changeSettings(func(s *settings.Settings) { s.Memory = chosen })
			}
			return err
		},
	})
}
