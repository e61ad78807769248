package perfdata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestFilesThatCannotBeReadSayWhy(t *testing.T) {
	whole := readPacked(t, "task.data")
	for cause, data := range map[string][]byte{
		"version 1 perf.data":                     []byte(ancientMagic + "........"),
		"the perf.data header: the file is cut":   whole[:50],
		"the list of events: ":                    whole[:fileHeaderSize+8],
		"an entry cannot have 0 bytes":            slices.Concat(whole[:16], words(0), whole[24:1000]),
		"describes no events: the file is cut":    piped(),
		"bytes at byte 16 hold no whole record: ": piped([]byte("perf: command not found\n")),
	} {
		_, err := openBytes(t, data)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnUnfinishedFileKeepsAllItsEvents(t *testing.T) {
	data := readPacked(t, "overwrite.data")
	whole := loadBytes(t, bytes.Clone(data))
	_, end := recordsOf(data)
	clear(data[48:56])
	l := loadBytes(t, data[:end])
	require.Len(t, l.allDamage(), 1)
	assert.ErrorContains(t, l.allDamage()[0], "did not finish")
	require.Len(t, l.rows, len(whole.rows))
	assert.Contains(t, l.rows[0].Type.Name, "tracepoint_")
	assert.Positive(t, l.rows[0].Field("data").Len())
}

func TestDamageInTheMiddleCostsOnlyItself(t *testing.T) {
	var records [][]byte
	var want []string
	for i := range uint64(40) {
		r := madeSample(i+1, 1, 0, modeUser, i)
		switch i {
		case 10, 11:
			clear(r)
		case 20:
			r = []byte("output of the workload\n")
		case 30:
			r = madeSample(i+1, 1, maxCPUs, modeUser, i)
		case 31:
			r = made(recordSample, modeUser, words(i))
		default:
			want = append(want, model.AddressValue(i).String())
		}
		records = append(records, r)
	}
	l := loadBytes(t, clockFile(records...))
	assert.Equal(t, want, fieldOf(l.rows, "ip"))
	assert.EqualError(t, errors.Join(l.allDamage()...), "its records are damaged in 4 places, where events of any CPU may be missing\n"+
		": stream top, CPU 0: 80 bytes at byte 488 hold no whole record: the file is cut short or damaged, and at 3 more places soon after")
}

func TestDamageIsMarkedOnTheLanesOnEitherSide(t *testing.T) {
	var records [][]byte
	for i := range uint64(30) {
		records = append(records, madeSample(i%10+1, 1, int(i/10), modeUser, i))
	}
	clear(records[9])
	l := loadBytes(t, clockFile(records...))
	assert.EqualError(t, errors.Join(l.view.Damage()...),
		": stream top, CPU 0: 40 bytes at byte 448 hold no whole record: the file is cut short or damaged\n"+
			": stream top, CPU 1: 40 bytes at byte 448 hold no whole record: the file is cut short or damaged")
}

func TestASizeThatIsTooLargeCostsOneRecord(t *testing.T) {
	for _, victim := range [][]byte{madeSample(1, 1, 0, modeUser, 1), madeComm(1, 1, "sh"), made(recordFinishedRound, 0)} {
		for _, more := range []int{8, 40, 43, 400} {
			samples := bytes.Repeat(madeSample(2, 1, 0, modeUser, 2), 20)
			damaged := bytes.Clone(victim)
			binary.LittleEndian.PutUint16(damaged[6:], uint16(len(victim)+more))
			l := loadBytes(t, clockFile(samples, damaged, samples))
			assert.Len(t, l.rows, 40)
			assert.ErrorContains(t, errors.Join(l.view.Damage()...), fmt.Sprintf(" %d bytes at byte 888 ", len(victim)))
		}
	}
}

func TestAHeaderThatDamageMakesUpHidesNothing(t *testing.T) {
	attrs := slices.Concat(madeAttr(kindSoftware, 0, sampleIdentifier|usualSample, 0, 7), madeAttr(kindSoftware, 1, sampleIdentifier|usualSample, 0, 8))
	samples := bytes.Repeat(made(recordSample, modeUser, words(7, 2), trailer(2, 1, 0)), 20)
	for name, damaged := range map[string][]byte{
		"among other bytes": append([]byte("junk"), made(100, 0, samples)...),
		"of no event":       made(recordSample, modeUser, words(9), samples),
	} {
		l := loadBytes(t, piped(attrs, samples, damaged, samples))
		assert.Len(t, l.rows, 60, name)
		assert.NotEmpty(t, l.view.Damage(), name)
	}
}

func TestTheSecondListOfEventsStandsInForTheFirst(t *testing.T) {
	data := readPacked(t, "mixed.data")
	whole := loadBytes(t, data)
	for name, at := range map[string]int{"the entries' size": 16, "the list's place": 31, "an id": fileHeaderSize} {
		damaged := bytes.Clone(data)
		damaged[at] ^= 0x80
		l := loadBytes(t, damaged)
		assert.Equal(t, fieldOf(whole.rows, "next_comm"), fieldOf(l.rows, "next_comm"), name)
		assert.Equal(t, name == "an id", len(l.allDamage()) == 0, name)
	}
}

func TestAKilledRecorderLeavesTheSamplesThatPerfWrote(t *testing.T) {
	l := loadBytes(t, readPacked(t, "killed/plain.data"))
	assert.EqualError(t, errors.Join(l.allDamage()...), "perf record did not finish the file, so it lacks the event names and formats")
	var got []string
	for _, row := range l.rows {
		if !row.IsLoss() {
			got = append(got, fmt.Sprintf("%d %d\n", row.CPU, row.Time))
		}
	}
	assert.Equal(t, slices.Sorted(strings.Lines(string(readPacked(t, "killed/plain.samples")))), slices.Sorted(slices.Values(got)))
}

func TestAFolderThatLacksAFileSaysSo(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join(testdata, "threads.data"))))
	require.NoError(t, os.Remove(filepath.Join(folder, "data.0")))
	l := loadFolder(t, folder)
	assert.NotEmpty(t, l.rows)
	assert.ErrorContains(t, errors.Join(l.allDamage()...), "only 1 of the files data.0 to data.1")
}

