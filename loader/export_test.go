package loader_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// cutSource is a trace and a view of all of it.
type cutSource struct {
	*loader.Trace
	whole *stream.View
}

func openToCut(t *testing.T, paths ...string) cutSource {
	t.Helper()
	trace := openFiles(t, paths...)
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return cutSource{trace, view}
}

func recordingPath(t *testing.T, name string) string {
	t.Helper()
	return writtenInput(t, readRecording(t, name))
}

func (s cutSource) cut(t *testing.T, kept *stream.View) (path string, notes []string) {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "cut.dat"))
	require.NoError(t, err)
	notes, err = s.WriteDat(t.Context(), out, loader.Cut{Whole: s.whole, Kept: kept})
	require.NoError(t, err)
	require.NoError(t, out.Close())
	return out.Name(), notes
}

func (s cutSource) reopened(t *testing.T, kept *stream.View) cutSource {
	t.Helper()
	path, _ := s.cut(t, kept)
	again := openToCut(t, path)
	require.Empty(t, slices.Concat(again.Damage(), again.whole.Damage()))
	return again
}

// middle returns the times of a part of the rows.
func (s cutSource) middle() *model.Span {
	rows := s.whole.RowCount()
	return &model.Span{First: s.whole.Rows(rows/3, 1)[0].Time, Last: s.whole.Rows(rows/3+min(rows/3, 1500), 1)[0].Time}
}

func linesOf(t *testing.T, view *stream.View, format stream.Formatter) []string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, view.Write(t.Context(), &text, func(dst []byte, row *stream.Row) []byte {
		for _, n := range [...]int64{int64(row.Time), int64(row.CPU), int64(row.PID)} {
			dst = append(strconv.AppendInt(dst, n, 10), ' ')
		}
		return append(format(append(append(dst, row.Type.Name...), ' '), row), 0, '\n')
	}, nil))
	return strings.Split(text.String(), "\x00\n")
}

func withText(dst []byte, row *stream.Row) []byte {
	return row.Type.Decoder.AppendText(append(dst, row.Stream.Name...), row.Payload)
}

func withComm(dst []byte, row *stream.Row) []byte { return append(dst, row.Comm...) }

func withAll(dst []byte, row *stream.Row) []byte {
	// Text follows from the payload and the tables, so a sample of it is enough.
	sum := crc32.ChecksumIEEE(row.Payload)
	if dst = append(withComm(dst, row), row.Stream.Name...); (sum+uint32(row.Time))%8 == 0 {
		dst = withText(dst, row)
	}
	return strconv.AppendUint(dst, uint64(sum), 16)
}

func buffersOf(s cutSource) (all []string) {
	for _, one := range s.Streams() {
		all = append(all, fmt.Sprint(one.Name, len(one.CPUs), one.Unit, detailsOf(one)["sub-buffer size"], detailsOf(one)["latency"]))
	}
	return all
}

// requireSameLines spares a failure the printing of every line.
func requireSameLines(t *testing.T, want, got []string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "row %d", i)
		}
	}
	require.Equal(t, len(want), len(got))
}

// The views are not indexed, as in a report: an index learns names in no fixed
// order, which shows where a coarse clock gives two of them the same time.
func TestADatExportOfEverythingReadsAsItsSource(t *testing.T) {
	open := func(t *testing.T, path string) cutSource {
		trace := openFiles(t, path)
		return cutSource{trace, stream.NewView(trace.Streams(), stream.Options{})}
	}
	for _, name := range recordings(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := open(t, recordingPath(t, name))
			want := linesOf(t, source.whole, withAll)
			path, _ := source.cut(t, source.whole)
			copied := open(t, path)
			requireSameLines(t, want, linesOf(t, copied.whole, withAll))
			assert.Equal(t, buffersOf(source), buffersOf(copied))
			assert.Empty(t, slices.Concat(copied.Damage(), copied.whole.Damage()))
		})
	}
}

func TestACutByTimeReadsAsWhatWasSelected(t *testing.T) {
	for _, name := range []string{
		"arch-s390x", "arch-armv7l", "arch-ppc64le", "subbuf-16k-v7-zstd", "instances-only-v6", "clock-tsc2nsec", "clock-tai",
		"clock-uptime", "ts-offset", "idle-gaps", "printk", "stacks", "probes", "rt",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := openToCut(t, recordingPath(t, name))
			kept := source.whole.Select(model.Selection{Span: source.middle()})
			requireSameLines(t, linesOf(t, kept, withText), linesOf(t, source.reopened(t, kept).whole, withText))
		})
	}
}

