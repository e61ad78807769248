package loader_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/stream"
)

// textFixture compares no texts, since a cut can shorten the last and nothing tells.
func textFixture(data []byte) sweep.Fixture {
	f := sweep.File(data)
	f.Comparable = func(e sweep.Event) sweep.Event {
		// A graph's tasks and times are worked out from other lines.
		if e.Payload, e.Text = "", ""; bytes.Contains(data[:min(len(data), 4096)], []byte("function_graph")) || e.Name == "funcgraph_exit" {
			e.PID, e.Time = 0, 0
		}
		return e
	}
	return f
}

// sweptTexts tries the start of a text in each layout.
func sweptTexts(t *testing.T, try func(t *testing.T, data []byte)) {
	paths, err := filepath.Glob(textPath("*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data := readPacked(t, path)
			data = data[:min(len(data), 1000*sweep.Places()+20_000)]
			try(t, data[:bytes.LastIndexByte(data, '\n')+1])
		})
	}
}

func TestSweepOfCutText(t *testing.T) {
	sweptTexts(t, func(t *testing.T, data []byte) {
		f := textFixture(data)
		f.Cuts(t, func(t *testing.T, o sweep.Outcome) {
			wholeLines := data[:bytes.LastIndexByte(data[:o.Offset], '\n')+1]
			want := f.With(o.File, wholeLines).Read(t).Events
			assert.Empty(t, f.Without(want, o.Events))
			// A leaf call is two events.
			assert.LessOrEqual(t, len(o.Events), len(want)+2)
			assert.LessOrEqual(t, len(o.Missing), 2*bytes.Count(data[o.Offset:], []byte("\n")))
		})
	})
}

func TestSweepOfCorruptText(t *testing.T) {
	sweptTexts(t, func(t *testing.T, data []byte) {
		textFixture(data).Corruptions(t, func(t *testing.T, o sweep.Outcome) {
			require.NoError(t, o.Refusal)
			lines := 2 + bytes.Count(data[o.Offset:][:o.Length], []byte("\n"))
			assert.LessOrEqual(t, len(o.Missing), 2*lines, "%v", o.Missing)
		})
	})
}

func TestSweepOfPackedText(t *testing.T) {
	data := readPacked(t, textPath("dump"))
	packed := packedWith(t, gzip.NewWriter, data)
	f := textFixture(packed)
	f.Cuts(t, func(t *testing.T, o sweep.Outcome) {
		assert.True(t, o.Complained())
		if start, err := gzip.NewReader(bytes.NewReader(packed[:o.Offset])); err == nil {
			text, _ := io.ReadAll(start)
			assert.Empty(t, f.Without(f.With(o.File, text[:bytes.LastIndexByte(text, '\n')+1]).Read(t).Events, o.Events))
		}
	})
	f.Corruptions(t, func(t *testing.T, o sweep.Outcome) {
		assert.True(t, o.Complained() || slices.Equal(o.Events, o.Intact.Events))
	})
}

// FuzzFrontDoor covers what tells a format, and the way from a packing to its contents.
func FuzzFrontDoor(f *testing.F) {
	text := readPacked(f, textPath("mixed"))[:1500]
	for _, seed := range [][]byte{text, zstd.EncodeTo(nil, text), []byte("\n\x04\x40\x05\x50\x01\n\x90\x01\x32"), []byte(`[{"ph":"X"}]`), []byte("\xff\xfe<\x00h\x00")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := loader.OpenBytes(t.Context(), "input", data)
		if err != nil {
			require.Regexp(t, "^input: [^\n]+$", err.Error())
			return
		}
		require.NoError(t, stream.NewView(trace.Streams(), stream.Options{}).Index(t.Context()))
		require.NoError(t, trace.Close())
	})
}
