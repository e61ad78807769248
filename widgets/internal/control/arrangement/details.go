package arrangement

import (
	"github.com/tracefin/tracefin/widgets/internal/panels/selection"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

func (l *Layout) detailsOpen() bool {
	return l.panes.IsSplit() && l.splitDetailed || !l.panes.IsSplit() && !l.mergedBare
}

func (l *Layout) setDetailsOpen(open bool) {
	if open == l.detailsOpen() {
		return
	}
	if l.panes.IsSplit() {
		l.splitDetailed = open
	} else {
		l.mergedBare = !open
	}
	l.rearrange()
	l.tab.Rearranged()
}

// ShowPage brings up a page of the details that the user has asked for.
func (l *Layout) ShowPage(page selection.Page) {
	l.setDetailsOpen(true)
	l.tab.Details.Show(page)
}

func (l *Layout) nextPage() {
	page := l.tab.Details.Showing()
	if l.detailsOpen() {
		page = (page + 1) % selection.Pages
	}
	l.ShowPage(page)
}

// DescribeStream brings up a stream's page of the details.
func (l *Layout) DescribeStream(e *workspace.Entry) {
	l.setDetailsOpen(true)
	l.tab.Details.Describe(e)
}