func TestAFoldersFileThatShrinksIsNamed(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join(testdata, "threads.data"))))
	l := loadFolder(t, folder)
	require.Empty(t, l.Notes())
	require.NoError(t, os.Truncate(filepath.Join(folder, "data.1"), 100))
	assert.Contains(t, fmt.Sprint(l.Damage(), l.Notes()), "data.1: ")
}

func TestACallChainLongerThanItsRecordIsDamage(t *testing.T) {
	l := loadBytes(t, piped(madeAttr(kindSoftware, 0, usualSample|sampleCallchain, 0),
		made(recordSample, modeUser, words(7), trailer(1, 1, 0), words(1<<61+1, 7))))
	assert.Equal(t, []string{"0x7"}, fieldOf(l.rows, "ip"))
	assert.ErrorIs(t, errors.Join(l.allDamage()...), errCutShort)
}

func TestAFileThatShrinksGivesAnError(t *testing.T) {
	data := readPacked(t, "task.data")
	r := bytes.NewReader(data)
	f, err := Open(t.Context(), r, r.Size())
	require.NoError(t, err)
	r.Reset(data[:len(data)/2])
	assert.ErrorIs(t, errors.Join(load(t, f).allDamage()...), errCutShort)
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"group", "task", "s390x", "s390x-pipe", "pipe-zstd", "killed/plain"} {
		data := readPacked(f, name+".data")
		f.Add(data[:min(len(data), 40<<10)])
	}
	f.Add(clockFile(madeFork(1, 2, 1), madeComm(2, 2, "a"), madeMapping(3, 2, modeUser, 1, 9, 0, "/a"), madeSample(4, 2, 0, modeUser, 5)))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := openBytes(t, data)
		if err != nil {
			return
		}
		require.NoError(t, load(t, file).view.Write(t.Context(), io.Discard, func(dst []byte, row *stream.Row) []byte {
			decoder := row.Type.Decoder
			// A decoder must accept any bytes.
			for _, payload := range [][]byte{row.Payload, row.Payload[:len(row.Payload)/2]} {
				dst = model.AppendRawFields(decoder.AppendFlags(decoder.AppendText(dst, payload), payload), decoder, payload)
			}
			return dst
		}, nil))
	})
}
