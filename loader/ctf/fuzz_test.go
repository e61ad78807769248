package ctf

import (
	"encoding/binary"
	"testing"

	"github.com/tracefin/tracefin/loader/ctf/fragments"
	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/loader/ctf/tsdl"
	"github.com/tracefin/tracefin/model"
)

// readAll reads whatever opens, down to each field.
func readAll(t *testing.T, metadata, data, index []byte) {
	folder, _ := Open(t.Context(), files{"metadata": metadata, "a": data, "b": data[:len(data)/2], "index/a.idx": index}.write(t))
	if folder == nil {
		return
	}
	for _, row := range loadFolder(t, folder, 300).rows {
		model.AppendRawFields([]byte(row.Text()), row.Type.Decoder, row.Payload)
		row.Type.Decoder.AppendText(nil, row.Payload[:len(row.Payload)/2])
	}
}

// readInMemory is quicker by far, and reaches the parsers and the cursor.
func readInMemory(trace *schema.Trace, data []byte) {
	layout, err := record.Compile(trace)
	if err != nil {
		return
	}
	cursor := layout.NewCursor()
	cursor.Show(data, 0, 8*uint64(len(data)))
	for _, err = cursor.Packet(); err == nil; cursor.Out = cursor.Out[:0] {
		var event *record.Event
		if event, err = cursor.Event(); err == nil {
			model.AppendRawFields(event.Format.AppendText(nil, cursor.Out), event.Format, cursor.Out)
		}
	}
}

func FuzzTSDL(f *testing.F) {
	addTSDL(f, func(metadata, data []byte) { f.Add(metadata, data) })
	f.Fuzz(func(_ *testing.T, metadata, data []byte) {
		text, _ := unpackMetadata(metadata)
		trace, _ := tsdl.Parse(string(text))
		readInMemory(trace, data)
	})
}

func FuzzFolder(f *testing.F) {
	fs := recorded(f, "ust")
	addTSDL(f, func(metadata, data []byte) { f.Add(metadata, data, fs[fs.path(f, "main_0.idx")]) })
	f.Fuzz(readAll)
}

func addTSDL(f *testing.F, add func(metadata, data []byte)) {
	fs := recorded(f, "ust")
	add(fs[fs.path(f, "metadata")], fs[fs.path(f, "main_0")][:1000])
	add([]byte(oddTSDL), oddTSDLData)
	add([]byte(switchMetadata), []byte{2, 4, 72, 0, 3, 1, 3, 7, 8, 4, 6, 56, 5, 3, 0, 5})
}

func FuzzCTF2(f *testing.F) {
	f.Add(jsonSequence(oddCTF2), oddCTF2Data)
	f.Fuzz(func(_ *testing.T, metadata, data []byte) {
		trace, _ := fragments.Parse(metadata)
		readInMemory(trace, data)
	})
}

func FuzzRing(f *testing.F) {
	synthetic := syntheticRing{order: binary.LittleEndian, word: 8, consumed: 448, written: 552}.files()
	fs := recorded(f, "crash-wrapped")
	f.Add(synthetic["ring_1"])
	f.Add(fs[fs.path(f, "main_0")])
	f.Fuzz(func(t *testing.T, ring []byte) { readAll(t, synthetic["metadata"], ring, nil) })
}
