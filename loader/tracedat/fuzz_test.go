package tracedat_test

import (
	"bytes"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/tracedat"
)

func readSample(f *testing.F, name string) []byte {
	data, err := os.ReadFile("../../testdata/" + name + ".dat")
	require.NoError(f, err)
	return data
}

func sectionOfBytes(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// FuzzContainer leaves out the view, and has small seeds, so that most of its
// changes meet a header.
func FuzzContainer(f *testing.F) {
	small := synthetic{
		clock: "mono", cmdlines: "1 init\n", times: [][]uint64{{1000, 2000}, {1500}},
		options: [][]byte{optionOf(2, "CPU: 1\nentries: 1\n\x00"), optionOf(tsc2nsecID, uint32(3), uint32(2), int64(0))},
	}
	version7, _ := small.version7()
	for _, data := range [][]byte{small.version6(), version7, compressedPages(chunkOf(small.pages())), readSample(f, "hwlat"), readSample(f, "idle-gaps")} {
		f.Add(data)
		f.Add(data[:len(data)*9/10])
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = readAll(t.Context(), data) })
}

// FuzzHeadersAndLeftovers takes the ways in that have no trace.dat of their own.
func FuzzHeadersAndLeftovers(f *testing.F) {
	recorded := readSample(f, "idle-gaps")
	f.Add(recorded, recorded[len(recorded)-syntheticPageSize:])
	f.Add(synthetic{}.version6(), synthetic{times: [][]uint64{{1}, {2}}}.pages())
	f.Fuzz(func(t *testing.T, headers, pages []byte) {
		machine, _ := tracedat.ReadTracingData(sectionOfBytes(headers))
		if machine.Kallsyms != nil {
			text, _ := machine.Kallsyms()
			require.LessOrEqual(t, len(text), len(headers))
		}
		donor, err := tracedat.Open(bytes.NewReader(headers), int64(len(headers)))
		if err != nil || !tracedat.StartsWithPage(sectionOfBytes(pages)) {
			return
		}
		if file, err := donor.WithLeftovers([]tracedat.Leftover{{Data: sectionOfBytes(pages)}}); err == nil {
			_ = decodeAll(t.Context(), file)
		}
	})
}
