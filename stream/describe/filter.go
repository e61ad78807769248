package describe

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// PointAt returns two printable lines for a fixed-width font: the part of a
// text around a column, counted in characters from 1, and a caret below it.
func PointAt(text string, column int) []string {
	const context = 36
	runes := []rune(text)
	at := min(max(column-1, 0), len(runes))
	before, after := string(runes[max(at-context, 0):at]), string(runes[at:min(at+context, len(runes))])
	if at > context {
		before = "…" + before
	}
	before = model.Printable(before)
	return []string{before + model.Printable(after), strings.Repeat(" ", uniseg.StringWidth(before)) + "^"}
}

// UnknownField returns a field that a filter names and no event type of the
// streams has, nor is among some derived ones, which is most likely a slip, or "".
func UnknownField(filter *model.Filter, streams []*stream.Stream, derived ...string) string {
	for _, name := range filter.Fields() {
		tellsProcesses := func(s *stream.Stream) bool { return s.Tasks.TellsProcesses() }
		if (name == model.FilterTGID || name == model.FilterCommonTGID) && slices.ContainsFunc(streams, tellsProcesses) {
			continue
		}
		has := func(t *model.EventType) bool {
			return slices.ContainsFunc(t.Decoder.Fields(), func(field model.Field) bool { return field.Name == name })
		}
		known := func(s *stream.Stream) bool { return slices.ContainsFunc(s.Types, has) }
		if !slices.Contains(derived, name) && !has(model.Loss(0, 0, 0).Type) && !slices.ContainsFunc(streams, known) {
			return name
		}
	}
	return ""
}
