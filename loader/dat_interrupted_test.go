package loader_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func readInterrupted(t testing.TB, name string) []byte {
	return readPacked(t, filepath.Join(testdata, "interrupted", name+".zst"))
}

func killedRecording(t *testing.T) sweep.Fixture {
	f := sweep.Fixture{Files: map[string][]byte{}, Open: "trace.dat.irqs.cpu1"}
	for _, name := range []string{"trace.dat.cpu0", "trace.dat.cpu1", "trace.dat.irqs.cpu0", "trace.dat.irqs.cpu1"} {
		f.Files[name] = readInterrupted(t, name)
	}
	return f
}

func TestAKilledRecordingReadsAsTraceCmdRestoresIt(t *testing.T) {
	var want []string
	for _, name := range []string{"top", "irqs"} {
		report := string(readInterrupted(t, name+".report"))
		for _, found := range regexp.MustCompile(`-(\d+) +\[00(\d)\] +(\d+)\.(\d+): (\w+):`).FindAllStringSubmatch(report, -1) {
			want = append(want, fmt.Sprint(name, " ", found[1], " ", found[2], " ", found[3]+found[4], " ", found[5]))
		}
	}
	require.Greater(t, len(want), 500)
	for _, donor := range []string{"trace-partial.dat", "trace.dat.old"} {
		reading := killedRecording(t).With(donor, readInterrupted(t, "trace-partial.dat")).With("trace.dat.cpu2", nil).Read(t)
		var got []string
		for _, e := range reading.Events {
			got = append(got, fmt.Sprint(e.Stream, " ", int(e.PID), " ", e.CPU, " ", int64(e.Time), " ", e.Name))
		}
		assert.ElementsMatch(t, want, got)
		require.Len(t, reading.Damage, 1)
		assert.Regexp(t, "interrupted; its 5 CPU files are read with the formats of .*"+donor, reading.Damage[0].Error())
	}
}

func TestAKilledRecordingNeedsFormats(t *testing.T) {
	assert.ErrorContains(t, killedRecording(t).Read(t).Refusal, "trace-cmd restore -c")
	assert.ErrorContains(t, killedRecording(t).With("trace.dat", readRecording(t, "arch-s390x")).Read(t).Refusal, "another kind of machine")

	folder, paths := t.TempDir(), []string{writtenInput(t, readInterrupted(t, "trace-partial.dat"))}
	for name, data := range killedRecording(t).Files {
		paths = append(paths, filepath.Join(folder, name))
		require.NoError(t, os.WriteFile(paths[len(paths)-1], data, 0o600))
	}
	trace, err := loader.Open(t.Context(), paths...)
	require.NoError(t, err)
	assert.Len(t, trace.StreamsOf(1), 2, "the first of the CPU files stands for all")
	assert.Len(t, trace.Streams(), 3)
	require.NoError(t, trace.Close())
}

func TestARecordingWhoseDiskFilledGivesItsPages(t *testing.T) {
	const firstPage, pageSize = 0x7000, 4096
	for _, name := range []string{"full-v6.dat", "full-v7.dat"} {
		data, want := readInterrupted(t, name), 0
		for at := firstPage; at < len(data); at += pageSize {
			want += (&datLayout{order: binary.LittleEndian, longSize: 8}).pageEvents(data[at:])
		}
		reading := sweep.File(data).Read(t)
		assert.Len(t, reading.Events, want)
		assert.Contains(t, fmt.Sprint(reading.Damage), "scanning from byte 28672 found CPU 0")
		require.Len(t, reading.Marked, 1)
		assert.ErrorContains(t, reading.Marked[0], "stream top, CPU 0: the data at byte 45056: the file is cut short")
	}
}

func TestAnotherRecordingLendsItsFormatsAndNotItsSymbols(t *testing.T) {
	pages := readInterrupted(t, "trace.dat.cpu0")
	leftovers := []tracedat.Leftover{{Data: io.NewSectionReader(bytes.NewReader(pages), 0, int64(len(pages)))}}
	donor := openDat(t, readRecording(t, "function"))
	require.NotNil(t, donor.Kallsyms)
	file, err := donor.WithLeftovers(leftovers)
	require.NoError(t, err)
	assert.Nil(t, file.Kallsyms)
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	gaps := gapsOf(view)
	require.NotEmpty(t, gaps)
	assert.Equal(t, model.GapCutShort, gaps[len(gaps)-1].Reason, "its recorder was killed")
}
