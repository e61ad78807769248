package window

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
)

const (
	fileMenu = "File"
	viewMenu = "View"
	helpMenu = "Help"
	quitName = "Quit"
)

func command(menu, name, keys string, run func()) widgets.Command {
	return widgets.Command{Menu: menu, Name: name, Keys: strings.Fields(keys), Run: run}
}

func divided(c widgets.Command) widgets.Command {
	c.Divided = true
	return c
}

// commands returns all that can be done now: the window's own, and the tab's.
func (w *Window) commands() []widgets.Command {
	all := []widgets.Command{
		command(fileMenu, "Open…", "Ctrl+O", w.chooseTraces),
		command(fileMenu, "Open by Path…", "Ctrl+Shift+O", func() {
			w.askPath("Open a trace or a session", "Open", "", func(path string) { w.openPaths([]string{path}) })
		}),
		command(fileMenu, "Open a Folder…", "", w.chooseTraceFolder),
		command(fileMenu, "Open a Recent File…", "Ctrl+R", w.pickRecent),
		command(fileMenu, "Open the Sample", "", w.openSample),
		command(fileMenu, "Restore the Last Session", "", w.restoreLast),
	}
	if t := w.current; t != nil {
		all = append(append(all, w.fileCommands(t)...),
			divided(command(fileMenu, "Next Tab", "Ctrl+Next", func() { w.stepTab(1) })),
			command(fileMenu, "Previous Tab", "Ctrl+Prior", func() { w.stepTab(-1) }),
			command(fileMenu, "Close the Tab", "Ctrl+W", func() { w.askToClose(t, func() {}) }))
		all = append(all, t.viewer.Commands()...)
	}
	return append(append(all, w.captureCommands()...),
		divided(command(fileMenu, "Memory Budget…", "", w.askMemory)),
		command(fileMenu, "Symbols…", "", func() { w.askSymbols(nil) }),
		divided(command(fileMenu, quitName, "Ctrl+Q", w.askToQuit)),
		divided(command(viewMenu, "Full Screen", "Ctrl+Shift+F", func() { w.window.SetFullScreen(!w.window.FullScreen()) })),
		w.themeCommand("The Desktop's Colours", settings.System),
		w.themeCommand("Light Colours", settings.Light),
		w.themeCommand("Dark Colours", settings.Dark),
		command(helpMenu, "All Commands…", "Ctrl+P", w.showPalette),
		command(helpMenu, "The Mouse", "", w.showMouseHelp),
		command(helpMenu, "Your Own Plugins", "", w.showPluginHelp),
		divided(command(helpMenu, "About, and the Keys", "", w.showAbout)))
}

// fileCommands returns those that write a tab or add to it. A capture gets most of them once it is saved.
func (w *Window) fileCommands(t *tab) (all []widgets.Command) {
	if t.isPreview {
		return nil
	}
	picture := command(fileMenu, "Save the Timeline as a PNG…", "Ctrl+Shift+S", w.savePicture)
	if t.live != nil {
		return []widgets.Command{divided(command(fileMenu, "Save the Capture…", "Ctrl+S", func() { w.saveCapture(t, nil) })), picture}
	}
	appendToTab := func(paths []string) {
		// The desktop's dialog leaves the user free to change or close tabs.
		if slices.Contains(w.tabs, t) {
			w.show(t)
			w.appendPaths(paths)
		}
	}
	all = append(all,
		command(fileMenu, "Reload", "Ctrl+F5", w.reload),
		divided(command(fileMenu, "Append a Trace…", "Ctrl+A", func() { w.chooseInputs("Append a trace", appendToTab) })),
		command(fileMenu, "Append by Path…", "Ctrl+Shift+A", func() {
			w.askPath("Append a trace", "Append", "", func(path string) { appendToTab([]string{path}) })
		}))
	all = append(all, command(fileMenu, "Compare with a Later Run…", "", func() { w.chooseLaterRun(t) }))
	if len(t.peers) > 0 {
		all = append(all, command(fileMenu, "Append the Traces Recorded with This One", "", w.appendPeers))
	}
	return append(all,
		divided(command(fileMenu, "Save the Session…", "Ctrl+S", w.saveSession)), picture, command(fileMenu, "Export…", "Ctrl+Shift+E", w.chooseExport))
}

func (w *Window) showPalette() {
	commands := w.commandsByMenu()
	items := make([]prompt.Item, len(commands))
	for i, c := range commands {
		items[i] = prompt.Item{Label: c.Menu + ": " + c.Name, Detail: keysOf(c)}
	}
	prompt.Pick(w.window, prompt.Picker{Title: "All commands", Items: items, Chosen: func(i int) { commands[i].Run() }})
}

func (w *Window) pickRecent() {
	recent := w.settings.Recent
	if len(recent) == 0 {
		prompt.Note(w.window, "Recent files", "There are none yet. Open a trace with Ctrl+O, or drop one on this window.")
		return
	}
	items := make([]prompt.Item, len(recent))
	for i, path := range recent {
		items[i].Label = recentLabel(path)
	}
	prompt.Pick(w.window, prompt.Picker{Title: "Recent files", Items: items, Chosen: func(i int) { w.openPaths(recent[i : i+1]) }})
}
