package window

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/app/internal/describe"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets"
)

// While a trace loads, the window shows what is new soon at first, and then
// seldom enough to leave the cores to the decoders.
const (
	firstUpdate = 15 * time.Millisecond
	slowUpdate  = 150 * time.Millisecond
	// damageCheck is how often a loaded trace is asked for damage, which decoding
	// a block again can find if the file has changed.
	damageCheck = time.Second
)

// document is an open trace.
type document struct {
	window *Window
	title  string
	trace  *loader.Trace
	view   *stream.View
	// viewer is nil until the document is shown.
	viewer *widgets.Viewer

	// lifetime ends when the document is closed.
	lifetime context.Context
	end      context.CancelFunc
	// cancelIndex is set while the view is being indexed.
	cancelIndex context.CancelFunc
	working     sync.WaitGroup
}

// newDocument may be called off the UI thread.
func newDocument(w *Window, title string, trace *loader.Trace, options stream.Options) *document {
	d := &document{window: w, title: title, trace: trace, view: stream.NewView(trace.Streams(), options)}
	d.lifetime, d.end = context.WithCancel(context.Background())
	return d
}

// start begins loading, and returns what to show.
func (d *document) start() fyne.CanvasObject {
	d.startIndexing()
	d.working.Go(d.watchDamage)
	d.viewer = widgets.NewViewer(d.view, widgets.Options{
		Post:     d.window.config.Post,
		Describe: func(s *stream.Stream) []stream.Detail { return describe.Stream(d.view, s) },
	})
	return d.viewer.Content()
}

func (d *document) post(update func()) {
	d.window.config.Post(func() {
		if d.lifetime.Err() == nil {
			update()
		}
	})
}

func (d *document) update() {
	d.viewer.Update()
	d.window.status.update()
}

// startIndexing also resumes a load that was cancelled.
func (d *document) startIndexing() {
	ctx, cancel := context.WithCancel(d.lifetime)
	d.cancelIndex = cancel
	d.working.Go(func() {
		finished := make(chan error)
		go func() { finished <- d.view.Index(ctx) }()
		for wait := firstUpdate; ; wait = min(2*wait, slowUpdate) {
			select {
			case <-time.After(wait):
				d.post(d.update)
			case <-finished:
				d.post(func() {
					if ctx.Err() == nil {
						d.stopIndexing()
					}
					d.update()
				})
				return
			}
		}
	})
}

func (d *document) stopIndexing() {
	if d.cancelIndex != nil {
		d.cancelIndex()
		d.cancelIndex = nil
	}
}

func (d *document) damage() []error { return slices.Concat(d.trace.Damage(), d.view.Damage()) }

func (d *document) watchDamage() {
	for known := 0; ; {
		select {
		case <-d.lifetime.Done():
			return
		case <-time.After(damageCheck):
		}
		if found := len(d.damage()); found != known {
			known = found
			d.post(d.window.status.update)
		}
	}
}

// close returns at once. The files are closed, and the memory given back, when
// the goroutines that use them have ended.
func (d *document) close() {
	d.end()
	if d.viewer != nil {
		d.viewer.Close()
	}
	d.window.background.Go(func() {
		if d.working.Wait(); d.viewer != nil {
			d.viewer.Wait()
		}
		// The toolkit holds on to old widgets for a minute, and they to the view.
		d.view.Release()
		// Closing files that were only read loses nothing, whatever it returns.
		_ = d.trace.Close()
		debug.FreeOSMemory()
	})
}
