package window

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/app/internal/release"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func keysOf(c widgets.Command) string {
	return strings.NewReplacer("Prior", "Page Up", "Next", "Page Down", "BackSpace", "Backspace").Replace(strings.Join(c.Keys, "   "))
}

func (w *Window) showAbout() {
	about := prompt.Section{Title: programName + " " + release.Version, Text: "A viewer for Linux kernel traces."}
	if commit := release.Commit(); commit != "" {
		about.Text += " Built from commit " + commit + "."
	}
	about.Text += "\nFor the licences of its libraries and fonts, run: tracefin licences"
	if w.current == nil {
		about.Text += "\nMore keys are listed here while a trace is open."
	}
	sections := []prompt.Section{about}
	commands := slices.DeleteFunc(w.commandsByMenu(), func(c widgets.Command) bool { return len(c.Keys) == 0 })
	for _, c := range commands {
		if sections[len(sections)-1].Title != c.Menu {
			sections = append(sections, prompt.Section{Title: c.Menu})
		}
		last := &sections[len(sections)-1]
		last.Facts = append(last.Facts, stream.Detail{Name: keysOf(c), Value: strings.TrimSuffix(c.Name, "…")})
	}
	prompt.Page(w.window, "About "+programName, sections...)
}

func (w *Window) showMouseHelp() {
	prompt.Note(w.window, "The mouse",
		"On the lanes, the wheel zooms at the pointer and a drag pans. A click selects the nearest event. "+
			"Shift and the wheel, or the wheel over the lanes' names, scrolls the lanes.",
		"Ctrl and a drag zooms to a range. Shift and a drag, or a drag along the ruler, puts markers A and B on a range and totals it. "+
			"A marker can be dragged by its flag, and snaps to events.",
		"A click or a drag on the strip at the top moves the view. A click on a stream's name shows its details, and on its triangle folds it.",
		"In the list, Shift and a click, or a drag, selects rows. A column's edge can be dragged.",
		"The right button has a menu for whatever is under it. Ctrl+P lists every command with its key.")
}

const exampleScript = `decorate("sched_switch", lambda e: "real time" if e.next_prio < 100 else None)`

func (w *Window) showPluginHelp() {
	prompt.Note(w.window, "Your own plugins",
		"A script can change how events read, and add fields, lanes, tables and commands. To try one, save this line",
		exampleScript, "as "+filepath.Join(pluginset.UserFolder(), "realtime.star"),
		"It runs at once, and again each time you save it. Analyse > Plugins switches it off. The manual's page plugins.md has the rest.")
}
