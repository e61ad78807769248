package loader_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// What a cut holds besides its events, and what a whole export keeps.

func openDat(t *testing.T, data []byte) *tracedat.File {
	t.Helper()
	file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return file
}

// withOptions returns the path of a recording that is written anew, with synthetic options.
func withOptions(t *testing.T, file *tracedat.File, buffers []writer.Buffer, options ...writer.Option) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "options.dat"))
	require.NoError(t, err)
	require.NoError(t, writer.Write(t.Context(), out, &file.Metadata, buffers, writer.Zstd, options...))
	require.NoError(t, out.Close())
	return out.Name()
}

// everythingIn returns all that a trace.dat holds, decompressed.
func everythingIn(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	file := openDat(t, data)
	all := bytes.NewBufferString(file.Uname + string(file.Cmdlines) + string(file.OptionalTable(file.Kallsyms)()) + string(file.OptionalTable(file.Printk)()))
	for _, format := range file.Formats {
		all.Write(format.Text)
	}
	for _, option := range file.Options {
		contents, _, err := file.SectionOf(option)
		require.NoError(t, err)
		all.Write(append(contents, option.Data...))
	}
	for _, b := range writer.BuffersOf(file) {
		for _, cpu := range b.CPUs {
			require.NoError(t, cpu.WriteTo(all))
		}
	}
	for _, s := range openFiles(t, path).Streams() {
		fmt.Fprint(all, s.Details)
	}
	return all.String()
}

func TestAnEmptyCutNamesNoTaskAndSaysThatItIsEmpty(t *testing.T) {
	path := writtenInput(t, faultFixture(t, "sched.dat"))
	source := openToCut(t, path)
	empty, notes := source.cut(t, source.whole.Select(model.Selection{Span: spanOf(1e9, 2e9)}))
	assert.Equal(t, []string{"the export is empty: no event is selected"}, notes)
	for _, secret := range []string{"cyclictest", "Linux guest", "overrun:"} {
		require.Contains(t, everythingIn(t, path), secret)
		assert.NotContains(t, everythingIn(t, empty), secret)
	}
	assert.Empty(t, openFiles(t, empty).Streams()[0].Tasks.PIDs())
}

func TestACutHoldsNoOtherProbeOrMessage(t *testing.T) {
	for name, isSecret := range map[string]func(*model.EventType) bool{
		"probes": func(t *model.EventType) bool { return t.System == "demo" },
		"printk": func(t *model.EventType) bool { return t.Name == "bprint" || t.Name == "bputs" },
	} {
		path := recordingPath(t, name)
		source, secrets := openToCut(t, path), map[string]bool{}
		rows := source.whole.Rows(0, int(source.whole.RowCount()))
		for _, row := range rows {
			if isSecret(row.Type) && name == "probes" {
				secrets["name: "+row.Type.Name+"\n"] = true
			} else if isSecret(row.Type) {
				secrets[fmt.Sprintf("%x : ", binary.LittleEndian.Uint64(row.Payload[16:]))] = true
			}
		}
		require.Greater(t, len(secrets), 1, name)
		first := rows[slices.IndexFunc(rows, func(row stream.Row) bool { return isSecret(row.Type) })]
		cut, _ := source.cut(t, source.whole.Select(model.Selection{Span: spanOf(first.Time, first.Time)}))
		kept := 0
		for secret := range secrets {
			kept += strings.Count(everythingIn(t, cut), secret)
		}
		assert.Equal(t, 1, kept, name)
		assert.Equal(t, first.Text(), openToCut(t, cut).whole.Rows(0, 1)[0].Text())
	}
}

func TestAWholeExportKeepsEveryOptionAndACutOnlyThoseItNeeds(t *testing.T) {
	const procMaps, guest, btf = 10, 13, 23
	original := openToCut(t, recordingPath(t, "user-stacks"))
	rows := original.whole.Rows(0, int(original.whole.RowCount()))
	stack := rows[slices.IndexFunc(rows, func(row stream.Row) bool { return row.Type.Name == "user_stack" })]
	frame := stack.Field("caller").Index(0).Uint()
	file := openDat(t, readRecording(t, "user-stacks"))
	file.Processes = map[model.PID]model.PID{stack.PID: stack.PID, 99999: 99998}
	file.Mappings = []tracedat.Mapping{{TGID: stack.PID, Start: frame, End: frame + 1}, {TGID: stack.PID, Start: 16, End: 17}, {TGID: 99998, Start: frame, End: frame + 1}}
	source := openToCut(t, withOptions(t, file, writer.BuffersOf(file),
		writer.Option{ID: procMaps, Data: fmt.Appendf(nil, "%x 2 /bin/used\n%x %x /lib/used.so\n10 11 /lib/secret.so\n\x00", int(stack.PID), frame, frame+1)},
		writer.Option{ID: procMaps, Data: fmt.Appendf(nil, "1869f 1 /bin/secret\n%x %x /lib/secret-too.so\n\x00", frame, frame+1)},
		writer.Option{ID: guest, Data: []byte("secret-guest\x00guest-id\x00\x00\x00\x00")},
		writer.Option{ID: btf, Data: []byte("secret types"), IsSection: true},
		writer.Option{ID: 40, Data: []byte("a secret future section"), IsSection: true},
		writer.Option{ID: 999, Data: []byte("secret 8")}, writer.Option{ID: 2, Data: []byte("CPU: 0\nsecret: 1\n\x00")}))

	whole, notes := source.cut(t, source.whole)
	assert.Empty(t, notes)
	for _, want := range []string{"/lib/secret.so", "/bin/secret", "secret-guest", "secret types", "a secret future section", "secret 8", "secret: 1"} {
		assert.Contains(t, everythingIn(t, whole), want)
	}

	cut, _ := source.cut(t, source.whole.Select(model.Selection{Span: spanOf(stack.Time, stack.Time)}))
	held := everythingIn(t, cut)
	assert.NotContains(t, held, "secret")
	assert.Contains(t, held, fmt.Sprintf("%x 1 /bin/used\n%x %x /lib/used.so\n", int(stack.PID), frame, frame+1))
	assert.Contains(t, held, "\x00guest-id")
	data, err := os.ReadFile(cut)
	require.NoError(t, err)
	assert.Equal(t, map[model.PID]model.PID{stack.PID: stack.PID}, openDat(t, data).Processes)
	assert.Equal(t, file.Mappings[:1], openDat(t, data).Mappings)
}

