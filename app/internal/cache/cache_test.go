package cache

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// newFolder returns one that keeps even the smallest trace.
func newFolder(t *testing.T) Folder {
	return Folder{Path: filepath.Join(t.TempDir(), "tracefin", "traces"), MaxSize: 1 << 30}
}

// outcome is all that a run found, and how.
type outcome struct {
	answer []string
	// decoded is set if a block was read for the index or the tables.
	decoded bool
}

// settle waits until some files are old enough to be cached.
func settle(t *testing.T, paths ...string) {
	require.Eventually(t, func() bool {
		_, known := stateOf(t.Context(), paths, time.Now())
		return known
	}, time.Minute, 5*time.Millisecond)
}

// load does what a subcommand does. meanwhile, if any, runs between the answer and the saving.
func load(t *testing.T, f Folder, paths []string, meanwhile ...func()) (o outcome) {
	t.Helper()
	trace, entry, err := f.Open(t.Context(), paths...)
	require.NoError(t, err)
	defer func() { require.NoError(t, trace.Close()) }()
	defer entry.Close()
	var once sync.Once
	for _, s := range trace.Streams() {
		testtrace.Intercept(s, func(int) error { once.Do(func() { o.decoded = true }); return nil })
	}
	view := stream.NewView(trace.Streams(), stream.Options{})
	analysis := engine.NewAnalysis(view)
	analysis.Cache, analysis.Index = entry, true
	sets, err := analysis.Run(t.Context(), nil)
	require.NoError(t, err)
	once.Do(func() {})
	o.answer = []string{fmt.Sprint(view.Totals(), view.Extent())}
	for _, set := range sets {
		o.answer = append(o.answer, fmt.Sprint(set.Span, set.Kinds, len(set.Machine), len(set.Guests)))
		for _, one := range set.All() {
			o.answer = append(o.answer, linesOf(t, one)...)
		}
	}
	for _, row := range view.Rows(0, 200) {
		o.answer = append(o.answer, fmt.Sprint(row.Time, row.Comm, row.Text()))
	}
	for _, call := range meanwhile {
		call()
	}
	entry.Save(t.Context(), view, analysis)
	return o
}

func linesOf(t *testing.T, from *table.Table) (lines []string) {
	var mu sync.Mutex
	schema := from.Schema()
	require.NoError(t, from.Scan(t.Context(), model.AllTime(), func() func(table.Row) {
		var cells []func(table.Row) int64
		for i := range schema.Columns {
			cells = append(cells, schema.Cell(i))
		}
		return func(row table.Row) {
			line := []byte(schema.Name)
			for i, c := range schema.Columns {
				if c.Type == table.Text {
					line = fmt.Append(line, " ", from.Text(i, cells[i](row)))
				} else if !c.Hidden {
					line = fmt.Append(line, " ", cells[i](row))
				}
			}
			mu.Lock()
			defer mu.Unlock()
			lines = append(lines, string(line))
		}
	}))
	slices.Sort(lines)
	return lines
}

// requireFresh loads a trace twice: the first time must not be served from the cache, and the second must.
func requireFresh(t *testing.T, f Folder, paths ...string) []string {
	t.Helper()
	settle(t, paths...)
	want := load(t, Folder{}, paths).answer
	first, second := load(t, f, paths), load(t, f, paths)
	require.True(t, first.decoded, "the first load came from the cache")
	require.False(t, second.decoded, "the second load did not come from the cache")
	require.True(t, slices.Equal(want, first.answer) && slices.Equal(want, second.answer), "the answers differ")
	return want
}

func entriesOf(t *testing.T, f Folder) []string {
	paths, err := filepath.Glob(filepath.Join(f.Path, "*"))
	require.NoError(t, err)
	return paths
}

