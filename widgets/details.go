package widgets

import (
	"context"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

func (v *Viewer) isSplit() bool { return v.panes[0].model.Entry != nil }

func (v *Viewer) detailsOpen() bool {
	return v.isSplit() && v.splitDetailed || !v.isSplit() && !v.mergedBare
}

func (v *Viewer) setDetailsOpen(open bool) {
	if open == v.detailsOpen() {
		return
	}
	if v.isSplit() {
		v.splitDetailed = open
	} else {
		v.mergedBare = !open
	}
	v.rearrange()
	v.options.Rearranged()
}

// showPage brings up a page of the details that the user has asked for.
func (v *Viewer) showPage(page panels.Tab) {
	v.setDetailsOpen(true)
	v.details.Show(page)
}

func (v *Viewer) nextPage() {
	page := v.details.Showing()
	if v.detailsOpen() {
		page = (page + 1) % (panels.MarksTab + 1)
	}
	v.showPage(page)
}

func (v *Viewer) describeEvent() {
	row := *v.workspace.Selected
	name, decor := v.workspace.EntryOf(row.Stream).Label, v.workspace.Decor
	v.describing.Start(func(_ context.Context, show func(func())) {
		sections := panels.EventSections(row, name, decor)
		show(func() { v.details.Sheets[panels.EventTab].Set(sections) })
	})
}

func (v *Viewer) describeStream(e *workspace.Entry) {
	v.described = e
	v.showPage(panels.StreamTab)
	v.showDetails()
}

// showDetails fills the page of the details that is in front.
func (v *Viewer) showDetails() {
	switch v.details.Showing() {
	case panels.StreamTab:
		if v.described != nil {
			v.details.Sheets[panels.StreamTab].Set(panels.StreamSections(v.workspace.Whole(v.described), v.described.Label))
		}
	case panels.TotalsTab:
		v.showTotals()
	case panels.EventTab:
		if v.workspace.Selected != nil {
			v.describeEvent()
		}
	case panels.MarksTab:
	}
}

func (v *Viewer) showTotals() {
	sheet, merged := v.details.Sheets[panels.TotalsTab], v.workspace.Merged
	span, marked := v.workspace.Marked()
	v.totaling.Cancel()
	switch {
	case !marked:
		sheet.Set([]kit.Section{{Text: "Drag along the ruler, or with Shift across the lanes, to total a range by task, CPU and event."}})
	case merged.Whole.Progress() < 1:
		sheet.Set([]kit.Section{{Text: "The totals follow once the trace has loaded."}})
	default:
		v.startTask(v.totaling, "totalling", func(ctx context.Context, progress stream.Progress) func() {
			all, _ := merged.Graph.Breakdown(ctx, span, progress) // It fails only if cancelled.
			sections := panels.TotalsSections(merged.Whole, span, all, merged.Groups)
			return func() { sheet.Set(sections) }
		})
	}
}
