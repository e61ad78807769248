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
						t.Fatalf("%s differs\nbinary: %.300s\ntext:   %.300s", what, describeTwin(&rows[i]), describeTwin(&found[key][i]))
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
	}
	// Of a sample with an empty call chain, perf script prints no address at all.
	if chain := binary.Field("callchain"); chain.Kind() == model.KindArray && chain.Len() == 0 {
		return ""
	}
	want, got := binary.AppendStack(nil), text.AppendStack(nil)
	if len(want) != len(got) {
		return "the stack's depth"
	}
	if i := firstOf(len(want), func(i int) bool { return !sameFrame(want[i], got[i]) }); i >= 0 {
		return fmt.Sprintf("the frame %+v, %+v,", want[i], got[i])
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

// sameFrame allows for a call chain, which prints a user frame's offset in place of its address.
func sameFrame(binary, text model.Frame) bool {
	if binary.Kernel != text.Kernel || binary.Caller != text.Caller || text.Module != "" && binary.Module != text.Module {
		return false
	}
	return binary.Address == text.Address || text.Address == 0 && text.Module != "" && binary.Offset == text.Offset
}
