package window

import (
	"context"
	"fmt"
	"time"

	"github.com/tracefin/tracefin/internal/readmeter"
)

// openingUpdate is also how long files may take to open without a word.
const openingUpdate = 250 * time.Millisecond

// showOpening tells how far some files are, until finish is called or ctx ends.
// They must be opened under the context that it returns.
func (w *Window) showOpening(ctx context.Context, paths []string) (metered context.Context, finish func()) {
	metered, meter := readmeter.With(ctx)
	showing, finish := context.WithCancel(ctx)
	name, start := nameOfAll(paths), time.Now()
	go every(showing, openingUpdate, func() {
		w.post(func() {
			if showing.Err() != nil {
				return
			}
			w.banner.show(fmt.Sprintf("Opening %s… %.0f s", name, time.Since(start).Seconds()), "Cancel", w.stopOpening)
			w.banner.dismissed = finish
			if share, known := meter.Share(); known {
				w.banner.showProgress(share)
			}
		})
	})
	return metered, finish
}

func every(ctx context.Context, interval time.Duration, do func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
			do()
		}
	}
}
