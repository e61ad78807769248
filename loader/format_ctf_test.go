package loader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

func TestACTFFolderOpensBesideATraceDatWithinIt(t *testing.T) {
	folder := t.TempDir()
	dat := filepath.Join(folder, "trace.dat")
	for name, data := range map[string]string{
		"metadata": `/* CTF 1.8 */ trace { packet.header := struct { integer { size = 32; } magic; }; };
			event { name = said; fields := struct { string word; }; };`,
		"words":     "\xc1\x1f\xfc\xc1one\x00two\x00",
		"trace.dat": string(readRecording(t, "names")),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(data), 0o644))
	}
	trace, err := loader.Open(t.Context(), folder, dat)
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	assert.Equal(t, folder+":ctf", trace.StreamsOf(0)[0].Name)
	assert.Equal(t, dat+":top", trace.StreamsOf(1)[0].Name)
	count, err := stream.NewView(trace.StreamsOf(0), stream.Options{}).Count(t.Context(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 2, count)
	assert.Empty(t, trace.Damage())
	assert.Equal(t, []string{folder + ": trace.dat is not part of the trace, so it was left out"}, trace.Notes())
}
