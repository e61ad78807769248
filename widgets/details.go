package widgets

import (
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// details is the pane that describes the selected event, and a stream.
type details struct {
	tabs          *container.AppTabs
	event, stream *sheet
	zoomToStream  *widget.Button
}

const (
	eventTab = iota
	streamTab
)

func newDetails() *details {
	d := &details{event: newSheet(), stream: newSheet(), zoomToStream: widget.NewButton("Zoom to this stream", nil)}
	d.event.set([]section{{text: "Click an event in the timeline or the list to see its fields."}})
	d.tabs = container.NewAppTabs(
		container.NewTabItem("Event", d.event.content),
		container.NewTabItem("Stream", container.NewBorder(nil, d.zoomToStream, nil, nil, d.stream.content)),
	)
	return d
}

// eventSections may load symbols, so it belongs off the UI thread.
func eventSections(row stream.Row) []section {
	where := []stream.Detail{
		{Name: "time", Value: painter.FormatTime(row.Stream.Unit, row.Time)},
		{Name: "where", Value: fmt.Sprintf("%s, CPU %d", row.Stream.Name, row.CPU)},
	}
	if row.PID != model.NoPID {
		where = append(where, stream.Detail{Name: "task", Value: fmt.Sprintf("%s (pid %d)", row.Comm, row.PID)})
	}
	if flags := row.Flags(); flags != "" {
		where = append(where, stream.Detail{Name: "flags", Value: flags})
	}
	var fields []stream.Detail
	for i, field := range row.Type.Decoder.Fields() {
		if value := row.Type.Decoder.Value(row.Payload, i); value.Kind() != model.KindNone {
			fields = append(fields, stream.Detail{Name: field.Name, Value: fieldText(value)})
		}
	}
	sections := []section{{title: row.Type.FullName(), facts: where}}
	if len(fields) > 0 {
		sections = append(sections, section{title: "Fields", facts: fields})
	}
	if text := row.Text(); text != "" {
		sections = append(sections, section{title: "Text", text: text})
	}
	return sections
}

// fieldText adds hexadecimal to a number too large to be a mere count, and lets
// an array wrap between its elements.
func fieldText(value model.Value) string {
	switch text := value.String(); {
	case value.Kind() == model.KindUint && value.Uint() >= 1<<32:
		return text + " (0x" + strconv.FormatUint(value.Uint(), 16) + ")"
	case value.Kind() == model.KindArray:
		return strings.ReplaceAll(strings.Trim(text, "{}"), ",", ", ")
	default:
		return strings.TrimSuffix(text, "\n")
	}
}

func streamSections(view *stream.View, s *stream.Stream, facts []stream.Detail) []section {
	const mostTypes = 60
	sections := []section{{title: s.Name, facts: facts}}
	counts := view.TypeCounts(s)
	byType := section{title: "Events by type"}
	for _, count := range counts[:min(len(counts), mostTypes)] {
		byType.facts = append(byType.facts, stream.Detail{Name: humanize.Comma(count.Events), Value: count.Type.FullName()})
	}
	if len(counts) > mostTypes {
		byType.text = fmt.Sprintf("and %d rarer types, which tracefin info lists", len(counts)-mostTypes)
	}
	if len(counts) > 0 {
		sections = append(sections, byType)
	}
	return sections
}
