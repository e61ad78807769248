package perfdata

import (
	"bytes"
	"errors"
	"io"
	"slices"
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
		"an entry cannot have 0 bytes":            slices.Concat(whole[:16], words(0), whole[24:]),
		"describes no events: the file is cut":    piped(),
		"bytes at byte 16 hold no whole record: ": piped([]byte("perf: command not found\n")),
	} {
		_, err := openBytes(t, data)
		assert.ErrorContains(t, err, cause)
	}
}

func TestACutFileKeepsItsWholeRecords(t *testing.T) {
	for _, name := range []string{"switches", "zstd", "pipe", "pipe-zstd"} {
		data := readPacked(t, name+".data")
		whole, cut := loadBytes(t, data), loadBytes(t, data[:len(data)*3/4+1])
		assert.ErrorIs(t, errors.Join(cut.allDamage()...), errCutShort, name)
		assert.Greater(t, len(cut.rows), len(whole.rows)/4, name)
		assert.Less(t, len(cut.rows), len(whole.rows)+1, name)
		times := map[model.Time]bool{}
		for _, row := range whole.rows {
			times[row.Time] = true
		}
		assert.False(t, slices.ContainsFunc(cut.rows, func(row stream.Row) bool { return !times[row.Time] }), name)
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
	assert.EqualError(t, errors.Join(l.allDamage()...), "80 bytes at byte 488 hold no whole record: the file is cut short or damaged\n"+
		"23 bytes at byte 888 hold no whole record: the file is cut short or damaged\n"+
		"2 records are left out: too short, or of an event or CPU that there is not")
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

func TestUnpackingIsBounded(t *testing.T) {
	l := loadBytes(t, clockFile(compressed(t, bytes.Repeat(made(lastRecordKind, 0, make([]byte, 60_000)), 400))))
	assert.ErrorContains(t, errors.Join(l.allDamage()...), "unpack to over")
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"group", "task", "s390x-pipe", "pipe-zstd"} {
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
