package widgets

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// diffPanel names the panel that compares two files.
const diffPanel = "diff"

// apartOffer is what a viewer does about files that do not overlap in time.
type apartOffer struct {
	line *fyne.Container
	// framed and dismissed are the number of streams that there were when the first file
	// was framed, and when the user dismissed the offer.
	framed, dismissed int
}

func (v *Viewer) buildApartOffer() {
	choices := []bars.Choice{{Label: "Align their starts", Run: func() { v.edit((*workspace.Workspace).AlignFiles) }}}
	if slices.ContainsFunc(panelKinds, func(kind panel.Kind) bool { return kind.Name == diffPanel }) {
		choices = append(choices, bars.Choice{Label: "Compare them", Run: func() {
			v.edit((*workspace.Workspace).AlignFiles)
			v.dock.Show(diffPanel)
		}})
	}
	v.apart.line = bars.NewOffer("These files do not overlap in time, so only one can be seen at once.", func() {
		v.apart.dismissed = len(v.workspace.Entries)
		v.offerToAlign()
	}, choices...)
}

// offerToAlign also frames the first file, as the whole would show each as a sliver.
func (v *Viewer) offerToAlign() {
	w := v.workspace
	first, apart := w.Apart()
	apart = apart && v.named && v.apart.dismissed != len(w.Entries)
	if apart && v.apart.framed != len(w.Entries) {
		if v.apart.framed = len(w.Entries); v.active.Viewport() == v.active.Limits() && !w.IsFree(v.active.model) {
			v.active.jumpTo(painter.Fit(first))
		}
	}
	if apart != v.apart.line.Visible() {
		kit.SetVisible(v.apart.line, apart)
		v.content.Refresh()
	}
}
