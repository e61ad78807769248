package window

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
)

// watchInterval is how often open files are looked at. Asking works on a network
// share too, where no notice of a change would come.
const watchInterval = 2 * time.Second

// watch is what has become of a tab's files since they were opened.
type watch struct {
	stops []context.CancelFunc
	// news is the latest change, until the user dismisses it.
	news fileChange
}

type fileChange struct {
	text string
	gone bool
}

func (w *watch) stop() {
	for _, stop := range w.stops {
		stop()
	}
}

// watchFiles tells of each new kind of change to a file once.
func (w *Window) watchFiles(t *tab, paths []string) {
	ctx, stop := context.WithCancel(context.Background())
	t.watch.stops = append(t.watch.stops, stop)
	for _, path := range paths {
		// Not waited for at the end: asking a dead network share never returns.
		go func() {
			opened, err := os.Stat(path)
			if err != nil || readsOnce(path) {
				return
			}
			var told fileChange
			every(ctx, watchInterval, func() {
				change := changeOf(path, opened)
				if change == told {
					return
				}
				told = change
				w.post(func() {
					if t.watch.news = change; t == w.current {
						w.showStanding()
					}
				})
			})
		}()
	}
}

func changeOf(path string, opened fs.FileInfo) fileChange {
	name := shortName(path)
	switch now, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return fileChange{name + " has been removed or renamed. Export what you need of it before you close this tab.", true}
	case err != nil:
		return fileChange{name + " can no longer be reached: " + errors.Unwrap(err).Error() + ".", true}
	case !os.SameFile(opened, now):
		return fileChange{text: name + " has been replaced. This tab still shows the old one."}
	case now.IsDir():
		return fileChange{}
	case now.Size() < opened.Size():
		return fileChange{text: name + " has shrunk since it was opened, so some of its events may no longer show."}
	case now.Size() > opened.Size():
		return fileChange{text: name + " has grown since it was opened."}
	case !now.ModTime().Equal(opened.ModTime()):
		return fileChange{text: name + " has changed since it was opened, so this tab may be wrong."}
	default:
		return fileChange{}
	}
}

// showStanding puts in the banner what stays true of the current tab.
func (w *Window) showStanding() {
	t := w.current
	if t == nil || t.watch.news.text == "" || w.cancelOpen != nil {
		w.offerPeers()
		return
	}
	if t.watch.news.gone {
		w.banner.show(t.watch.news.text, "Export…", w.chooseExport)
	} else {
		w.banner.show(t.watch.news.text, "Reload", w.reload)
	}
	w.banner.dismissed = func() { t.watch.news = fileChange{} }
}

// reload opens the current tab's files again. It keeps the arrangement, but not
// the times in sight or marked, which a new recording would not have.
func (w *Window) reload() {
	t := w.current
	if slices.ContainsFunc(t.files, readsOnce) {
		w.showError("Cannot reload", errors.New("what came through a pipe cannot be read again"))
		return
	}
	opened := &opening{Session: t.session(), sessionFile: t.sessionFile}
	w.read(t.files, func(ctx context.Context) (_ *opening, err error) {
		opened.trace, opened.entry, err = w.config.Cache.Open(ctx, opened.Files...)
		return opened, err
	}, func(*opening) {
		saved := &opened.State
		saved.View, saved.Selected, saved.MarkerA, saved.MarkerB = nil, nil, nil, nil
		for i := range saved.Streams {
			saved.Streams[i].View = nil
		}
		w.addTab(opened, t)
	})
}
