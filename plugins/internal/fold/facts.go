package fold

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
)

// Facts is what is known of a whole stream. A fold must sometimes act on them before
// it has seen all of it. If they then turn out otherwise, the stream is folded again
// with what was learned. That is rare and early, since the first blocks tell nearly all.
type Facts struct {
	kinds record.Kinds
	// assumedAbsent holds the kinds that a fold was told that the stream lacks.
	assumedAbsent record.Kinds
	// Filter is set once the stream has turned out to have only some tasks' switches.
	Filter *Filter
	// Growing is set if the stream has no end yet, so that nothing can be reviewed.
	Growing bool
	revised bool
}

// Filter is one that a stream's events show, whether or not it tells of it.
type Filter struct {
	// Whole holds the tasks whose switches are all there.
	Whole map[model.PID]bool
	// OnlySwitches is set if the other tasks have events of other kinds.
	OnlySwitches bool
}

// Has reports whether the stream has records of any of some kinds.
func (f *Facts) Has(kinds record.Kinds) bool {
	if f.kinds&kinds != 0 {
		return true
	}
	f.assumedAbsent |= kinds
	return false
}

// Learn notes the kinds of some records before they are folded.
func (f *Facts) Learn(kinds record.Kinds) {
	f.revised, f.kinds = f.revised || f.assumedAbsent&kinds != 0, f.kinds|kinds
}

// Infer sets [Facts.Filter].
func (f *Facts) Infer(filter Filter) { f.Filter, f.revised = &filter, true }

// Revised reports whether what was folded so far rests on something untrue.
func (f *Facts) Revised() bool { return f.revised }

// ByTask reports whether only some tasks' events are there. Spans that others can start or end are then not known.
func (c *Context) ByTask() bool {
	return c.Stream.Omits.ByTask || c.Facts.Filter != nil && !c.Facts.Filter.OnlySwitches
}
