package extract

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

var markerKinds = [...]record.Kind{
	'B': record.SliceBegin, 'E': record.SliceEnd, 'I': record.Instant, 'C': record.Level,
	'S': record.SliceBegin, 'F': record.SliceEnd, 'G': record.SliceBegin, 'H': record.SliceEnd, 'N': record.Instant,
}

// markers reads the lines that programs write in the syntax of Android's atrace.
// Some drivers write them through an event of their own, whose text is such a line.
func (w *worker) markers(t *model.EventType) (record.Kind, reader) {
	if t.Name != "print" && t.Name != "lttng_logger" && !strings.HasSuffix(t.Name, "tracing_mark_write") && !t.Matches("lttng_ust_tracef:event") {
		return 0, nil
	}
	message := fieldOf(t, "buf", "msg")
	return record.SliceBegin, func(r *record.Record, payload []byte) bool {
		line := message.value(payload).Bytes()
		if line == nil {
			w.text = t.Decoder.AppendText(w.text[:0], payload)
			line = w.text
		}
		m, ok := parseMarker(line)
		if !ok {
			return false
		}
		r.Kind, r.Task, r.Name, r.Track, r.A = markerKinds[m.letter], m.pid, w.intern(m.name), w.intern(m.track), m.cookie
		switch m.letter {
		case 'B', 'E', 'I':
			r.Mode = record.OwnStack
		case 'C':
			r.A = table.FloatCell(m.level)
		}
		return true
	}
}

var trackKinds = map[string]record.Kind{
	"slice_begin": record.SliceBegin, "slice_end": record.SliceEnd, "slice": record.Slice, "instant": record.Instant, "counter": record.Level,
}

// trackEvents reads those of Perfetto and of Chrome's JSON.
func (w *worker) trackEvents(t *model.EventType) (record.Kind, reader) {
	kind, known := trackKinds[t.Name]
	if t.System != "track" || !known {
		return 0, nil
	}
	name, category, track, dur, value := fieldOf(t, "name"), fieldOf(t, "category"), fieldOf(t, "track"), fieldOf(t, "dur"), fieldOf(t, "value")
	return kind, func(r *record.Record, payload []byte) bool {
		r.Task, r.Name, r.Track = r.PID, w.intern(name.value(payload).Bytes()), w.intern(track.value(payload).Bytes())
		if r.B, r.Mode = int64(w.intern(category.value(payload).Bytes())), record.OwnTrack; r.Track == 0 {
			r.Mode = record.OwnStack
		}
		switch kind {
		case record.Slice:
			r.A = dur.number(payload)
			return r.A >= 0 && r.Time.Add(model.Time(r.A)) < model.MaxTime
		case record.Level:
			level, ok := number.Float(value.value(payload))
			r.A = table.FloatCell(level)
			return ok
		default:
			return true
		}
	}
}