func write(t *testing.T, path string, data []byte) string {
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// synthetic returns a text trace of a wait, which lasts some microseconds from 1 to 9. That lies
// between two of the places where a file is sampled.
func synthetic(wait int) []byte {
	filler := func(n int) string { return strings.Repeat("# "+strings.Repeat("x", 61)+"\n", n) }
	return fmt.Appendf(nil, "# tracer: nop\n"+
		" a-1 [000] d... 1.000000: sched_switch: prev_comm=b prev_pid=2 prev_prio=120 prev_state=S ==> next_comm=a next_pid=1 next_prio=120\n%s"+
		" a-1 [000] d... 1.000010: sched_wakeup: comm=b pid=2 prio=120 target_cpu=000\n"+
		" a-1 [000] d... 1.00001%d: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120\n%s",
		filler(20), wait, filler(2000))
}

func TestEveryFormatReopensToTheSameAnswer(t *testing.T) {
	for _, name := range []string{
		"all-events.dat", "instances-v7-zstd.dat", "lost-live.dat", "function-graph.dat", "stacks.dat", "names.dat", "sched-v6.dat.zst", "journal/v1.journal.zst",
		"text/mixed-tgid.txt.zst", "perf/chains.data.zst", "perf/threads.data", "ctf/kernel.tar.zst", "perfetto/synthetic.pftrace", "json/node.json",
	} {
		t.Run(name, func(t *testing.T) { requireFresh(t, newFolder(t), testrecordings.Path(name)) })
	}
}

func TestAChangedTraceIsReadAgain(t *testing.T) {
	f, folder := newFolder(t), t.TempDir()
	path := write(t, filepath.Join(folder, "trace.txt"), synthetic(1))
	info, err := os.Stat(path)
	require.NoError(t, err)
	link := filepath.Join(folder, "link")
	require.NoError(t, os.Symlink(path, link))
	answers := [][]string{requireFresh(t, f, link)}
	disguised := func(path string, wait int) string {
		require.NoError(t, os.Chtimes(write(t, path, synthetic(wait)), info.ModTime(), info.ModTime()))
		return path
	}
	other := disguised(filepath.Join(folder, "other"), 4)
	for _, change := range []func(){
		func() { disguised(path, 2) },
		func() { require.NoError(t, os.Rename(disguised(path+".new", 3), path)) },
		func() { require.NoError(t, os.Remove(link)); require.NoError(t, os.Symlink(other, link)) },
	} {
		change()
		answer := requireFresh(t, f, link)
		require.NotContains(t, answers, answer)
		answers = append(answers, answer)
	}
	assert.Len(t, entriesOf(t, f), 1, "it takes the place of what it was")
}

func TestATraceThatChangesWhileOpenIsNotKept(t *testing.T) {
	f, path := newFolder(t), write(t, filepath.Join(t.TempDir(), "trace.txt"), synthetic(1))
	settle(t, path)
	load(t, f, []string{path}, func() { settle(t, write(t, path, synthetic(2))) })
	assert.Empty(t, entriesOf(t, f))
}

func TestAFileThatMayStillChangeUnseenHasNoState(t *testing.T) {
	before := time.Now()
	_, known := stateOf(t.Context(), []string{write(t, filepath.Join(t.TempDir(), "trace.txt"), synthetic(1))}, before)
	assert.False(t, known)
	assert.False(t, identity{changed: 5e9}.isSettledAt(time.Unix(6, 5e8)), "its file system may count in two seconds")
	assert.True(t, identity{changed: 5e9 + 1}.isSettledAt(time.Unix(6, 5e8)))
}

func TestAnyFileOfAFolderCounts(t *testing.T) {
	f, folder := newFolder(t), filepath.Join(t.TempDir(), "perf.data")
	require.NoError(t, os.CopyFS(folder, os.DirFS(testrecordings.Path("perf/threads.data"))))
	for _, named := range []string{folder, filepath.Join(folder, "data")} {
		member := filepath.Join(folder, "data.1")
		for _, change := range []func(){
			func() { write(t, member, read(t, member)) },
			func() { require.NoError(t, os.MkdirAll(filepath.Join(folder, "kcore_dir"), 0o700)) },
			func() { write(t, filepath.Join(folder, "kcore_dir", "kallsyms"), []byte("ffffffff81000000 T all\n")) },
			func() { require.NoError(t, os.RemoveAll(filepath.Join(folder, "kcore_dir"))) },
		} {
			change()
			settle(t, folder)
			requireFresh(t, f, named)
		}
	}
}

func TestKernelSymbolsOutsideTheTraceCount(t *testing.T) {
	const buildID = "36764b3b6f1b082a3775a0c430636731ce857dbf"
	f, saved := newFolder(t), t.TempDir()
	t.Setenv("PERF_BUILDID_DIR", saved)
	path := testrecordings.Path("perf/chains.data.zst")
	nameless := requireFresh(t, f, path)
	symbols, err := zstd.DecodeTo(nil, read(t, testrecordings.Path("perf/kallsyms-"+buildID+".zst")))
	require.NoError(t, err)
	place := filepath.Join(saved, "[kernel.kallsyms]", buildID)
	require.NoError(t, os.MkdirAll(place, 0o700))
	settle(t, write(t, filepath.Join(place, "kallsyms"), symbols))
	assert.False(t, slices.Equal(nameless, requireFresh(t, f, path)))
}

func TestOtherCompanyOrAnotherBuildIsAnotherTrace(t *testing.T) {
	f := newFolder(t)
	a, b := testrecordings.Path("clock-mono.dat"), testrecordings.Path("clock-boot.dat")
	for _, paths := range [][]string{{a}, {a, b}, {b, a}, {b}, {a, a}} {
		requireFresh(t, f, paths...)
	}
	usual := thisBuild
	t.Cleanup(func() { thisBuild = usual })
	thisBuild = func() (string, bool) { return "another", true }
	requireFresh(t, f, a)
}

func TestAnEntryServesOnlyItsOwnStreamsAsTheyAre(t *testing.T) {
	f, path := newFolder(t), testrecordings.Path("instances-v7-zstd.dat")
	requireFresh(t, f, path)
	trace, entry, err := f.Open(t.Context(), path)
	require.NoError(t, err)
	defer func() { require.NoError(t, trace.Close()) }()
	defer entry.Close()
	view := stream.NewView(trace.Streams(), stream.Options{})
	others := []*stream.View{view.Only(trace.Streams()[0]), view.Shift(1), view.With(testtrace.Machine()), stream.NewView(testrecordings.Open(t, "instances-v7-zstd.dat"), stream.Options{})}
	for _, other := range append(others, view.Select(model.Selection{PIDs: []model.PID{1}})) {
		assert.False(t, entry.RestoreIndex(t.Context(), other))
	}
	require.True(t, entry.RestoreIndex(t.Context(), view))
	require.NotNil(t, entry.Tables(t.Context(), view))
	for _, other := range others {
		assert.Nil(t, entry.Tables(t.Context(), other))
	}
}

func TestDamageAtAnyOffsetIsNoticed(t *testing.T) {
	f, path := newFolder(t), write(t, filepath.Join(t.TempDir(), "trace.txt"), synthetic(1))
	want := requireFresh(t, f, path)
	trace, entry, err := f.Open(t.Context(), path)
	require.NoError(t, err)
	require.NoError(t, trace.Close())
	file := entriesOf(t, f)[0]
	intact := read(t, file)
	isUsed := func(data []byte) bool {
		write(t, file, data)
		saved := f.find(entry.name, entry.key)
		if saved == nil {
			return false
		}
		defer func() { require.NoError(t, saved.file.Close()) }()
		return saved.read(t.Context(), indexPart) != nil && saved.read(t.Context(), tablesPart) != nil
	}
	require.True(t, isUsed(intact))
	for at := range intact {
		flipped := bytes.Clone(intact)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, intact[:at], intact[at+1:], slices.Insert(bytes.Clone(intact), at, 0x55)} {
			require.False(t, isUsed(damaged), "at %d of %d", at, len(intact))
		}
		if at%37 == 0 {
			write(t, file, flipped)
			require.Equal(t, want, requireFresh(t, f, path), "it is built again")
		}
	}
}

