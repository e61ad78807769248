package findings

import (
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Unseen says in a sentence what could not have been found for want of events, or returns "".
// It keeps "nothing stands out" from claiming more than the trace shows.
func Unseen(sets []*tables.Set) string {
	var kinds record.Kinds
	timed := len(sets) == 0
	for _, set := range sets {
		if set.Stream.Unit == model.Nanoseconds && !set.Stream.Omits.Times {
			kinds, timed = kinds|set.Kinds, true
		}
	}
	if !timed {
		return "The trace's clock tells no times, so no delay was judged."
	}
	var lacking []string
	for _, subject := range []struct {
		name  string
		kinds record.Kinds
	}{
		{"switches", 1 << record.Switch}, {"wakeups", record.Wakes}, {"interrupts", record.Handlers}, {"timers", 1 << record.TimerEnter},
	} {
		if kinds&subject.kinds == 0 {
			lacking = append(lacking, subject.name)
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return "The trace has no " + english.WordSeries(lacking, "or") + ", so a fault that only those show would go unseen."
}
