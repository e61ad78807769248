package window

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/prompt"
)

// addTab shows an opened session, in place of a tab if that is not nil.
func (w *Window) addTab(opened *opening, replaced *tab) *tab {
	t, notes := w.newTab(opened)
	if at := slices.Index(w.tabs, replaced); at >= 0 {
		w.tabs[at] = t
		defer w.release(replaced)
	} else {
		w.tabs = append(w.tabs, t)
	}
	w.show(t)
	w.watchFiles(t, opened.Files)
	w.findPeers(t, opened.trace)
	w.showNotes(opened)
	if notes = slices.Concat(opened.notes, notes); len(notes) > 0 {
		prompt.Note(w.window, "The session is open, with some differences", notes...)
	}
	return t
}

// show brings a tab to the front. For nil it shows the start page.
func (w *Window) show(t *tab) {
	if t != w.current {
		// A dialog or a menu that is open would act on a tab that is out of sight, or closed.
		for _, overlay := range slices.Backward(w.window.Canvas().Overlays().List()) {
			overlay.Hide()
		}
	}
	if !w.hasDialog() {
		w.window.Canvas().Unfocus()
	}
	if w.current = t; t == nil && w.form != nil {
		w.window.SetTitle(formTitle + " — " + programName)
		w.body.Objects = []fyne.CanvasObject{w.form.Content()}
	} else if t == nil {
		w.window.SetTitle(programName)
		w.body.Objects = []fyne.CanvasObject{w.startPage()}
	} else {
		w.window.SetTitle(t.title() + " — " + programName)
		w.body.Objects = []fyne.CanvasObject{t.content}
	}
	w.showTabBar()
	w.showStanding()
	w.root.Refresh()
	w.menuState = ""
	if w.updateMenus(); t != nil && !w.hasDialog() {
		t.viewer.Focus()
	}
}

// showTabBar takes no room while there is nothing to choose between.
func (w *Window) showTabBar() {
	w.tabBar.Objects = nil
	add := func(text string, t *tab, closeTab func()) {
		title := &widget.Button{Text: text, Importance: widget.LowImportance, OnTapped: func() { w.show(t) }}
		if t == w.current {
			title.Importance = widget.HighImportance
		}
		w.tabBar.Add(title)
		w.tabBar.Add(prompt.NewButton("", theme.CancelIcon(), "Close this tab (Ctrl+W)", closeTab))
		w.tabBar.Add(widget.NewSeparator())
	}
	for _, t := range w.tabs {
		add(t.title(), t, func() { w.askToClose(t, func() {}) })
	}
	if w.form != nil {
		add(formTitle, nil, w.closeForm)
	}
	if len(w.tabs) > 1 || w.form != nil {
		w.tabScroll.Show()
	} else {
		w.tabScroll.Hide()
	}
}

func (w *Window) stepTab(step int) {
	if count := len(w.tabs); count > 1 {
		w.show(w.tabs[(slices.Index(w.tabs, w.current)+step+count)%count])
	}
}

func (w *Window) closeTab(t *tab) {
	at, next := slices.Index(w.tabs, t), w.current
	w.tabs = slices.Delete(w.tabs, at, at+1)
	if t == w.current {
		if next = nil; len(w.tabs) > 0 {
			next = w.tabs[min(at, len(w.tabs)-1)]
		}
	}
	if t == w.preview {
		w.preview = nil
		w.stopOpening()
	}
	w.keepAsLast(t)
	w.show(next)
	w.release(t)
}