func TestEveryChunkOfALargeFileIsChecked(t *testing.T) {
	f := newFolder(t)
	contents := bytes.Repeat([]byte("0123456"), chunkSize/2)
	part := func(w io.Writer) error { _, err := w.Write(contents); return err }
	require.NoError(t, f.write(t.Context(), "a.cache", digest{}, part, part))
	path := entriesOf(t, f)[0]
	intact := read(t, path)
	for at := 0; at < 2*len(contents); at += chunkSize / 2 {
		damaged := bytes.Clone(intact)
		damaged[at]++
		write(t, path, damaged)
		saved, harmed := f.find("a.cache", digest{}), at/len(contents)
		assert.Nil(t, saved.read(t.Context(), harmed), "at %d", at)
		other, err := io.ReadAll(saved.read(t.Context(), 1-harmed))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(contents, other))
		require.NoError(t, saved.file.Close())
	}
}

func TestWhatIsQuickOrDamagedIsNotKept(t *testing.T) {
	sound := testrecordings.Path("clock-mono.dat")
	data := read(t, sound)
	cut := write(t, filepath.Join(t.TempDir(), "cut.dat"), data[:len(data)-2000])
	settle(t, cut)
	quick, small, usual := newFolder(t), newFolder(t), newFolder(t)
	quick.MinTime, small.MinEvents = time.Hour, 1e6
	for f, path := range map[Folder]string{quick: sound, small: sound, usual: cut} {
		load(t, f, []string{path})
		assert.NoDirExists(t, f.Path)
	}
}

