package cut

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
)

// maxPadding is the most that a compiler or the ring buffer leaves unused in one place.
const maxPadding = 7

// scrubber clears the bytes of one event type's payloads that the kernel never wrote,
// and so hold what earlier events left in the page: padding, and what follows a name's end.
type scrubber struct {
	names []eventfmt.Layout
	// fields is empty unless the format accounts for the whole payload.
	fields []eventfmt.Layout

	payload []byte
	used    [][2]int
}

// newScrubber clears no padding unless the formats are intact.
func newScrubber(t *model.EventType, isIntact func() bool) *scrubber {
	s := &scrubber{}
	format, hasFormat := tracedat.FormatOf(t)
	if !hasFormat {
		return s
	}
	// A tracer's records run on past their declared arrays.
	isExact, seen := t.System != "ftrace", map[string]bool{}
	for _, field := range format.Fields() {
		layout, _ := format.Layout(field.Name)
		isName := slices.ContainsFunc([]string{"comm", "name", "rwbs"}, func(end string) bool { return strings.HasSuffix(field.Name, end) })
		if strings.HasPrefix(field.Type, "char[") && (isName || t.FullName() == "ftrace:print") {
			s.names = append(s.names, layout)
		}
		isExact = isExact && !seen[field.Name] && (!layout.IsDynamic() || layout.Size == 4)
		s.fields, seen[field.Name] = append(s.fields, layout), true
	}
	if !isExact || !isIntact() {
		s.fields = nil
	}
	return s
}

// scrub returns a copy, which holds until the next call.
func (s *scrubber) scrub(payload []byte) []byte {
	s.payload = append(s.payload[:0], payload...)
	for i := range s.names {
		name := s.names[i].Bytes(s.payload)
		if end := bytes.IndexByte(name, 0); end >= 0 {
			clear(name[end:])
		}
	}
	if len(s.fields) == 0 {
		return s.payload
	}
	s.used = append(s.used[:0], [2]int{len(payload), len(payload)})
	for i := range s.fields {
		field := &s.fields[i]
		data := field.Bytes(s.payload)
		start := cap(s.payload) - cap(data)
		s.used = append(s.used, [2]int{field.Offset, field.Offset + field.Size}, [2]int{start, start + len(data)})
	}
	slices.SortFunc(s.used, func(a, b [2]int) int { return a[0] - b[0] })
	end := s.fields[0].Offset // The common fields lie before it.
	for _, used := range s.used {
		if next := min(used[0], len(payload)); next > end && next-end <= maxPadding {
			clear(s.payload[end:next])
		}
		end = max(end, used[1])
	}
	return s.payload
}