func TestClearingThePaddingChangesNoFieldOfAnyEvent(t *testing.T) {
	withFields := func(dst []byte, row *stream.Row) []byte {
		return model.AppendRawFields(withText(dst, row), row.Type.Decoder, row.Payload)
	}
	for _, name := range []string{"all-events", "all-events-6.12", "probes-6.12", "markers"} {
		source := openToCut(t, recordingPath(t, name))
		kept := source.whole.Select(model.Selection{Span: spanOf(source.whole.Extent().First+1, model.MaxTime)})
		requireSameLines(t, linesOf(t, kept, withFields), linesOf(t, source.reopened(t, kept).whole, withFields))
	}
}

func TestALatencyBuffersCutHoldsOnlyTheSelectedLines(t *testing.T) {
	for _, name := range []string{"latency-v7-zstd", "latency-wakeup-v7-zstd", "latency-long-v7-zstd"} {
		source := openToCut(t, recordingPath(t, name))
		last := source.whole.Rows(source.whole.RowCount()-1, 1)[0]
		for _, selection := range []model.Selection{{Span: source.middle()}, {PIDs: []model.PID{last.PID}}, {Events: []string{last.Type.Name}}} {
			kept := source.whole.Select(selection)
			requireSameLines(t, linesOf(t, kept, withAllText), linesOf(t, source.reopened(t, kept).whole, withAllText))
		}
		assert.Zero(t, source.cutBy(t, model.Selection{Events: []string{"none"}}).whole.RowCount())
	}

	// A call on one line is two rows, and brings both.
	graph := openToCut(t, recordingPath(t, "latency-graph"))
	kept := graph.whole.Select(model.Selection{Span: graph.middle()})
	want := linesOf(t, kept, withComm)
	assert.InDelta(t, len(want), len(linesOf(t, graph.reopened(t, kept).whole, withComm)), 2)

	wakeup := openToCut(t, recordingPath(t, "latency-wakeup-v7-zstd"))
	require.NotEmpty(t, detailsOf(wakeup.Streams()[0])["task"])
	assert.Empty(t, detailsOf(wakeup.cutBy(t, model.Selection{Span: wakeup.middle()}).Streams()[0])["task"])
}

func withAllText(dst []byte, row *stream.Row) []byte { return withText(withComm(dst, row), row) }

// The file is synthetic: two calls of f(int n).
func TestBTFNamesArgumentsInAFileAndInItsCut(t *testing.T) {
	const btf, address, names = 23, 0xffffffff81000100, "\x00f\x00n\x00"
	types, err := binary.Append(nil, binary.LittleEndian, []uint32{
		0x0001eb9f, 24, 0, 48, 48, uint32(len(names)),
		0, 1 << 24, 4, 1<<24 | 32, // int
		0, 13<<24 | 1, 0, 3, 1, // its prototype
		1, 12 << 24, 2, // f
	})
	require.NoError(t, err)
	file := openDat(t, readRecording(t, "empty"))
	file.Kallsyms = func() ([]byte, error) { return fmt.Appendf(nil, "%x T f\n", uint64(address)), nil }
	file.Formats = []tracedat.FormatText{{System: "ftrace", Text: []byte("name: funcgraph_entry\nID: 1\nformat:\n" +
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n" +
		"\tfield:unsigned long func;\toffset:8;\tsize:8;\tsigned:0;\n\tfield:unsigned long args[];\toffset:16;\tsize:0;\tsigned:0;\n" +
		"\nprint fmt: \"--> %ps\", (void *)REC->func\n")}}
	layout, _ := file.PageLayout()
	builder := ringbuf.NewBuilder(layout, file.PageSize)
	for at := range uint64(2) {
		payload, err := binary.Append(nil, binary.LittleEndian, []uint64{1, address, 7, 0, 0, 0, 0, 0})
		require.NoError(t, err)
		builder.Add(at+1, payload)
	}
	source := openToCut(t, withOptions(t, file, []writer.Buffer{{CPUs: []writer.CPUPages{{WriteTo: func(w io.Writer) error {
		_, err := w.Write(builder.Flush(nil))
		return err
	}}}}}, writer.Option{ID: btf, Data: append(types, names...), IsSection: true}))
	for _, s := range []cutSource{source, source.cutBy(t, model.Selection{Span: spanOf(2, 2)})} {
		assert.Contains(t, s.whole.Rows(0, 1)[0].Text(), "(n=7)")
	}
}