func TestACutByStreamCPUOrFilter(t *testing.T) {
	notSwitches, err := model.ParseFilter("event != sched_switch && event != sched_waking && event != sched_wakeup")
	require.NoError(t, err)
	for name, selection := range map[string]model.Selection{
		"instances-v7-zstd": {Streams: []string{"irqs"}},
		"subbuf-mixed-v7":   {CPUs: []int{1}, Events: []string{"sched_*", "sys_exit"}},
		"lost-live":         {Filter: notSwitches},
		"lost-overwritten":  {Events: []string{"lost_events"}},
		"clock-tsc2nsec":    {Events: []string{"sched_wakeup"}},
	} {
		source := openToCut(t, recordingPath(t, name))
		kept := source.whole.Select(selection)
		want := linesOf(t, kept, withText)
		require.Greater(t, len(want), 2, name)
		requireSameLines(t, want, linesOf(t, source.reopened(t, kept).whole, withText))
	}
}

func TestEachEventOfACutKeepsItsTasksName(t *testing.T) {
	renamed := false
	for _, name := range []string{"names", "lost-live", "sched-v7-zstd"} {
		source := openToCut(t, recordingPath(t, name))
		for _, events := range [][]string{{"sched_wak*"}, {"sched_wak*", "sched_process_exit", "sched_switch"}} {
			kept := source.whole.Select(model.Selection{Events: events})
			cut := source.reopened(t, kept)
			requireSameLines(t, linesOf(t, kept, withComm), linesOf(t, cut.whole, withComm))
			again := cut.whole.Select(model.Selection{Span: cut.middle()})
			requireSameLines(t, linesOf(t, again, withComm), linesOf(t, cut.reopened(t, again).whole, withComm))
			names := map[model.PID]string{}
			for _, row := range cut.whole.Rows(0, int(cut.whole.RowCount())) {
				renamed, names[row.PID] = renamed || names[row.PID] != "" && names[row.PID] != row.Comm && len(events) == 1, row.Comm
			}
		}
	}
	assert.True(t, renamed, "the saved names are enough")
}

func TestCutsOfAHostAndItsGuestStillPair(t *testing.T) {
	host, guest := testtrace.WritePeers(t, peerRecording, t.TempDir())
	both := openToCut(t, host, guest)
	kept := both.whole.Select(model.Selection{Span: &model.Span{First: both.whole.Rows(4, 1)[0].Time, Last: model.MaxTime}})
	hostCut, _ := both.cut(t, kept.Only(both.Streams()[0]))
	guestCut, _ := both.cut(t, kept.Only(both.Streams()[1]))
	assert.Equal(t, linesOf(t, kept, withComm), linesOf(t, openToCut(t, hostCut, guestCut).whole, withComm))
	assert.ErrorContains(t, both.CanWriteDat(both.Streams()), "several")
}

func TestADamagedFileExportsItsIntactPart(t *testing.T) {
	data := readRecording(t, "lost-live")
	source := openToCut(t, writtenInput(t, data[:len(data)-10_000]))
	require.NotEmpty(t, source.whole.Damage())
	requireSameLines(t, linesOf(t, source.whole, withText), linesOf(t, source.reopened(t, source.whole).whole, withText))
}

func TestTraceCmdReadsADatExportAsItsSource(t *testing.T) {
	if _, err := exec.LookPath("trace-cmd"); err != nil {
		t.Skip("trace-cmd is not installed")
	}
	report := func(path string) []string {
		text, err := exec.CommandContext(t.Context(), "trace-cmd", "report", "-t", "-N", "-i", path).Output()
		require.NoError(t, err)
		return strings.Split(string(text), "\n")
	}
	for _, name := range []string{"subbuf-mixed-v7", "clock-tsc2nsec", "date", "latency-v6", "arch-s390x-v6", "user-stacks"} {
		path := recordingPath(t, name)
		source := openToCut(t, path)
		copied, _ := source.cut(t, source.whole)
		requireSameLines(t, report(path), report(copied))
		if streams := source.Streams(); len(streams) > 1 {
			instance, _ := source.cut(t, source.whole.Only(streams[1]))
			assert.GreaterOrEqual(t, int64(len(report(instance))), source.whole.StreamTotals(streams[1]).Events+2, name)
		}
	}
}
