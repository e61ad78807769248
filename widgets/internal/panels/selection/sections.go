package selection

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin/stacks"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// eventSections describes a row of the named stream. It may load symbols, so it
// belongs off the UI thread.
func eventSections(row stream.Row, streamName string, decor *engine.Decor) []kit.Section {
	where := []stream.Detail{
		{Name: "time", Value: painter.FormatTime(row.Stream.Unit, row.Time)},
		{Name: "where", Value: streamName + ", " + describe.CPU(row.CPU)},
	}
	if row.PID != model.NoPID {
		where = append(where, stream.Detail{Name: "task", Value: fmt.Sprintf("%s (pid %d)", model.Printable(row.Comm), row.PID)})
	}
	if flags := row.Flags(); flags != "" {
		where = append(where, stream.Detail{Name: "flags", Value: flags})
	}
	var fields []stream.Detail
	for i, field := range row.Type.Decoder.Fields() {
		if value := row.Type.Decoder.Value(row.Payload, i); value.Kind() != model.KindNone {
			text := fieldText(value)
			if row.Type.Matches("sched:*") && strings.HasSuffix(field.Name, "prio") {
				text += " (" + why.Priority(int(value.Int())) + ")"
			}
			fields = append(fields, stream.Detail{Name: field.Name, Value: text})
		}
	}
	sections := []kit.Section{{Title: row.Type.FullName(), Facts: where}}
	dressed := decor.Decorate(&row)
	if len(dressed.Derived)+len(dressed.Notes) > 0 || dressed.Text != "" {
		made := kit.Section{Title: "From plugins", Text: strings.TrimSpace(dressed.Text + "\n" + notesText(dressed.Notes))}
		for _, field := range dressed.Derived {
			text := fieldText(field.Value)
			if painter.IsLength(row.Type, field.Name) {
				text = row.Stream.Unit.FormatDuration(model.Time(field.Int())) + " (" + text + ")"
			}
			made.Facts = append(made.Facts, stream.Detail{Name: field.Name, Value: text})
		}
		sections = append(sections, made)
	}
	if len(fields) > 0 {
		sections = append(sections, kit.Section{Title: "Fields", Facts: fields})
	}
	if text := row.Text(); text != "" {
		sections = append(sections, kit.Section{Title: "Text", Text: text})
	}
	return sections
}

// notesText gives each note a line, and each frame of a stack.
func notesText(notes []string) string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = stacks.Lines(note)
	}
	return strings.Join(lines, "\n")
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

// streamSections describes the one stream of a view.
func streamSections(view *stream.View, name string) []kit.Section {
	s := view.Streams()[0]
	facts := describe.Stream(view, s)
	if i := slices.Index(facts, stream.Detail{Name: "CPUs", Value: "-1"}); i >= 0 {
		facts[i].Value = "not recorded"
	}
	sections := []kit.Section{{Title: name, Facts: facts}}
	if counts := view.TypeCounts(s); len(counts) > 0 {
		sections = append(sections, typeSection("Events by type", counts))
	}
	return sections
}

func typeSection(title string, counts []stream.TypeCount) kit.Section {
	return topSection(title, len(counts), func(i int) stream.Detail {
		return stream.Detail{Name: humanize.Comma(counts[i].Events), Value: counts[i].Type.Name}
	})
}

// topSection lists the first few of n facts. The toolkit lays out hundreds slowly.
func topSection(title string, n int, fact func(i int) stream.Detail) kit.Section {
	const most = 32
	section := kit.Section{Title: title}
	for i := range min(n, most) {
		section.Facts = append(section.Facts, fact(i))
	}
	if n > most {
		section.Text = fmt.Sprintf("and %s more", humanize.Comma(int64(n-most)))
	}
	return section
}
