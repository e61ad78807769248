package escape_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/escape"
)

func TestIsPlainSeesEveryByteAtEveryPlace(t *testing.T) {
	for _, filler := range []byte{' ', '~'} {
		for place := range 19 {
			for b := range 256 {
				text := bytes.Repeat([]byte{filler}, 19)
				text[place] = byte(b)
				require.Equal(t, b >= ' ' && b <= '~', escape.IsPlain(text), "%q", text)
			}
		}
	}
}

func FuzzEscapes(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b[2J\r\n\t\x00\x7f", "\u009b\u202e\u2028", "\xff\xe6\xbc", ` =1+"2",;\`, "@é漢😀"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		harmless := func(out []byte, allowed string) {
			require.True(t, utf8.Valid(out), "%q", out)
			require.False(t, bytes.ContainsFunc(out, func(r rune) bool { return escape.IsControl(r) && !strings.ContainsRune(allowed, r) }), "%q", out)
		}
		harmless(escape.Line(nil, []byte(text)), "")
		lines := escape.Lines(nil, []byte(text))
		harmless(lines, "\n\t")
		require.Equal(t, "kept"+string(lines), string(escape.From([]byte("kept"+text), len("kept"), escape.Lines)))

		marshalled, err := json.Marshal(text)
		require.NoError(t, err)
		for _, quoted := range [][]byte{escape.JSON(nil, text), escape.Marshalled(nil, marshalled)} {
			var read string
			harmless(quoted, "")
			require.NoError(t, json.Unmarshal(quoted, &read))
			require.Equal(t, string([]rune(text)), read)
		}

		cells, err := csv.NewReader(bytes.NewReader(escape.CSV([]byte("first,"), []byte(text)))).ReadAll()
		require.NoError(t, err)
		require.Len(t, cells, 1)
		require.Len(t, cells[0], 2)
		require.Contains(t, []string{string(lines), "'" + string(lines)}, cells[0][1])
		require.NotRegexp(t, `^\s*[-=+@]`, cells[0][1])
	})
}
