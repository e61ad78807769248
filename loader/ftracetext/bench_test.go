package ftracetext_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
)

func BenchmarkRead(b *testing.B) {
	for name, path := range map[string]string{
		"events": "expected/rt-hog.kernel.zst", "functions": "expected/function.kernel.zst", "graph": "expected/function-graph.kernel.zst",
		"stacks": "expected/stacks.kernel.zst", "perf": "perf/mixed.script.zst",
	} {
		packed, err := os.ReadFile("../../testdata/" + path)
		require.NoError(b, err)
		once, err := zstd.DecodeTo(nil, packed)
		require.NoError(b, err)
		data := bytes.Repeat(once, 32<<20/len(once))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				text, err := ftracetext.Read(b.Context(), bytes.NewReader(data))
				require.NoError(b, err)
				require.NoError(b, text.Close())
			}
		})
	}
}
