package window

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/widgets/prompt"
)

// leftJournals returns, the latest first, the captures that a window ended without saving.
func (w *Window) leftJournals() (left []fs.FileInfo) {
	// A recorder writes several times a second, so a newer one is another window's.
	const atRest = 3 * time.Second
	entries, _ := os.ReadDir(w.journals()) // With no folder there are none.
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		isOpen := slices.ContainsFunc(w.tabs, func(t *tab) bool { return slices.Contains(t.files, w.journalPath(entry.Name())) })
		if err == nil && !isOpen && strings.HasSuffix(entry.Name(), journalEnding) && info.Size() > 0 && time.Since(info.ModTime()).Abs() > atRest {
			left = append(left, info)
		}
	}
	return left
}

func (w *Window) journalPath(name string) string { return filepath.Join(w.journals(), name) }

func (w *Window) offerJournals() {
	if count := len(w.leftJournals()); count > 0 {
		w.banner.show(english.Plural(count, "capture was", "captures were")+" left unsaved when tracefin last ended.", "Recover…", w.pickJournal)
	}
}

func (w *Window) pickJournal() {
	const title = "Unsaved captures"
	left := w.leftJournals()
	if len(left) == 0 {
		prompt.Note(w.window, title, "There are none. If tracefin or the machine ends during a capture, what had arrived is kept and listed here.")
		return
	}
	items := make([]prompt.Item, len(left))
	for i, info := range left {
		items[i] = prompt.Item{Label: "Ended " + info.ModTime().Format(time.DateTime), Detail: humanize.IBytes(uint64(info.Size())), Ticked: i == 0}
	}
	pathsOf := func(ticked []int) (paths []string) {
		for _, i := range ticked {
			paths = append(paths, w.journalPath(left[i].Name()))
		}
		return paths
	}
	prompt.Pick(w.window, prompt.Picker{Title: title, Items: items, Actions: []prompt.Action{
		{Label: "Open", Run: func(ticked []int) { w.openPaths(pathsOf(ticked)) }},
		{Label: "Delete…", Run: func(ticked []int) { w.deleteJournals(pathsOf(ticked)) }},
	}})
}

func (w *Window) deleteJournals(paths []string) {
	prompt.Confirm(w.window, "Unsaved captures", "Delete "+english.Plural(len(paths), "capture", "")+" for good?", "Delete", func() {
		w.banner.hide()
		w.write(func() (err error) {
			for _, path := range paths {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}, w.mention)
	})
}
