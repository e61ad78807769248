package session

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// The limits lie far beyond real use, and within what the window can draw.
const (
	maxFiles       = 256
	maxStreams     = 1024
	maxLanes       = 16384 // of all streams together
	maxFilters     = 256
	maxPluginNames = 1024
	maxTools       = 64
	maxBookmarks   = 4096
	maxCPU         = math.MaxUint16
	maxWidth       = 10000
	maxName        = 256
	maxText        = 4096
	maxExpression  = 256 << 10
	// maxTime keeps the distance between any two times within an int64.
	maxTime model.Time = 1<<62 - 1
)

// sanitiser removes from a state whatever the window could not have made.
type sanitiser struct {
	files int
	lanes int
	// faulty names the kinds of thing that were removed or reset.
	faulty []string
}

// sanitise mends a state in place, and returns a note if it had to.
func sanitise(s *state.State, files int) []string {
	z := sanitiser{files: files}
	listed := map[state.StreamID]bool{}
	s.Streams = keep(s.Streams, func(shown *state.Stream) bool {
		return z.check("streams", z.exists(shown.StreamID) && len(listed) < maxStreams && isNew(listed, shown.StreamID))
	})
	for i := range s.Streams {
		z.stream(&s.Streams[i])
	}
	s.Filters = keep(s.Filters, z.filter)
	if !z.check("filters", len(s.Filters) <= maxFilters) {
		s.Filters = s.Filters[:maxFilters]
	}
	s.Bookmarks = keep(s.Bookmarks, z.bookmark)
	if !z.check("bookmarks", len(s.Bookmarks) <= maxBookmarks) {
		s.Bookmarks = s.Bookmarks[:maxBookmarks]
	}
	s.MarkerA, s.MarkerB, s.View = z.marker(s.MarkerA), z.marker(s.MarkerB), z.view(s.View)
	if e := s.Selected; e != nil && !z.check("the selection", z.exists(e.Stream) && isCPU(e.CPU) && isTime(e.Time)) {
		s.Selected = nil
	}
	z.list(s)
	z.panels(&s.Panels)
	if len(z.faulty) == 0 {
		return nil
	}
	return []string{"Values that tracefin cannot use were left out of: " + strings.Join(z.faulty, ", ") + "."}
}

// check returns sound, and remembers the subject if it is false.
func (z *sanitiser) check(subject string, sound bool) bool {
	if !sound && !slices.Contains(z.faulty, subject) {
		z.faulty = append(z.faulty, subject)
	}
	return sound
}

func (z *sanitiser) exists(id state.StreamID) bool {
	return 0 <= id.File && id.File < z.files && id.Name != "" && len(id.Name) <= maxText
}

func (z *sanitiser) stream(shown *state.Stream) {
	if !z.check("offsets", -stream.MaxShift <= shown.Offset && shown.Offset <= stream.MaxShift) {
		shown.Offset = 0
	}
	shown.View = z.view(shown.View)
	listed := map[state.Lane]bool{}
	shown.Lanes = keep(shown.Lanes, func(lane *state.Lane) bool {
		sound := lane.Kind == state.CPULane && isCPU(lane.Number) ||
			lane.Kind == state.TaskLane && 0 <= lane.Number && lane.Number <= math.MaxInt32
		return z.check("lanes", sound && z.lanes+len(listed) < maxLanes &&
			isNew(listed, state.Lane{Kind: lane.Kind, Number: lane.Number}))
	})
	shown.Processes = keep(shown.Processes, func(lane *state.Lane) bool {
		return z.check("lanes", isProcess(*lane) && z.lanes+len(listed) < maxLanes && isNew(listed, state.Lane{Kind: lane.Kind, Number: lane.Number}))
	})
	folded := map[state.Lane]bool{}
	shown.Folds = keep(shown.Folds, func(fold *state.Fold) bool {
		sound := !fold.Pinned && (isProcess(fold.Lane) || fold.Kind == state.CPULane && isCPU(fold.Number))
		return z.check("lanes", sound && z.lanes+len(listed)+len(folded) < maxLanes && isNew(folded, fold.Lane))
	})
	z.lanes += len(listed) + len(folded)
	for _, names := range []*[]string{&shown.PluginsOff, &shown.ShownLanes, &shown.HiddenLanes} {
		known := map[string]bool{}
		*names = keep(*names, func(name *string) bool {
			return z.check("plugins", len(known) < maxPluginNames && len(*name) <= maxText && isNew(known, *name))
		})
	}
	tools := map[state.Tool]bool{}
	shown.Tools = keep(shown.Tools, func(tool *state.Tool) bool {
		kinds := []state.ToolKind{state.PlotTool, state.CountTool, state.MeasureTool, state.ExtractTool}
		size := len(tool.Event + tool.Field + tool.EndEvent + tool.EndField + tool.Pattern)
		return z.check("plugins", slices.Contains(kinds, tool.Kind) && size <= maxText && len(tools) < maxTools && isNew(tools, *tool))
	})
}

