package ctf

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStreamsAreNamedAfterTheirFolders(t *testing.T) {
	for name, want := range map[string]string{
		"kernel": `^\[kernel ust/uid/0/64-bit\]$`, "perf": `^\[kernel\]$`, "ust-snapshots": `^\[ust/uid/0/64-bit\]$`,
		"ust-rotated": `^\[ust/pid/ust-app-\S+ ust/pid/ust-app-\S+\]$`,
	} {
		folder, err := Open(t.Context(), recorded(t, name).write(t))
		require.NoError(t, err)
		var names []string
		for _, trace := range folder.traces {
			names = append(names, trace.name())
		}
		assert.Regexp(t, want, names)
	}
}

func TestAnyPathOfATraceOpensIt(t *testing.T) {
	fs := recorded(t, "ust-calls")
	const inner = "ust/uid/0/64-bit/"
	fs[inner+"trace.dat"], fs[inner+"README"], fs["other/metadata"] = nil, []byte("How this was made\n"), []byte("name: no trace")
	root := fs.write(t)
	require.NoError(t, os.Symlink(root, filepath.Join(root, "loop")))
	for _, path := range []string{"", "ust", inner, inner + "metadata", inner + "main_1", inner + "index/main_0.idx"} {
		l := load(t, filepath.Join(root, path), usualPieceSize)
		assert.Len(t, l.rows, 322, path)
		assert.NoError(t, l.damage)
		require.Len(t, l.notes, 1)
		assert.Contains(t, l.notes[0], "README is not part")
	}
	for _, path := range []string{inner + "trace.dat", inner + "README", "other", "other/metadata", "missing"} {
		folder, err := Open(t.Context(), filepath.Join(root, path))
		assert.Nil(t, folder, path)
		assert.NoError(t, err, path)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Open(cancelled, root)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestUnusableMetadataIsAnError(t *testing.T) {
	data := recorded(t, "ust-calls")["ust/uid/0/64-bit/main_0"]
	for metadata, want := range map[string]string{
		"":                                "metadata: it is empty",
		"/* CTF 1.8 */\ntrace { a b };":   `metadata: line 2: found "b" where "=" belongs`,
		"\x1e{\"type\":\"trace-class\"}":  "metadata: fragment 1: it is not a preamble",
		"trace { packet.header := u8; };": `the type "u8" is not declared`,
		"\x1e" + `{"type":"preamble","version":2,"extensions":{"acme":{"zip":1}}}`:          `needs an extension of "acme"`,
		"trace { packet.header := struct { integer { size = 8; } a[n]; }; };":               `"a" depends on "n"`,
		"trace { packet.header := struct { integer { size = 8; align = 3; } a; }; };":       "alignment of 3",
		"trace { packet.header := struct { integer { size = 0; } a; }; };":                  "size of 0",
		"trace { packet.header := " + string(bytes.Repeat([]byte("struct { "), 1000)) + "}": "nested over the limit of 64",
	} {
		_, err := Open(t.Context(), files{"metadata": []byte(metadata), "data": data}.write(t))
		assert.ErrorContains(t, err, want)
	}
	_, err := Open(t.Context(), filepath.Join(files{"data": data}.write(t), "data"))
	assert.ErrorContains(t, err, "metadata file is missing")
}
