package ctf

import (
	"encoding/binary"
	"testing"

	"github.com/tracefin/tracefin/model"
)

// readAll reads whatever opens, down to each field.
func readAll(t *testing.T, metadata, data []byte) {
	folder, _ := Open(t.Context(), files{"metadata": metadata, "a": data, "b": data[:len(data)/2]}.write(t))
	if folder == nil {
		return
	}
	for _, row := range loadFolder(t, folder, 300).rows {
		model.AppendRawFields([]byte(row.Text()), row.Type.Decoder, row.Payload)
		row.Type.Decoder.AppendText(nil, row.Payload[:len(row.Payload)/2])
	}
}

func FuzzTSDL(f *testing.F) {
	fs := recorded(f, "ust")
	f.Add(fs[fs.path(f, "metadata")], fs[fs.path(f, "main_0")][:1000])
	f.Add([]byte(oddTSDL), oddTSDLData)
	f.Add([]byte(switchMetadata), []byte{2, 4, 72, 0, 3, 1, 3, 7, 8, 4, 6, 56, 5, 3, 0, 5})
	f.Fuzz(readAll)
}

func FuzzCTF2(f *testing.F) {
	f.Add(jsonSequence(oddCTF2), oddCTF2Data)
	f.Fuzz(readAll)
}

func FuzzRing(f *testing.F) {
	synthetic := syntheticRing{order: binary.LittleEndian, word: 8, consumed: 448, written: 552}.files()
	fs := recorded(f, "crash-wrapped")
	f.Add(synthetic["ring_1"])
	f.Add(fs[fs.path(f, "main_0")])
	f.Fuzz(func(t *testing.T, ring []byte) { readAll(t, synthetic["metadata"], ring) })
}
