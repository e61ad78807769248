package loader_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

const (
	wakeupText = "# tracer: nop\n  pump-10 [000] d..2 5.000100: sched_wakeup: comm=valve pid=11 prio=120 target_cpu=000\n"
	appJSON    = `[{"ph":"i","pid":9,"tid":10,"ts":5000200,"name":"a"},{"ph":"i","pid":9,"tid":12,"ts":5000300,"name":"b"},
{"ph":"M","pid":9,"tid":10,"name":"thread_name","args":{"name":"other"}},{"ph":"M","pid":9,"tid":12,"name":"thread_name","args":{"name":"helper"}}]`
)

// archived is a name and its contents.
type archived [2]string

func tarOf(t testing.TB, files ...archived) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, file := range files {
		if target, isLink := strings.CutPrefix(file[1], "-> "); isLink {
			require.NoError(t, w.WriteHeader(&tar.Header{Name: file[0], Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		require.NoError(t, w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}))
		_, err := io.WriteString(w, file[1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func zipOf(t testing.TB, files ...archived) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, file := range files {
		member, err := w.Create(file[0])
		require.NoError(t, err)
		_, err = io.WriteString(member, file[1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

// counted opens a file, and returns the number of events of each stream.
func counted(t *testing.T, data []byte) (*loader.Trace, map[string]int) {
	t.Helper()
	trace, err := loader.OpenBytes(t.Context(), "file", data)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, trace.Close()) })
	counts := map[string]int{}
	for _, s := range trace.Streams() {
		count, err := stream.NewView([]*stream.Stream{s}, stream.Options{}).Count(t.Context(), nil)
		require.NoError(t, err)
		counts[s.Name] = int(count)
	}
	return trace, counts
}

func TestXzAndBzip2(t *testing.T) {
	for _, name := range []string{"xz", "bz2"} {
		data, err := os.ReadFile(filepath.Join(testdata, "json", "uftrace.json."+name))
		require.NoError(t, err)
		_, counts := counted(t, data)
		assert.Equal(t, map[string]int{"track": 20}, counts, name)
		if trace, err := loader.OpenBytes(t.Context(), "file", data[:len(data)-4]); assert.NoError(t, err, name) {
			assert.ErrorContains(t, trace.Damage()[0], "data is cut short", name)
		}
	}
}

func TestArchivesOfSeveralTraces(t *testing.T) {
	files := []archived{
		{"README", "Some words.\n"}, {"run/kernel.txt.gz", string(packedWith(t, gzip.NewWriter, []byte(wakeupText)))},
		{"run/app.json", appJSON}, {"run/._app.json", "\x00\x05"}, {"core", "\x01\x00\x02"},
	}
	for name, data := range map[string][]byte{
		"tar": tarOf(t, files...), "zip": zipOf(t, files...), "tar.zst": zstd.EncodeTo(nil, tarOf(t, files...)), "zip.zst": zstd.EncodeTo(nil, zipOf(t, files...)),
	} {
		trace, counts := counted(t, data)
		assert.Equal(t, map[string]int{"run/kernel.txt.gz:top": 1, "run/app.json:track": 2}, counts, name)
		assert.Equal(t, []string{"file: no trace is in README or core"}, trace.Notes(), name)
		assert.Empty(t, trace.Damage(), name)
		assert.Same(t, trace.Streams()[0].Tasks, trace.Streams()[1].Tasks, name)
	}
}

func TestAnArchiveOfOneTraceIsThatTrace(t *testing.T) {
	recording := readRecording(t, "clock-mono")
	_, want := counted(t, recording)
	trace, got := counted(t, zipOf(t, archived{"inner.tar", string(tarOf(t, archived{"trace.dat", string(recording)}))}))
	assert.Equal(t, want, got)
	file, err := os.Create(filepath.Join(t.TempDir(), "copy.dat"))
	require.NoError(t, err)
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	_, err = trace.WriteDat(t.Context(), file, loader.Cut{Whole: view, Kept: view})
	assert.NoError(t, err)
	assert.NoError(t, file.Close())
}

// ctfFiles is a synthetic trace whose data has no magic number.
func ctfFiles(folder string) []archived {
	return []archived{{folder + "/stream", "\x07\x00\x08\x00"}, {folder + "/metadata", `/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le; };
event { name = "said"; fields := struct { integer { size = 16; } word; }; };`}}
}

func TestNamesStayWithinTheArchive(t *testing.T) {
	outside := t.TempDir()
	temporary := filepath.Join(outside, "temporary")
	require.NoError(t, os.Mkdir(temporary, 0o700))
	t.Setenv("TMPDIR", temporary)
	files := append([]archived{{"link", "-> " + outside}, {"link/through", "\x00"}, {outside + "/absolute", "\x00"}, {`..\..\back`, "\x00"}}, ctfFiles("../../up")...)
	trace, counts := counted(t, tarOf(t, files...))
	assert.Equal(t, map[string]int{"up": 2}, counts)
	entries, err := os.ReadDir(outside)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	require.NoError(t, trace.Close())
	left, err := fs.Glob(os.DirFS(temporary), "*")
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestADamagedArchiveKeepsTheRest(t *testing.T) {
	data := tarOf(t, archived{"a.txt", wakeupText}, archived{"bad.dat", "\x17\x08\x44tracing9\x00"}, archived{"b.json", appJSON})
	cut, _, _ := bytes.Cut(data, []byte(`"ts":5000300`))
	trace, counts := counted(t, cut)
	assert.Equal(t, map[string]int{"a.txt:top": 1, "b.json:track": 1}, counts)
	assert.ErrorContains(t, trace.Damage()[0], `file: bad.dat: trace.dat version "9" is not supported`)
	assert.ErrorContains(t, trace.Damage()[1], "the archive is cut short")
}

func TestArchiveLimits(t *testing.T) {
	many, nested := make([]archived, 257), tarOf(t, archived{"a", appJSON})
	for i := range many {
		many[i] = archived{"a", appJSON}
	}
	for range 2 {
		nested = tarOf(t, archived{"a", string(nested)})
	}
	// Each member is within the limit of one file.
	spaces := archived{"a", string(zstd.EncodeTo(nil, []byte(`[{"a":"`+strings.Repeat(" ", 7<<20))))}
	for want, data := range map[string][]byte{
		"it is an archive with no trace in it": zipOf(t, archived{"README", "Some words.\n"}),
		"over the limit of 256 traces":         zipOf(t, many...),
		"over the limit of 2 deep":             nested,
		"over the limit of 64 MiB plus 200":    zipOf(t, spaces, spaces, spaces, spaces, spaces, spaces, spaces, spaces, spaces, spaces, spaces),
	} {
		_, err := loader.OpenBytes(t.Context(), "file", data)
		assert.ErrorContains(t, err, want)
	}
}

func systracePage(t testing.TB) []byte {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, appJSON)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	element := func(text string) string {
		return "  <script class=\"trace-data\" type=\"application/text\">\n" + text + "  </script>\n"
	}
	return []byte("<!DOCTYPE html>\n<html>\n" + element(wakeupText) + element(appJSON+strings.Repeat(" ", 100<<10)) +
		element(`{"traceEvents":[{"ph":"B","pid":1,"ts":1}],"metadata":{"clock-domain":"SYSTRACE"}}`) +
		"<script id=\"viewer-data\" type=\"text/plain\">\n" + base64.StdEncoding.EncodeToString(zipped.Bytes()) + "\n</script>\n</html>\n")
}

func TestTheJSONInASystracePage(t *testing.T) {
	trace, counts := counted(t, systracePage(t))
	assert.Equal(t, map[string]int{"top": 1, "track": 2, "track#2": 2}, counts)
	assert.Empty(t, trace.Damage())
}

func TestAnApplicationSharesTheKernelsTasks(t *testing.T) {
	kernel, app := writtenInput(t, []byte(wakeupText)), writtenInput(t, []byte(appJSON))
	trace, err := loader.Open(t.Context(), app, kernel)
	require.NoError(t, err)
	tasks := trace.Streams()[0].Tasks
	assert.Same(t, trace.Streams()[1].Tasks, tasks)
	require.NoError(t, stream.NewView(trace.Streams(), stream.Options{}).Index(t.Context()))
	assert.Equal(t, []string{"pump", "helper"}, []string{tasks.Name(10, 5000200000), tasks.Name(12, 0)})
	assert.EqualValues(t, 9, tasks.Process(10, 0))
	require.NoError(t, trace.Close())

	trace, err = loader.Open(t.Context(), app, kernel, kernel)
	require.NoError(t, err)
	assert.NotSame(t, trace.Streams()[1].Tasks, trace.Streams()[0].Tasks, "which of two machines it ran on is not known")
	require.NoError(t, trace.Close())
}

func FuzzArchive(f *testing.F) {
	files := append(ctfFiles("ctf"), archived{"a.json", appJSON}, archived{"b.txt", wakeupText})
	f.Add(tarOf(f, files...))
	f.Add(zipOf(f, files...))
	f.Add(bytes.ReplaceAll(systracePage(f), []byte("    "), nil))
	for _, name := range []string{"xz", "bz2"} {
		data, err := os.ReadFile(filepath.Join(testdata, "json", "uftrace.json."+name))
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if trace, err := loader.OpenBytes(t.Context(), "file", data); err == nil {
			require.NoError(t, stream.NewView(trace.Streams(), stream.Options{}).Index(t.Context()))
			require.NoError(t, trace.Close())
		}
	})
}
