package loader_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// overwritten reads a file with some of its bytes replaced, and requires that to be noticed.
func overwritten(t *testing.T, data []byte, at int, with string) sweep.Reading {
	t.Helper()
	data = slices.Clone(data)
	copy(data[at:], with)
	reading := sweep.File(data).Read(t)
	require.NoError(t, reading.Refusal)
	require.NotEmpty(t, reading.Damage, "%q at %d", with, at)
	return reading
}

func TestABadHeaderCostsItsChunkOrPageAlone(t *testing.T) {
	type harm struct {
		at   int
		with string
	}
	for compression, harms := range map[writer.Compression][]harm{
		writer.Zstd:         {{0, "\x09\x00"}, {1, "\x70"}, {3, "\x7f"}, {4, "\x01"}, {6, "\x7f"}, {0, string(make([]byte, 64))}},
		writer.Uncompressed: {{6, "\x01"}, {9, "\x7f"}, {0, string(make([]byte, 4096))}},
	} {
		data := rewritten(t, "lost-live", compression)
		layout, intact := layoutOf(t, data), sweep.File(data).Read(t)
		for _, bad := range layout.units[:2] {
			want := layout.eventsOf(intact.Events, func(u datUnit) bool { return u != bad })
			for _, h := range harms {
				reading := overwritten(t, data, bad.start+h.at, h.with)
				requireNone(t, sweep.Fixture{}.Without(want, reading.Events), "are lost", reading)
				assert.Len(t, reading.Events, len(want))
				require.Len(t, reading.Marked, 1)
				assert.Regexp(t, fmt.Sprintf(`stream top, CPU %d: the \w+ at byte %d: `, bad.cpu, bad.start), reading.Marked[0].Error())
			}
		}
	}
}

func TestDamageToTheHeadersCostsNoEvent(t *testing.T) {
	for _, c := range []struct {
		name, file string
		// The damage lies at a distance from the first such text.
		near     string
		distance int
		with     string
	}{
		{"the first options' offset", "user-stacks", "zstd\x00", 11, "\xff\xff"},
		{"the count of chunks", "hwlat", "", 8192, "\x00"},
		{"a huge count of chunks", "hwlat", "", 8195, "\x7f"},
		{"a buffer's section header", "hwlat", "", 4891, "\xff\xff\xff"},
		{"the header of a buffer's options", "instances-v7-zlib", "", 16190, "\xff\xff\xff"},
		{"a CPU's offset", "instances-v7-zlib", "irqs\x00local\x00", 25, "\x7f"},
		{"a section's header", "hwlat", "", 316, "\xff\xff\xff"},
		{"a format's size", "idle-gaps", "name: ", -7, "\x7f"},
		{"a label", "idle-gaps", "flyrecord", 0, "x"},
		{"an option's size", "idle-gaps", "options  \x00", 14, "\x7f"},
		{"a CPU's size", "lost-live", "flyrecord\x00", 19, "\x10\x00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			data := readRecording(t, c.file)
			intact, reading := sweep.File(data).Read(t), overwritten(t, data, bytes.Index(data, []byte(c.near))+c.distance, c.with)
			requireNone(t, sweep.Fixture{}.Without(intact.Events, reading.Events), "are lost", reading)
			assert.Len(t, reading.Events, len(intact.Events))
		})
	}
}

func TestOneBadFormatDoesNotGarbleTheOthers(t *testing.T) {
	data := readRecording(t, "idle-gaps")
	intact, at := sweep.File(data).Read(t), bytes.Index(data, []byte("common_type;\toffset:0"))
	data[at+len("common_type;\toffset:")] = '6'
	assert.Equal(t, intact.Events, sweep.File(data).Read(t).Events)
}

func TestScanningSaysWhichCPUsAreGuessed(t *testing.T) {
	data := readRecording(t, "hwlat")[:12506] // Up to the buffer's description.
	assert.Regexp(t, `found CPUs 0 and 1[]\s]`, fmt.Sprint(sweep.File(data).Read(t).Damage))

	withoutStats := bytes.ReplaceAll(data[:12288], []byte("CPU: "), []byte("cpu: "))
	assert.Contains(t, fmt.Sprint(sweep.File(withoutStats).Read(t).Damage), "found CPU 0; the numbering of CPU 0 is a guess")
}
