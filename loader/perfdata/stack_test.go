package perfdata

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
	"github.com/tracefin/tracefin/model"
)

func loadFile(t testing.TB, path ...string) loaded {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return loadBytes(t, data)
}

func functionOf(l loaded, frame model.Frame) string {
	if found := l.stream.Symbols.Resolve(frame); len(found) > 0 {
		return found[len(found)-1].Function
	}
	return "[unknown]"
}

// The C library is not among the fixtures, so stacks are compared up to their first frame in it.
func TestFramesAreThoseOfPerfScript(t *testing.T) {
	root := testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst")
	for _, name := range []string{"cc-fp", "cc-dwarf", "arm-dwarf"} {
		l, deep := loadFile(t, root, name+".data"), 0
		assert.Equal(t, name != "cc-fp", l.stream.Symbols.Unwinds())
		require.NoError(t, l.stream.Symbols.Search([]string{root}))
		script, err := os.ReadFile(filepath.Join(root, name+".script"))
		require.NoError(t, err)
		samples := strings.Split(strings.TrimSpace(string(script)), "\n\n")
		require.Len(t, l.rows, len(samples))
		for i, sample := range samples {
			frames := l.rows[i].AppendStack(nil)
			for depth, line := range strings.Split(sample, "\n")[1:] {
				want := scriptedIP.FindStringSubmatch(line)
				if want == nil || want[3] != coreName && !strings.HasPrefix(want[3], "/opt/") {
					break
				}
				require.Less(t, depth, len(frames), "%s: %s", name, sample)
				frame := frames[depth]
				if want[3] == coreName {
					require.Equal(t, want[1], strconv.FormatUint(frame.Address, 16))
					continue
				}
				// perf shows an unwound caller one byte into its call.
				if frame.Caller && name != "cc-fp" {
					frames[depth].Offset--
				}
				require.Equal(t, want[0], fmt.Sprintf("\t%16x %s (%s)", frames[depth].Offset, functionOf(l, frame), frame.Module), name)
				if want[2] == "main" && depth > 4 {
					deep++
				}
			}
		}
		assert.Greater(t, deep, len(samples)/3, name)
	}
}

func TestAStackEndsAtAMissingFile(t *testing.T) {
	root := testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst")
	l := loadFile(t, root, "cc-dwarf.data")
	require.NoError(t, l.stream.Symbols.Search([]string{filepath.Join(root, "opt/x86/shapes")}))
	row := l.rows[slices.IndexFunc(fieldOf(l.rows, "location"), func(s string) bool { return strings.HasPrefix(s, "/opt/x86/shapes+0x12") })]
	frames := row.AppendStack(nil)
	require.Len(t, frames, 2)
	assert.Equal(t, "/opt/x86/libmix.so", frames[1].Module)
	assert.Equal(t, []string{"/opt/x86/libmix.so"}, l.stream.Symbols.Missing())
	assert.Equal(t, frames[0], l.stream.Symbols.Locate(row.PID, row.Time, frames[0].Address))
}

func TestKernelFramesHaveTheNamesThatPerfShows(t *testing.T) {
	text, buildID := savedSymbols(t)
	cache := t.TempDir()
	writeFile(t, text, cache, coreName, buildID, "kallsyms")
	t.Setenv("PERF_BUILDID_DIR", cache)
	named, tracepoints := 0, 0
	for _, name := range []string{"chains", "mixed"} {
		l := loadRecording(t, name)
		for i, want := range readScript(t, name) {
			frames := l.rows[i].AppendStack(nil)
			require.Len(t, frames, len(want.frames))
			for depth, f := range want.frames {
				if f.object == coreName && f.symbol != "[unknown]" && want.hasCallchain {
					function, _, _ := strings.Cut(f.symbol, "+")
					require.Equal(t, function, functionOf(l, frames[depth]))
					named++
				}
			}
			if want.period == "" && len(frames) > 0 {
				tracepoints++
			}
		}
	}
	assert.Greater(t, named, 100)
	assert.Positive(t, tracepoints)
}

func TestFramesOfModulesAndGeneratedCode(t *testing.T) {
	const module = 0xffffffffc0000000
	l := loadBytes(t, clockFile(
		madeMapping(0, -1, modeKernel, module, 0x1000, 0, "/lib/modules/6.1/snd-hda.ko.xz"), madeMapping(0, 7, modeUser, 0x1000, 0x1000, 0x1000, "//anon"),
		madeSample(1, 7, 0, modeKernel, module+5), madeSample(2, 7, 0, modeUser, 0x1005), madeSample(3, 7, 0, modeUser, 0x3000)))
	var frames []model.Frame
	for _, row := range l.rows {
		frames = row.AppendStack(frames)
	}
	assert.Equal(t, []model.Frame{
		{Address: module + 5, Module: "[snd_hda]", Offset: 5, Kernel: true}, {Address: 0x1005, Module: "/tmp/perf-7.map", Offset: 0x1005}, {Address: 0x3000},
	}, frames)
}

func TestATracepointsNumbersHaveNames(t *testing.T) {
	states := 0
	for _, row := range loadRecording(t, "sched").rows {
		if names, _ := row.Type.Decoder.(model.NameDecoder); row.Type.Name == "sched_switch" {
			field := slices.IndexFunc(names.Fields(), func(f model.Field) bool { return f.Name == "prev_state" })
			require.Contains(t, row.Text(), " prev_state="+string(names.AppendName(nil, row.Payload, field))+" ")
			states++
		}
	}
	assert.Positive(t, states)
}

func TestThreadsKnowTheirProcesses(t *testing.T) {
	threads := 0
	for _, name := range []string{"mixed", "overwrite", "chains"} {
		l := loadRecording(t, name)
		for _, row := range l.rows {
			if tgid := row.Field("tgid"); tgid.Kind() != model.KindNone && row.PID > 0 {
				require.EqualValues(t, tgid.Int(), l.stream.Tasks.Process(row.PID, row.Time))
				threads += int(min(int64(row.PID)-tgid.Int(), 1))
			}
		}
	}
	assert.Positive(t, threads)
	unlisted := loadBytes(t, clockFile(made(recordSample, modeUser, words(1, pair(5, 6), 10, 0))))
	assert.EqualValues(t, 5, unlisted.stream.Tasks.Process(6, 10))
}

// Unwinding without frame pointers counts from the stack pointer, and so would not notice another register in its place.
func TestSavedRegistersHaveDWARFsNumbers(t *testing.T) {
	const rsp, rip = 7, 16
	l, compared := loadFile(t, testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst"), "cc-dwarf.data"), 0
	for _, row := range l.rows {
		if d, _ := row.Type.Decoder.(*sampleDecoder); strings.HasPrefix(row.Field("location").String(), "/opt/") {
			s, _, _ := d.open(row.Payload)
			registers := d.snapshot(&s, l.machine()).Registers
			top, _ := registers.Get(rsp)
			address, _ := registers.Get(rip)
			require.Equal(t, row.Field("ip").Uint(), address)
			require.EqualValues(t, 0x7ff, top>>36, "the main thread's stack ends the address space")
			compared++
		}
	}
	assert.Positive(t, compared)
}
