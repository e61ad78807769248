package loader_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// rewritten returns a recording as our own writer stores it.
func rewritten(t testing.TB, name string, compression writer.Compression) []byte {
	t.Helper()
	original := readRecording(t, name)
	file, err := tracedat.Open(bytes.NewReader(original), int64(len(original)))
	require.NoError(t, err)
	out, err := os.Create(filepath.Join(t.TempDir(), "written.dat"))
	require.NoError(t, err)
	require.NoError(t, writer.Write(t.Context(), out, &file.Metadata, writer.BuffersOf(file), compression))
	require.NoError(t, out.Close())
	data, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	return data
}

// forEachSwept takes every recording with events in a full sweep, and one of each kind otherwise.
func forEachSwept(t *testing.T, test func(t *testing.T, f sweep.Fixture, layout *datLayout)) {
	names := []string{"idle-gaps", "user-stacks", "instances-v7-zlib", "latency-graph"}
	if sweep.Places() > 10 {
		names = slices.DeleteFunc(recordings(t), func(name string) bool { return name == "empty" || name == "latency-instance" })
	}
	for _, name := range append(names, "ours-zstd", "ours-plain") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var data []byte
			if compression, isOurs := map[string]writer.Compression{"ours-zstd": writer.Zstd, "ours-plain": writer.Uncompressed}[name]; isOurs {
				data = rewritten(t, "instances-v7-zlib", compression)
			} else {
				data = readRecording(t, name)
			}
			test(t, sweep.File(data), layoutOf(t, data))
		})
	}
}

// eventsOf returns the events of those units that are wanted.
func (l *datLayout) eventsOf(intact []sweep.Event, wanted func(datUnit) bool) (events []sweep.Event) {
	lanes, total := map[lane][]sweep.Event{}, 0
	for _, e := range intact {
		of := lane{e.Stream, e.CPU}
		if l.units[0].isText {
			of = lane{}
		}
		lanes[of] = append(lanes[of], e)
	}
	for _, u := range l.units {
		if total += u.events; wanted(u) {
			events = append(events, lanes[u.lane][u.before:u.before+u.events]...)
		}
	}
	require.Equal(l.t, len(intact), total, "the layout accounts for every event")
	return events
}

func requireNone(t *testing.T, events []sweep.Event, what string, o sweep.Reading) {
	t.Helper()
	if len(events) > 0 {
		t.Fatalf("%d events %s, such as %s %d %d %s\nrefusal: %v\ndamage: %v", len(events), what,
			events[0].Stream, events[0].CPU, events[0].Time, events[0].Name, o.Refusal, o.Damage)
	}
}

func TestSweepOfCutsKeepsEveryWholePageAndChunk(t *testing.T) {
	forEachSwept(t, func(t *testing.T, f sweep.Fixture, layout *datLayout) {
		exact := f
		if layout.units[0].isText {
			// How a line is read can depend on the lines after it.
			exact.Comparable = func(e sweep.Event) sweep.Event {
				return sweep.Event{Stream: e.Stream, CPU: e.CPU, Time: e.Time, PID: e.PID}
			}
		}
		f.Comparable = func(e sweep.Event) sweep.Event {
			if e.Stream, e.CPU = "", 0; exact.Comparable != nil {
				return exact.Comparable(e)
			}
			return e
		}
		f.Cuts(t, func(t *testing.T, o sweep.Outcome) {
			spared := layout.eventsOf(o.Intact.Events, func(u datUnit) bool { return u.end <= o.Offset })
			requireNone(t, f.Without(spared, o.Events), "before the cut are lost", o.Reading)
			if told := fmt.Sprint(o.Damage); !strings.Contains(told, "is a guess") && !strings.Contains(told, "is made up") {
				requireNone(t, exact.Without(o.Events, o.Intact.Events), "are in the wrong lane", o.Reading)
			}
			// Version 6 does not say how long its text is.
			data := f.Files[o.File]
			if !o.Complained() && (data[10] != '6' || data[o.Offset-1] != '\n') {
				requireNone(t, o.Missing, "are lost silently", o.Reading)
			}
			if slices.ContainsFunc(layout.units, func(u datUnit) bool { return !u.isText && u.before > 0 && u.start <= o.Offset && o.Offset < u.end }) {
				require.NotEmpty(t, o.Marked, "the lane that ends early is marked")
			}
		})
	})
}

func TestSweepOfCorruptionsCostsOnlyWhatIsHit(t *testing.T) {
	const fileHeaderSize = 32
	forEachSwept(t, func(t *testing.T, f sweep.Fixture, layout *datLayout) {
		// Damage to the formats, the tables or the options rightly changes all the rest.
		f.Comparable = func(e sweep.Event) sweep.Event { return sweep.Event{Payload: e.Payload} }
		exact := sweep.Fixture{}
		if layout.units[0].isText {
			f.Comparable = func(e sweep.Event) sweep.Event { return sweep.Event{Time: e.Time} }
			exact = f
		}
		f.Corruptions(t, func(t *testing.T, o sweep.Outcome) {
			// A line of text can span two chunks, and an event two lines.
			reach := 0
			if layout.units[0].isText {
				reach = 9
			}
			isHit := func(u datUnit) bool { return u.start < o.Offset+o.Length+reach && o.Offset-reach < u.end }
			spared := layout.eventsOf(o.Intact.Events, func(u datUnit) bool { return !isHit(u) })
			lost := f.Without(spared, o.Events)
			switch {
			case o.Offset < fileHeaderSize:
			case layout.units[0].isText && slices.ContainsFunc(layout.units, isHit):
				requireNone(t, lost[min(len(lost), 1):], "elsewhere are lost", o.Reading)
			case slices.ContainsFunc(layout.units, func(u datUnit) bool { return u.start <= o.Offset && o.Offset+o.Length <= u.end }):
				requireNone(t, exact.Without(spared, o.Events), "elsewhere are changed", o.Reading)
			case !o.Complained():
				requireNone(t, lost, "are lost silently", o.Reading)
			case len(lost) > 0:
				t.Logf("this damage to the headers costs %d events: %v %v", len(lost), o.Refusal, o.Damage)
			}
		})
	})
}
