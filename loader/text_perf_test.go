package loader_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestPerfScriptGivesTheEventsOfItsRecording(t *testing.T) {
	for _, name := range []string{"chains", "group", "lost", "mixed", "s390x", "sched", "switches", "task"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			binary, _ := openedRows(t, filepath.Join(testdata, "perf", name+".data.zst"))
			text, notes := openedRows(t, filepath.Join(testdata, "perf", name+".script.zst"))
			assert.Empty(t, notes)
			losses := func(rows []stream.Row) (count uint64) {
				for _, row := range rows {
					if row.IsLoss() {
						count += row.Field("count").Uint()
					}
				}
				return count
			}
			assert.Equal(t, losses(binary), losses(text))
			wanted, found := eventsByLane(binary), eventsByLane(text)
			require.Len(t, found, len(wanted))
			for key, rows := range wanted {
				require.Equal(t, len(rows), len(found[key]), "%v", key)
				for i := range rows {
					if what := perfDifference(&rows[i], &found[key][i]); what != "" {
						t.Fatalf("%s differs\nbinary: %d %s\n%+v\ntext:   %d %s\n%+v", what, rows[i].PID, describeTwin(&rows[i]), rows[i].AppendStack(nil),
							found[key][i].PID, describeTwin(&found[key][i]), found[key][i].AppendStack(nil))
					}
				}
			}
		})
	}
}

// perfDifference returns "" for rows that agree. Only the text has the names of
// functions, which perf found on the recorded machine.
func perfDifference(binary, text *stream.Row) string {
	switch {
	case binary.Type.FullName() != text.Type.FullName():
		return "the event"
	case binary.Time != text.Time:
		return "the time"
	case binary.PID != text.PID:
		return "the task"
	case binary.Comm != text.Comm:
		return "the task's name"
	case !sameStack(binary, text):
		return "the stack"
	}
	partial, _ := text.Type.Decoder.(model.PartialDecoder)
	for _, field := range binary.Type.Decoder.Fields() {
		want, got := binary.Field(field.Name), text.Field(field.Name)
		switch {
		case partial.Lacks(field.Name) != model.LacksNothing, want.Kind() == model.KindNone && got.Kind() == model.KindNone:
		case field.Name == "stack":
			if strings.Count(want.String(), "\n") != strings.Count(got.String(), "\n") {
				return field.Name
			}
		case field.Name != "location" && !sameTwinValue(want, got):
			return field.Name
		}
	}
	return ""
}

// sameStack holds the text's frames to the addresses in the recording. A user frame's is printed as an offset into its file.
func sameStack(binary, text *stream.Row) bool {
	chain, lines, frames := binary.Field("callchain"), strings.Split(binary.Field("stack").String(), "\n"), text.AppendStack(nil)
	if chain.Kind() == model.KindNone {
		ip := binary.Field("ip")
		return binary.Type.System != "perf" || ip.Kind() == model.KindNone || len(frames) == 1 && frames[0].Address == ip.Uint()
	}
	return len(frames) == chain.Len() && firstOf(len(frames), func(i int) bool {
		return frames[i].Address != chain.Index(i).Uint() && lines[i] != fmt.Sprintf("%s+%#x", frames[i].Module, frames[i].Offset)
	}) < 0
}
