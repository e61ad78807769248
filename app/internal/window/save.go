package window

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/session"
)

// beside returns a path next to the tab's first trace, with another ending.
func (t *tab) beside(ending string) string {
	if t.live != nil {
		return absolute("capture" + ending)
	}
	path := t.files[0]
	// Nobody would look beside the sample.
	if home, err := os.UserHomeDir(); err == nil && filepath.Dir(path) == cacheFolder() {
		path = filepath.Join(home, filepath.Base(path))
	}
	return strings.TrimSuffix(path, filepath.Ext(path)) + ending
}

func (w *Window) saveSession() {
	t := w.current
	current := t.session()
	w.chooseOutput("Save the session", cmp.Or(t.sessionFile, t.beside(".tracefin.json")), func(path string) {
		w.write(func() error { return session.Save(path, current) }, func(err error) {
			if err == nil {
				t.sessionFile = path
			}
			w.reportSaved(err, "Saved "+path+". To pass it on, send it together with its traces.")
		})
	})
}

func (w *Window) savePicture() {
	t := w.current
	paint, traces := t.viewer.Picture(), t.files
	w.chooseOutput("Save the timeline as a picture", t.beside(".png"), func(path string) {
		if !slices.Contains(w.tabs, t) {
			w.reportSaved(errors.New("the trace has been closed"), "")
			return
		}
		w.write(func() error {
			if atomicfile.IsOneOf(path, traces) {
				return fmt.Errorf("%s is the trace itself", path)
			}
			var encoded bytes.Buffer
			if err := png.Encode(&encoded, paint(context.Background())); err != nil {
				return err
			}
			return atomicfile.Write(path, encoded.Bytes(), 0o666)
		}, func(err error) { w.reportSaved(err, "Saved "+path+".") })
	})
}

func (w *Window) reportSaved(err error, saved string) {
	if err != nil {
		w.showError("Cannot save", err)
	} else {
		w.banner.show(saved, "", nil)
	}
}
