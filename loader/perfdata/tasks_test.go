package perfdata

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestNamesAndMappingsFollowTimeAndNotTheFile(t *testing.T) {
	l := loadBytes(t, clockFile(
		madeSample(15, 2, 1, modeUser, 0x1010), madeSample(25, 2, 1, modeUser, 0x1010), madeSample(45, 2, 1, modeUser, 0x1010),
		madeSample(46, 2, 1, modeUser, 0x2000), madeSample(47, 2, 1, modeUser, 0x1810), madeSample(48, 2, 1, 4, 0x1010),
		madeComm(20, 2, "child"), madeMapping(21, 2, modeUser, 0x1000, 0x1000, 0x5000, "/child"),
		madeFork(40, 2, 1), madeMapping(41, 2, modeUser, 0x1800, 0x100, 0x1800, "//anon"),
		madeFork(10, 2, 1), madeComm(30, 1, "renamed"), madeMapping(12, 1, modeUser, 0x1000, 0x1000, 0, "/later"),
		madeComm(0, 1, "parent"), madeMapping(0, 1, modeUser, 0x1000, 0x1000, 0, "/parent"),
	))
	var got []string
	for _, row := range l.rows {
		got = append(got, row.Comm+" "+row.Field("location").String())
	}
	assert.Equal(t, []string{
		"parent /parent+0x10", "child /child+0x5010", "renamed /later+0x10", "renamed 0x2000", "renamed 0x1810", "renamed 0x1010",
	}, got)
}

func TestKernelAddressesWithNoSymbolsAreOffsets(t *testing.T) {
	l := loadBytes(t, clockFile(
		madeMapping(0, -1, modeKernel, 0, 0xf000, 0x8000, coreName+"_stext"),
		madeMapping(0, -1, modeKernel, 0xa000, 0x1000, 0, "/lib/modules/ext4.ko"),
		made(recordKsymbol, 0, words(0xc000, pair(0x100, 1)), padded("bpf_prog_filter"), trailer(1, 1, 0)),
		madeSample(2, 1, 0, modeKernel, 0x8010), madeSample(3, 1, 0, modeKernel, 0xa020),
		madeSample(4, 1, 0, modeKernel, 0xc030), madeSample(5, 1, 0, modeKernel, 0x40),
	))
	assert.Equal(t, []string{coreName + "+0x10", "/lib/modules/ext4.ko+0x20", "bpf_prog_filter+0x30", "0x40"}, fieldOf(l.rows, "location"))
}

func TestKernelSymbolsAreThoseThatPerfShows(t *testing.T) {
	symbols, buildID := savedSymbols(t)
	var otherBoot []byte
	for line := range bytes.Lines(symbols) {
		address, err := strconv.ParseUint(string(line[:16]), 16, 64)
		require.NoError(t, err)
		otherBoot = fmt.Appendf(otherBoot, "%016x%s", address+0x3400000, line[16:])
	}
	for name, open := range map[string]func(t *testing.T) loaded{
		"saved by build id in another boot": func(t *testing.T) loaded {
			cache := t.TempDir()
			t.Setenv("PERF_BUILDID_DIR", cache)
			writeFile(t, otherBoot, cache, coreName, buildID, "kallsyms")
			return loadRecording(t, "chains")
		},
		"in the recording's folder": func(t *testing.T) loaded {
			folder := t.TempDir()
			writeFile(t, readPacked(t, "chains.data"), folder, mainName)
			writeFile(t, symbols, folder, kernelName, "kallsyms")
			return loadFolder(t, folder)
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows, compared := open(t).rows, 0
			for i, want := range readScript(t, "chains") {
				lines := strings.Split(rows[i].Text(), "\n=> ")[1:]
				for j, f := range want.frames {
					if f.object == coreName {
						require.Equal(t, f.symbol, lines[j])
						compared++
					}
				}
			}
			assert.Greater(t, compared, 100)
		})
	}
}

// ranAt returns the task that a lane shows at a time.
func ranAt(t *testing.T, l loaded, cpu int, time model.Time) model.PID {
	t.Helper()
	lane := slices.IndexFunc(l.view.Lanes(), func(lane stream.Lane) bool { return lane.CPU == cpu })
	pixels := make([]stream.Pixel, 1)
	require.True(t, l.view.Pixels(t.Context(), lane, stream.NewGrid(time, 1, 1), pixels))
	return pixels[0].Task
}

func TestLanesShowWhoRan(t *testing.T) {
	for name, switchedTo := range map[string]string{"pipe": "sched_switch", "switches": "switch_out", "mixed": "switch_out", "s390x": "switch_out"} {
		t.Run(name, func(t *testing.T) {
			l := loadRecording(t, name)
			assert.True(t, l.view.Totals().Switches)
			checked, rows := 0, slices.DeleteFunc(l.rows, func(row stream.Row) bool { return row.CPU != 1 })
			for i, row := range rows[:min(len(rows)-1, 400)] {
				// The last events of a task that has exited bear no pid.
				if following := rows[i+1]; row.Type.Name == switchedTo && following.PID != model.NoPID && row.PID != model.NoPID {
					require.EqualValues(t, row.Field("next_pid").Int(), ranAt(t, l, 1, (row.Time+following.Time)/2))
					checked++
				}
			}
			assert.Greater(t, checked, 10)
		})
	}
}

func TestATaskThatIsSwitchedOutIsNotDrawn(t *testing.T) {
	l := loadBytes(t, clockFile(
		made(recordSwitch, 0, trailer(1000, 5, 0)), made(recordSwitch, miscSwitchOut, trailer(2000, 5, 0)),
		made(recordSwitch, 0, trailer(3000, 5, 0)), made(recordSwitch, miscSwitchOut, trailer(4000, 5, 0)),
	))
	assert.Equal(t, []model.PID{5, model.NoPID, 5}, []model.PID{ranAt(t, l, 0, 1500), ranAt(t, l, 0, 2500), ranAt(t, l, 0, 3500)})
}

func TestSwitchesAreFollowedInAPIDNamespace(t *testing.T) {
	const shift = 10_000
	data := readPacked(t, "pipe.data")
	plain := loadBytes(t, bytes.Clone(data))
	var w walker
	w.begin(byteOrder{}, bytes.NewReader(data), pipeHeaderSize, int64(len(data)))
	for r, more := w.next(); more; r, more = w.next() {
		if at, _ := plain.stampOf(r); r.kind == recordSample && at.pid > model.Idle {
			binary.LittleEndian.PutUint32(data[int(w.at)+recordHeaderSize+at.attr.head.task+4:], uint32(at.pid+shift))
		}
	}
	l := loadBytes(t, data)
	require.Len(t, l.Notes(), 1)
	assert.Contains(t, l.Notes()[0], "pid namespace")
	i := slices.IndexFunc(l.rows, func(row stream.Row) bool { return row.Field("next_comm").String() == "ticker-0" })
	host := model.PID(l.rows[i].Field("next_pid").Int())
	assert.Equal(t, host+shift, ranAt(t, l, l.rows[i].CPU, l.rows[i].Time+1))
	assert.Equal(t, "ticker-0", l.stream.Tasks.Name(host+shift, l.rows[i].Time))
	for _, row := range l.rows {
		if row.Type.Name == "sched_switch" {
			require.EqualValues(t, row.Field("prev_pid").Int(), row.HostPID())
		}
	}
}
