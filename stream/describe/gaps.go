package describe

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Gap says in a sentence why a stretch is unknown.
func Gap(gap stream.Gap) string {
	switch gap.Reason {
	case model.GapLost:
		return "Events were lost here"
	case model.GapDamage:
		if gap.Vague {
			return "Some events of this stretch cannot be read"
		}
		return "Events cannot be read here"
	case model.GapCutShort:
		return "Nothing more of this CPU can be read"
	case model.GapLeftOut:
		return "The events here were left out of the trace"
	case model.GapWrapped:
		return "The buffer wrapped, and overwrote the events here"
	case model.GapClockStep:
		return "The clock stepped back, so the times here cannot be trusted"
	case model.GapFiltered:
		return "A filter hid events here"
	default:
		return "The events on both sides disagree, so some are missing here"
	}
}

// gapCounts lists how many gaps there are of each reason, such as "damage (2), wrapped (4)".
func gapCounts(gaps []stream.Gap) string {
	counts := map[model.GapReason]int64{}
	for _, gap := range gaps {
		counts[gap.Reason]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, reason.String()+" ("+humanize.Comma(counts[reason])+")")
	}
	return strings.Join(parts, ", ")
}

// omissions lists what a stream lacks that has no place in time.
func omissions(omits *stream.Omissions) (facts []stream.Detail) {
	if omits.ByTask {
		facts = append(facts, stream.Detail{Name: "tasks", Value: "only some were recorded"})
	}
	if len(omits.Filtered) > 0 {
		facts = append(facts, stream.Detail{Name: "filtered events", Value: strings.Join(omits.Filtered, ", ")})
	}
	return facts
}
