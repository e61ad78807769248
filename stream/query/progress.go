package query

import (
	"sync/atomic"

	"github.com/tracefin/tracefin/stream"
)

// meter turns the progress of each scan into that of a job of several.
type meter struct {
	progress stream.Progress
	scans    float64
	started  atomic.Int64
}

// WithProgress returns the same rows, for a job that reads them about so many times.
// Tables that are narrowed from them count towards the same job. progress may be nil.
func (t *Table) WithProgress(progress stream.Progress, scans int) *Table {
	metered := t.clone("")
	if metered.meter = nil; progress != nil {
		metered.meter = &meter{progress: progress, scans: float64(scans)}
	}
	return metered
}

// next returns the progress of a scan that starts now.
func (m *meter) next() stream.Progress {
	if m == nil {
		return func(float64) {}
	}
	// A job may need more scans than were foreseen, and is not done until it says so.
	const almost = 0.99
	before := float64(m.started.Add(1) - 1)
	return func(done float64) { m.progress(min((before+done)/m.scans, almost)) }
}

// rowCounter reports how many of a table's rows some cores have read.
type rowCounter struct {
	progress stream.Progress
	rows     int64
	read     atomic.Int64
}

// count adds a row to one core's own number, and reports now and then.
func (c *rowCounter) count(own *int64) {
	const batch = 1 << 12
	if *own++; *own%batch == 0 {
		c.progress(min(float64(c.read.Add(batch))/float64(c.rows), 1))
	}
}
