package extract

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
)

// trusts reports whether a type's events can be used, given the event filters that
// the stream is known to have. Otherwise a span could join one's start to another's end.
func (w *worker) trusts(t *model.EventType, kind record.Kind) bool {
	filtered := w.stream.Omits.Filtered
	if record.Handlers.Has(kind) && slices.Contains(filtered, partnerOf(t.FullName(), "entry")) {
		return false // A handler whose exit is left out would seem to go on.
	}
	if !slices.Contains(filtered, t.FullName()) {
		return true
	}
	switch kind {
	case record.Switch, record.Waking, record.Wakeup, record.WakeupNew, record.Fork, record.Exec, record.Exit,
		record.LineEnter, record.VectorEnter, record.SoftEnter, record.Stack, record.Sample, record.Slice, record.Instant:
		// Each of these stands alone, or its fold sees what is missing.
		return true
	case record.CallEnter, record.CallExit:
		// These do not nest, so one whole side keeps the pairs apart.
		return !slices.Contains(filtered, partnerOf(t.FullName(), "enter")) && !slices.Contains(filtered, partnerOf(t.FullName(), "entry"))
	default:
		return false
	}
}

// partnerOf returns the name of an entry's exit or of an exit's entry, or "".
func partnerOf(name, enter string) string {
	for _, words := range [][2]string{{"_" + enter, "_exit"}, {"_exit", "_" + enter}} {
		if before, after, found := strings.Cut(name, words[0]); found {
			return before + words[1] + after
		}
	}
	return ""
}
