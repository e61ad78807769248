package findings

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

var gapWords = [...]string{
	model.GapLost: "Events were lost", model.GapDamage: "The file is damaged", model.GapCutShort: "The file is cut short",
	model.GapLeftOut: "Events were left out", model.GapWrapped: "The buffer wrapped", model.GapClockStep: "The clock stepped back",
	model.GapFiltered: "A filter hides events", model.GapContradiction: "Events are missing, as the others show,",
}

// gapsOf returns a finding for each reason that a stream has gaps for. Its cost counts each CPU's time apart.
func gapsOf(set *tables.Set, options Options) (found []Finding) {
	var byReason [len(gapWords)]Finding
	for _, series := range set.Tables[tables.Gaps].All() {
		for row := range series.Over(*options.Span) {
			gap := tables.GapOf(row)
			if gap.End == gap.Start || len(options.CPUs) > 0 && gap.CPU != model.AllCPUs && !slices.Contains(options.CPUs, gap.CPU) {
				continue
			}
			f := &byReason[gap.Reason]
			if f.Cost, f.Count = f.Cost+gap.End-gap.Start, f.Count+1; gap.End-gap.Start > f.To-f.From {
				f.Question, f.CPU = why.Question{PID: model.NoPID, From: gap.Start, To: gap.End}, gap.CPU
			}
		}
	}
	for reason, f := range byReason {
		if f.Count == 0 {
			continue
		}
		where, unit := fmt.Sprint("CPU ", f.CPU), set.Stream.Unit
		if f.CPU == model.AllCPUs {
			where = "every CPU"
		}
		f.Kind, f.Set, f.Summary = Gap, set, fmt.Sprintf("%s on %s for %s, and nothing is measured across that", gapWords[reason], where, unit.FormatDuration(f.To-f.From))
		if f.Count > 1 {
			f.Summary += fmt.Sprintf(" (the longest of %d, %s in all)", f.Count, unit.FormatDuration(f.Cost))
		}
		if omits := &set.Stream.Omits; model.GapReason(reason) == model.GapFiltered && f.CPU == model.AllCPUs && !omits.ByTask && len(omits.Filtered) > 0 {
			// The other types are whole, and so is what is measured from those.
			f.Summary = "A filter hides events of " + someOf(omits.Filtered, "types") + ", so a fault that only those show would go unseen"
		}
		f.Summary += "."
		found = append(found, f)
	}
	return found
}
