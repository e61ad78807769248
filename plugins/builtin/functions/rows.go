package functions

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// maxIndent is the depth from which rows are indented no further.
const maxIndent = 40

// decorate makes the rows of calls read as code does: indented, with each call's length.
func decorate(s plugins.Stream) {
	set, lanes := s.Tables(), map[plugins.Owner][]*table.Series{}
	for _, drawing := range present.Drawings(set, name, nil) {
		lanes[drawing.Owner] = drawing.Rows
	}
	s.Decorate(extract.CallEvents, func(e *plugins.Event) (made plugins.Decoration) {
		owner, enters := plugins.OfTask(e.PID), !strings.HasSuffix(e.Type.Name, "_exit")
		if e.PID <= model.Idle {
			owner = plugins.OfCPU(e.CPU)
		}
		if call, found := callAt(lanes[owner], e, enters); found {
			made.Text = strings.Repeat("  ", min(call.Depth, maxIndent)) + rowText(set, &call, enters) + extras(e)
		}
		return made
	})
}

// callAt finds the call that an event starts or ends. If a coarse clock gives it several, the event keeps its own text.
func callAt(tiers []*table.Series, e *plugins.Event, enters bool) (call tables.Slice, found bool) {
	depth := int64(-1)
	for i, field := range e.Type.Decoder.Fields() {
		if value := e.Type.Decoder.Value(e.Payload, i); field.Name == "depth" && value.Kind() != model.KindText && value.Kind() != model.KindNone {
			depth = value.Int()
		}
	}
	// A call is never above its own tier.
	for _, tier := range tiers[max(min(depth, int64(len(tiers)-1)), 0):] {
		for row := range tier.Over(present.At(e.Time)) {
			slice := tables.SliceOf(row)
			if enters && slice.Start != e.Time || !enters && slice.End != e.Time || depth >= 0 && int64(slice.Depth) != depth {
				continue
			} else if found {
				return call, false
			}
			call, found = slice, true
		}
		if found && depth >= 0 {
			break
		}
	}
	return call, found
}

func rowText(set *tables.Set, call *tables.Slice, enters bool) string {
	text := "} " + set.Text(call.Name)
	if enters {
		text = set.Text(call.Name) + "() {"
	}
	if call.Outcome == tables.Whole {
		text += "  " + set.Stream.Unit.FormatDuration(call.End-call.Start)
	}
	return text
}

// extras returns the event's own text if that tells of arguments, a result or a caller, which the row would otherwise lose.
func extras(e *plugins.Event) string {
	for _, field := range e.Type.Decoder.Fields() {
		if field.Name == "retval" || field.Name == "args" || field.Name == "retaddr" {
			return "  " + strings.TrimSpace(string(e.Type.Decoder.AppendText(nil, e.Payload)))
		}
	}
	return ""
}