type unwinder struct{ model.Symbolizer }

func (unwinder) Unwinds() bool { return true }

func TestUnwoundStacksAreNotKept(t *testing.T) {
	trace, entry, err := newFolder(t).Open(t.Context(), testrecordings.Path("clock-mono.dat"))
	require.NoError(t, err)
	defer func() { require.NoError(t, trace.Close()) }()
	require.True(t, entry.isSound())
	trace.Streams()[0].Symbols = unwinder{}
	assert.False(t, entry.isSound())
}

func TestTheEntryUsedLongestAgoGoesFirst(t *testing.T) {
	f, folder := newFolder(t), t.TempDir()
	var paths [][]string
	for i := range 3 {
		paths = append(paths, []string{write(t, filepath.Join(folder, fmt.Sprint(i)), synthetic(1))})
	}
	requireFresh(t, f, paths[0]...)
	size := int64(len(read(t, entriesOf(t, f)[0])))
	f.MaxSize = size * 5 / 2
	requireFresh(t, f, paths[1]...)
	long := time.Now().Add(-time.Hour)
	for _, path := range append(entriesOf(t, f), write(t, filepath.Join(f.Path, "1"+pendingSuffix), nil), write(t, filepath.Join(f.Path, "mine"), nil)) {
		require.NoError(t, os.Chtimes(path, long, long))
	}
	write(t, filepath.Join(f.Path, "2"+pendingSuffix), nil)
	require.False(t, load(t, f, paths[0]).decoded)
	requireFresh(t, f, paths[2]...)
	assert.Len(t, entriesOf(t, f), 4, "two entries, a file being written, and a stranger")
	assert.NoFileExists(t, filepath.Join(f.Path, "1"+pendingSuffix))
	assert.False(t, load(t, f, paths[0]).decoded)
	assert.True(t, load(t, f, paths[1]).decoded)

	f = newFolder(t)
	f.MaxSize = size - 1
	load(t, f, paths[0])
	require.Len(t, entriesOf(t, f), 1, "the index alone fits")
	assert.Less(t, int64(len(read(t, entriesOf(t, f)[0]))), size)
	assert.True(t, load(t, f, paths[0]).decoded)
}

func TestManyAtOnceAllGetTheAnswer(t *testing.T) {
	f, paths := newFolder(t), []string{testrecordings.Path("rt-hog.dat")}
	want := load(t, Folder{}, paths).answer
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 4 {
				assert.True(t, slices.Equal(want, load(t, f, paths).answer))
				for _, entry := range entriesOf(t, f) {
					_ = os.Remove(entry) // Another may have done so.
				}
			}
		})
	}
	all.Wait()
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	f := newFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, f.write(ctx, "a.cache", digest{}))
	assert.Empty(t, entriesOf(t, f))

	f.Path = filepath.Join(write(t, filepath.Join(t.TempDir(), "file"), nil), "below")
	assert.NotEmpty(t, load(t, f, []string{testrecordings.Path("clock-mono.dat")}).answer)
}
