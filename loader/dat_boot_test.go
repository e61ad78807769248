package loader_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The options are synthetic: a recording's tables are moved as a reboot would move them,
// with some of the functions put in a module.
func TestAPersistentBufferGetsTheSymbolsOfItsOwnBoot(t *testing.T) {
	const lastBoot, modules = 24, 25
	const kernelMove, moduleMove, text = 0x1200000, 0x30004000, 0xffffffff80000000
	for name, c := range map[string]struct {
		recording, info string
		hasModule       bool
	}{
		"addresses": {"function", fmt.Sprintf("%x\t[kernel]\n%x\tfs\n", uint64(text), uint64(text)), true},
		"distance":  {"printk", fmt.Sprintf("text delta:\t%d\ndata delta:\t%[1]d\n", kernelMove), false},
	} {
		t.Run(name, func(t *testing.T) {
			file := openDat(t, readRecording(t, c.recording))
			kallsyms, printk := fmt.Appendf(nil, "%x T _text\n", uint64(text+kernelMove)), []byte(nil)
			for i, line := range slices.Collect(bytes.Lines(file.OptionalTable(file.Kallsyms)())) {
				address, _ := strconv.ParseUint(string(line[:16]), 16, 64)
				if c.hasModule && i%2 == 0 {
					kallsyms = fmt.Appendf(kallsyms, "%x%s\t[fs]\n", address+moduleMove, line[16:len(line)-1])
				} else if rest, _, _ := bytes.Cut(line[16:len(line)-1], []byte("\t")); !bytes.HasSuffix(rest, []byte(" _text")) {
					kallsyms = fmt.Appendf(kallsyms, "%x%s\n", address+kernelMove, rest)
				}
			}
			for line := range bytes.Lines(file.OptionalTable(file.Printk)()) {
				address, _ := strconv.ParseUint(string(line[:18]), 0, 64)
				printk = fmt.Appendf(printk, "%#x%s", address+kernelMove, line[18:])
			}
			file.Kallsyms, file.Printk = func() ([]byte, error) { return kallsyms, nil }, func() ([]byte, error) { return printk, nil }
			file.Cmdlines = []byte("99999 later\n")
			buffers := writer.BuffersOf(file)
			buffers = append(buffers, buffers[0])
			buffers[1].Name = "boot_map"
			source := openToCut(t, withOptions(t, file, buffers, writer.Option{ID: lastBoot, Data: []byte("boot_map:" + c.info + "\x00")},
				writer.Option{ID: modules, IsSection: true, Data: fmt.Appendf(nil, "fs 4096 0 - Live %#x\n", uint64(text+moduleMove))}))

			original, top, earlier := openToCut(t, recordingPath(t, c.recording)), source.Streams()[0], source.Streams()[1]
			want := textsOf(t, original.whole)
			requireSameLines(t, want, textsOf(t, source.whole.Only(earlier)))
			assert.NotEqual(t, want, textsOf(t, source.whole.Only(top)), "the later boot's buffer is not moved")
			assert.Equal(t, []string{"later", "<...>"}, []string{top.Tasks.Name(99999, 0), earlier.Tasks.Name(99999, 0)})

			copied := source.reopened(t, source.whole)
			requireSameLines(t, want, textsOf(t, copied.whole.Only(copied.Streams()[1])))
			cut := source.reopened(t, source.whole.Only(earlier))
			requireSameLines(t, want, textsOf(t, cut.whole))

			out, err := os.Create(t.TempDir() + "/both.dat")
			require.NoError(t, err)
			_, err = source.WriteDat(t.Context(), out, loader.Cut{Whole: source.whole, Kept: source.whole.Select(model.Selection{Span: source.middle()})})
			assert.ErrorContains(t, err, "before and after a reboot")
			require.NoError(t, out.Close())
		})
	}
}

// textsOf leaves out the module that a symbol may be printed with.
func textsOf(t *testing.T, view *stream.View) []string {
	module := regexp.MustCompile(` ?\[\w+\]`)
	return linesOf(t, view, func(dst []byte, row *stream.Row) []byte {
		text := row.Text()
		// The expression is slow under the race detector, so it starts where it can first match.
		start := max(strings.IndexByte(text+"[", '[')-1, 0)
		return append(append(dst, text[:start]...), module.ReplaceAllString(text[start:], "")...)
	})
}
