package widgets

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/sqlpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/tablespanel"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Compare brings up the comparison of the first file with the last, and aligns their starts once those are known.
func (v *Viewer) Compare() {
	v.dock.Show(diffpanel.Name)
	v.onceAnalysed(func() { v.edit((*workspace.Workspace).AlignFiles) })
}

func (v *Viewer) count(event *model.EventType, field string) {
	panelOf[*tablespanel.Panel](v, tablespanel.Name).Count(event, field)
}

func (v *Viewer) forgetQuery(drawn string) { panelOf[*sqlpanel.Panel](v, sqlpanel.Name).Forget(drawn) }

func (h host) ShiftFile(of *workspace.Entry, by model.Time) {
	h.viewer.edit(func(w *workspace.Workspace) {
		for _, e := range w.Entries {
			if e.File == of.File {
				w.SetOffset(e, e.Offset.Add(by))
			}
		}
	})
}
