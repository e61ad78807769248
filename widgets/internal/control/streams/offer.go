package streams

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Offer is what a tab does about files that do not overlap in time.
type Offer struct {
	Content *fyne.Container

	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set
	// framed and dismissed are the number of streams that there were when the first file
	// was framed, and when the user dismissed the offer.
	framed, dismissed int
}

// NewOffer takes what compares the files.
func NewOffer(t *tab.Tab, all *panes.Set, compare func()) *Offer {
	o := &Offer{tab: t, w: t.Workspace, panes: all}
	dismiss := func() {
		o.dismissed = len(o.w.Entries)
		o.Update()
	}
	o.Content = bars.NewOffer("These files do not overlap in time, so only one can be seen at once.", dismiss,
		bars.Choice{Label: "Align their starts", Run: func() { t.Edit((*workspace.Workspace).AlignFiles) }}, bars.Choice{Label: "Compare them", Run: compare})
	return o
}

// Update shows or hides the offer. It also frames the first file, as the whole would show each as a sliver.
func (o *Offer) Update() {
	w := o.w
	first, apart := w.Apart()
	apart = apart && o.w.Loaded && o.dismissed != len(w.Entries)
	if apart && o.framed != len(w.Entries) {
		if o.framed = len(w.Entries); o.panes.Active.Viewport() == o.panes.Active.Limits() && !w.IsFree(o.panes.Active.Model) {
			o.panes.Active.JumpTo(painter.Fit(first))
		}
	}
	if apart != o.Content.Visible() {
		kit.SetVisible(o.Content, apart)
		o.tab.Content.Refresh()
	}
}
