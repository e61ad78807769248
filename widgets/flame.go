package widgets

import (
	"slices"

	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// isProfile reports whether the streams are samples alone, which open on their flame graph.
func (v *Viewer) isProfile() bool {
	shown := v.workspace.Shown()
	return len(shown) > 0 && !slices.ContainsFunc(shown, func(e *workspace.Entry) bool { return !flame.IsProfile(e.Source) })
}
