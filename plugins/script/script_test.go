package script_test

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/script"
	"github.com/tracefin/tracefin/stream"
)

func save(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.star")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

// run runs a script over some streams, or else [testtrace.Machine].
func run(t *testing.T, source string, streams ...*stream.Stream) *plugintest.Result {
	t.Helper()
	if len(streams) == 0 {
		streams = testtrace.Machine()
	}
	return plugintest.Run(t, script.Load(save(t, source)), streams...)
}

// host runs a plugin over the top stream of [testtrace.Machine].
func host(t *testing.T, plugin *plugins.Plugin) (*engine.Result, *stream.View) {
	t.Helper()
	view := stream.NewView(testtrace.Machine(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	results, err := engine.Job{View: view, Stream: view.Streams()[0], Plugins: []*plugins.Plugin{plugin}}.Run(t.Context())
	require.NoError(t, err)
	return results[0], view
}

// faultOf calls every function that a plugin has, and returns why it was switched off.
func faultOf(t *testing.T, plugin *plugins.Plugin) error {
	t.Helper()
	result, view := host(t, plugin)
	decor := engine.Results{result}.Decor()
	for _, row := range view.Rows(0, 10) {
		decor.Decorate(&row)
	}
	for _, offer := range result.Tables {
		table, _ := offer.Build(t.Context())
		for _, row := range table.Rows {
			if row.Open != nil {
				_, _ = row.Open(t.Context())
			}
		}
	}
	for _, command := range result.Commands {
		_, _ = command.Run(t.Context(), plugins.Target{})
	}
	return result.Err()
}

func TestAScriptDescribesItself(t *testing.T) {
	for source, about := range map[string]string{
		"# Counts marks\n# and more":       "Counts marks",
		"#!/bin/tracefin\n\n#\n## Titled":  "Titled",
		`"""One line."""`:                  "One line.",
		"'''\nOn the next line\nmore\n'''": "On the next line",
		"x = 1\n# Too late":                "",
		"\"\"\nx = 1":                      "",
		"# Broken\ndef (":                  "Broken",
	} {
		path := save(t, source)
		plugin := script.Load(path)
		assert.Equal(t, []string{"mine", path, about}, []string{plugin.Name, plugin.File, plugin.About}, source)
	}
}

func TestScriptsLoadHoweverTheyAreSaved(t *testing.T) {
	const source = "# Größe\ndef note(e):\n\n    return \"\"\"µ\n\"\"\" + \\\n        str(e.value)\ndecorate('mark', note)"
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder) (saved []byte) {
		for _, unit := range utf16.Encode([]rune("\ufeff" + windows)) {
			saved = order.AppendUint16(saved, unit)
		}
		return saved
	}
	for _, saved := range []string{source, windows, "\ufeff" + windows, strings.ReplaceAll(source, "\n", "\r"), string(wide(binary.LittleEndian)), string(wide(binary.BigEndian))} {
		assert.Equal(t, "Größe", script.Load(save(t, saved)).About)
		assert.Equal(t, []string{"µ\n3"}, run(t, saved).Events("value == 3")[0].Decoration.Notes, "%q", saved)
		assert.ErrorContains(t, faultOf(t, script.Load(save(t, saved[:len(saved)-2]))), "mine.star:7: ")
	}
}

func TestFilesThatAreNoScripts(t *testing.T) {
	assert.ErrorIs(t, script.Load(filepath.Join(t.TempDir(), "gone.star")).Attach(nil), os.ErrNotExist)
	assert.ErrorContains(t, script.Load(t.TempDir()).Attach(nil), "not a regular file")
	assert.ErrorContains(t, script.Load(save(t, strings.Repeat("#", 1<<20+1))).Attach(nil), "mine.star: a script may not be larger")
	assert.ErrorContains(t, script.Load(save(t, "\x17\x08Dtracing6\x00")).Attach(nil), "mine.star:1: ")
}

func TestPrintingIsPlacedHarmlessAndLimited(t *testing.T) {
	var log strings.Builder
	path := save(t, "print('\\x1b[2J', 'a\\nb')\nfor i in range(500):\n  print('x' * 5000)")
	require.NoError(t, faultOf(t, script.LoadSmall(path, &log)))
	lines := strings.Split(strings.TrimSuffix(log.String(), "\n"), "\n")
	require.Len(t, lines, 101)
	assert.Contains(t, lines[0], "mine.star:1: ")
	assert.NotContains(t, lines[0], "\x1b")
	assert.Less(t, len(lines[1]), len(path)+1100)
	assert.Contains(t, lines[100], "mine.star:3: the rest of what it prints is left out")
}

func FuzzLoad(f *testing.F) {
	for _, source := range faults {
		f.Add(source.text)
	}
	for _, source := range slices.Concat(hugeOperations, expressions) {
		f.Add(source)
	}
	path := filepath.Join(f.TempDir(), "mine.star")
	f.Fuzz(func(t *testing.T, source string) {
		require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
		plugin := script.LoadSmall(path, io.Discard)
		assert.NotContains(t, plugin.About, "\n")
		if err := faultOf(t, plugin); err != nil {
			// A panic would name a Go file, and a hang no line.
			require.Regexp(t, `mine\.star:\d+: `, err.Error())
		}
	})
}