func (z *sanitiser) filter(filter *state.Filter) bool {
	if !z.check("filters", slices.Contains([]state.Target{state.Both, state.Graph, state.List}, filter.Target)) {
		filter.Target = state.Both
	}
	filter.Label = model.Printable(shorten(filter.Label, maxName))
	return z.check("filters", (filter.Stream == nil || z.exists(*filter.Stream)) && isExpression(filter.Expression))
}

func (z *sanitiser) bookmark(bookmark *state.Bookmark) bool {
	bookmark.Name = model.Printable(shorten(bookmark.Name, maxName))
	lines := strings.Split(strings.ReplaceAll(shorten(bookmark.Note, maxText), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = model.Printable(line)
	}
	bookmark.Note = strings.Join(lines, "\n")
	return z.check("bookmarks", isTime(bookmark.Time))
}

func (z *sanitiser) marker(t *model.Time) *model.Time {
	if t != nil && z.check("markers", isTime(*t)) {
		return t
	}
	return nil
}

func (z *sanitiser) view(r *state.Range) *state.Range {
	if r != nil && z.check("the view", isTime(r.From) && isTime(r.To) && r.From <= r.To) {
		return r
	}
	return nil
}

func (z *sanitiser) list(s *state.State) {
	names := []string{"row", "stream", "cpu", "time", "task", "pid", "flags", "event", "info"}
	listed := map[string]bool{}
	s.Columns = keep(s.Columns, func(column *state.Column) bool {
		if !z.check("columns", 0 <= column.Width && column.Width <= maxWidth) {
			column.Width = 0
		}
		return z.check("columns", slices.Contains(names, column.Name) && isNew(listed, column.Name))
	})
	ways := []state.Times{state.Absolute, state.SinceMarkerA, state.SinceMarkerB, state.SincePrevious}
	if !z.check("columns", slices.Contains(ways, s.Times)) {
		s.Times = state.Absolute
	}
}

func (z *sanitiser) panels(p *state.Panels) {
	if !z.check("panels", len(p.Open) <= maxName && len(p.Beside) <= maxName && 0 <= p.Divider && p.Divider <= 1) {
		*p = state.Panels{States: p.States}
	}
	for name, kept := range p.States {
		// A file is indented, and a panel compares its state byte for byte.
		var compact bytes.Buffer
		if z.check("panels", len(kept) <= maxExpression && json.Compact(&compact, kept) == nil) {
			p.States[name] = compact.Bytes()
		} else {
			delete(p.States, name)
		}
	}
}

func isTime(t model.Time) bool { return -maxTime <= t && t <= maxTime }

func isProcess(lane state.Lane) bool {
	return lane.Kind == state.ProcessLane && 0 < lane.Number && lane.Number <= math.MaxInt32
}

// isCPU allows the -1 of a trace that does not tell.
func isCPU(number int) bool { return -1 <= number && number <= maxCPU }

func isExpression(text string) bool {
	if strings.TrimSpace(text) == "" || len(text) > maxExpression {
		return false
	}
	_, err := model.ParseFilter(text)
	return err == nil
}

// keep filters a list in place, and lets the test mend each item. A nil list
// stays nil and no other becomes so, since the two differ for lanes.
func keep[T any](list []T, sound func(*T) bool) []T {
	kept := list[:0]
	for i := range list {
		if sound(&list[i]) {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// isNew adds a key to a set and reports whether it was absent.
func isNew[K comparable](set map[K]bool, key K) bool {
	known := set[key]
	set[key] = true
	return !known
}

// shorten cuts a text to about limit bytes, between characters.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// forPeople makes text from a session fit for a message.
func forPeople(text string) string { return model.Printable(shorten(text, maxText)) }
