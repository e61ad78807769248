package loader_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/stream"
)

// openEndless opens a pipe that repeats something for ever.
func openEndless(t *testing.T, start string, repeated []byte) (*loader.Trace, error) {
	t.Helper()
	out, in, err := os.Pipe()
	require.NoError(t, err)
	useAsStandardInput(t, out)
	go func() {
		_, err := in.WriteString(start)
		for chunk := bytes.Repeat(repeated, 1+(64<<10)/len(repeated)); err == nil; {
			_, err = in.Write(chunk)
		}
		_ = in.Close()
	}()
	return loader.Open(t.Context(), loader.StandardInput)
}

func TestEndlessJunkIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		start    string
		repeated []byte
		cause    string
	}{
		"zeros":        {"", []byte{0}, "it is binary data of another kind"},
		"packed zeros": {"", packedWith(t, gzip.NewWriter, make([]byte, 1<<20)), "it is binary data of another kind"},
		"lines":        {"# tracer: nop\n", []byte("\n"), "no event came within the limit of 500,000 lines or 64 MiB"},
		"one line":     {"", []byte("y"), "no event came within the limit of 500,000 lines or 64 MiB"},
		"a bomb":       {string(zstd.EncodeTo(nil, []byte(tracedat.Magic))), zstd.EncodeTo(nil, make([]byte, 1<<20)), "over the limit of 64 MiB plus 200 times"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := openEndless(t, c.start, c.repeated)
			assert.ErrorContains(t, err, c.cause)
		})
	}
}

func TestEventsBeforeEndlessJunkAreKept(t *testing.T) {
	trace, err := openEndless(t, strings.Repeat("  sh-7 [001] ..... 2.000000: said: word=one\n", 3), []byte("\n"))
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	view := stream.NewView(trace.Streams(), stream.Options{})
	count, err := view.Count(t.Context(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 3, count)
	require.Len(t, view.Damage(), 1)
	assert.ErrorContains(t, view.Damage()[0], "no event came within the limit")
}
