package session

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestVersion1OpensWholeInAnyEncoding(t *testing.T) {
	folder := newFolder(t)
	want, text := fullSession(t, folder), read(t, "testdata/version-1.json")
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			encoded, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", newline))
			require.NoError(t, err)
			path := write(t, folder, "s.json", encoded)
			assert.True(t, Is(path), e)
			s, notes := mustLoad(t, path)
			assert.Empty(t, notes, e)
			assert.Equal(t, want, s, e)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	const start = `{"type": "tracefin.session", "version": 1,`
	const shark = `{"type": "kshark.config.session", "data streams": `
	folder := newFolder(t)
	for _, c := range []struct{ text, want string }{
		{"", "the file is empty"},
		{"\x17\x08Dtracing6", "it is not a session"},
		{`{"traceEvents": []}`, "it is not a session"},
		{start + "\n\n oops}", "line 3: invalid character"},
		{start + "\n", "line 1: unexpected end"},
		{start + "\n" + `"state": {"marker_a": 99999999999999999999}}`, `line 2: "marker_a" cannot hold this number`},
		{`{"type": "tracefin.session"}`, `its "version" is missing`},
		{`{"type": "tracefin.session", "version": 2, "files": 7}`, "a newer tracefin saved this session"},
		{start + `"files": []}`, "it names no trace"},
		{start + `"files": [{}` + strings.Repeat(",{}", maxFiles) + `]}`, "it names more than"},
		{start + `"files": [{"path": "a.dat"}]}`, "none of its traces can be opened: " + folder + "/a.dat is missing"},
		{start + strings.Repeat(" ", maxFileSize), "it is larger than"},
		{start + `"later": ` + strings.Repeat("[", 1<<20), "it nests deeper than the 100 levels"},
		{start + `"state": {"streams": [` + strings.Repeat("0,", 2e6), "it has more than the 300,000 values"},
		{start + `"files": [], "later": "\"` + strings.Repeat("[,", 1e6) + `"}`, "it names no trace"},
		{shark + `[{"filters": {"adv event filter": [{"condition": "` + strings.Repeat("a ", 1e6) + `"}]}}]}`, "its advanced filters are longer than the 256 KB"},
		{shark + `[{}` + strings.Repeat(",{}", maxStreams) + `]}`, "it has more than the 1024 streams"},
		{`{"type": "kshark.config.session", "Data": {}}`, `it has no "data streams"`},
	} {
		path := write(t, folder, "s.json", c.text)
		_, _, err := Load(t.Context(), path)
		assert.ErrorContains(t, err, path+": "+c.want)
	}
}

func TestOtherJSONIsNoSession(t *testing.T) {
	folder := newFolder(t)
	for text, want := range map[string]bool{
		`{"traceEvents": []}`: false,
		`{"traceEvents": [{"args": {"type": "tracefin.session"}}]}`:                    false,
		`{"files": [` + strings.Repeat(" ", 1000) + `], "type": "tracefin.session", ?`: true,
	} {
		assert.Equal(t, want, Is(write(t, folder, "s.json", text)), text)
	}
}

func TestPipesAndTracesAreNotSessions(t *testing.T) {
	folder := newFolder(t)
	pipe := filepath.Join(folder, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	for _, path := range []string{pipe, folder, filepath.Join(folder, "absent"), "testdata/sched-v7-zstd.dat"} {
		assert.False(t, Is(path), path)
		_, _, err := Load(t.Context(), path)
		assert.ErrorContains(t, err, path)
	}
}

func TestASessionCannotMakeUsReadAPipeOrADevice(t *testing.T) {
	folder := newFolder(t)
	pipe, link := filepath.Join(folder, "pipe"), filepath.Join(folder, "link.dat")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	require.NoError(t, os.Symlink(os.DevNull, link))
	reasons := map[string]string{pipe: "a pipe or a device", "gone/pipe": "is missing", link: "a pipe or a device", "-": "cannot be read again"}
	if runtime.GOOS == "linux" {
		reasons["/proc/self/status"], reasons["/proc/self"] = "made up by the kernel", "made up by the kernel"
	}
	for trace, reason := range reasons {
		for _, form := range []string{
			`{"type": "tracefin.session", "version": 1, "files": [{"path": %q}]}`,
			`{"type": "kshark.config.session", "data streams": [{"data": {"file": %q}}], "Markers": {"markA": {"isSet": true}}}`,
		} {
			_, _, err := Load(t.Context(), write(t, folder, "s.json", fmt.Sprintf(form, trace)))
			assert.ErrorContains(t, err, reason, trace)
		}
	}
}

func TestMissingTrace(t *testing.T) {
	folder := newFolder(t)
	full := fullSession(t, folder)
	require.NoError(t, os.Remove(full.Files[0]))
	s, notes := mustLoad(t, write(t, folder, "s.json", read(t, "testdata/version-1.json")))
	assert.Equal(t, full.Without(0), s)
	assert.Equal(t, []string{"The trace " + full.Files[0] + " is missing, so the session opens without it."}, notes)
}

func TestChangedTrace(t *testing.T) {
	folder := newFolder(t)
	middle, path := strings.Repeat("x", 3*sampleSize), filepath.Join(folder, "s.json")
	saved := Session{Files: []string{write(t, folder, "a.dat", "a"+middle+"z")}}
	require.NoError(t, Save(path, saved))
	for _, contents := range []string{"b" + middle + "z", "a" + middle + "y", "ax" + middle + "z"} {
		write(t, folder, "a.dat", contents)
		s, notes := mustLoad(t, path)
		assert.Equal(t, saved, s)
		require.Len(t, notes, 1)
		assert.Contains(t, notes[0], "a.dat has changed")
	}
}

func TestTraceBesideTheSession(t *testing.T) {
	sender, receiver := newFolder(t), newFolder(t)
	saved := Session{Files: []string{write(t, sender, "host/trace.dat", "host"), write(t, sender, "guest/trace.dat", "guest")}}
	require.NoError(t, Save(filepath.Join(sender, "s.json"), saved))
	beside := write(t, receiver, "trace.dat", "guest")

	s, notes := mustLoad(t, write(t, receiver, "s.json", read(t, filepath.Join(sender, "s.json"))))
	assert.Equal(t, []string{beside}, s.Files, "one file does not stand for two")
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "host/trace.dat is missing")
}

func TestTheSessionInTheManualOpens(t *testing.T) {
	_, example, _ := strings.Cut(read(t, "../../../docs/sessions.md"), "```json\n")
	example, _, _ = strings.Cut(example, "```")
	folder := newFolder(t)
	trace := write(t, folder, "traces/host.dat", "host")
	s, notes := mustLoad(t, write(t, folder, "s.json", example))
	assert.Empty(t, notes)
	assert.Equal(t, []string{trace}, s.Files)
	assert.Len(t, s.State.Streams[0].Lanes, 2)
	assert.Len(t, s.State.Filters, 1)
	assert.EqualValues(t, 15326520239, *s.State.MarkerA)
}
