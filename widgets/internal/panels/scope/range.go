package scope

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Range is the marked range as it narrows one panel. A jump to one of the panel's rows
// moves the markers too, and must not take the other rows away.
type Range struct {
	// Marked is nil for the whole trace.
	Marked *model.Span
	// jumps holds the range that each jump has left in force.
	jumps   map[model.Span]*model.Span
	jumping bool
}

// Follow takes the present markers, and reports whether that changes Marked.
func (r *Range) Follow(w *workspace.Workspace) (moved bool) {
	if r.jumping {
		return false
	}
	before := r.Marked
	span, isMarked := w.Marked()
	if inForce, jumped := r.jumps[span]; jumped {
		r.Marked = inForce
	} else if r.Marked = nil; isMarked {
		r.Marked = &span
	}
	return (before == nil) != (r.Marked == nil) || before != nil && *before != *r.Marked
}

// Jump does something that may move the markers, which then do not count.
func (r *Range) Jump(w *workspace.Workspace, jump func()) {
	before, _ := w.Marked()
	r.jumping = true
	jump()
	r.jumping = false
	if span, _ := w.Marked(); span != before {
		r.replace(span, r.Marked)
	}
}

// IgnoreLink has the present markers not count, if it was a link that set them.
func (r *Range) IgnoreLink(w *workspace.Workspace) {
	span, isMarked := w.Marked()
	if _, jumped := r.jumps[span]; isMarked && !jumped && span == w.Linked {
		r.replace(span, nil)
	}
}

func (r *Range) replace(span model.Span, with *model.Span) {
	if r.jumps == nil {
		r.jumps = map[model.Span]*model.Span{}
	}
	r.jumps[span] = with
}
