package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hostileWords each have four bytes, so that they can stand in a trace.dat for others.
var hostileWords = []string{"\x1b\r\x7f\xff", "\u009b2J", "\u202e\n", `=",\`}

// cutOff leaves a few hundred events of the trace.dat, with each of the patched names.
const cutOff = "27.95"

// hostileTraces returns a trace.dat and a text with a word in their own names, and in
// those of an instance, a system, an event, a field, tasks, a marker and an interrupt.
func hostileTraces(t *testing.T, word string) (dat, text string) {
	contents, err := zstd.DecodeTo(nil, read(t, "../../testdata/instances-v6.dat.zst"))
	require.NoError(t, err)
	for _, patch := range [][2]string{
		{"irqs\x00", "irqs"}, {"raw_syscalls\x00", "raw_"}, {"name: softirq_raise", "soft"}, {" child_pid;", "chil"}, {"consumer-", "cons"},
	} {
		require.True(t, bytes.Contains(contents, []byte(patch[0])), patch)
		contents = bytes.ReplaceAll(contents, []byte(patch[0]), []byte(strings.Replace(patch[0], patch[1], word, 1)))
	}
	folder, name := t.TempDir(), word
	if runtime.GOOS != "linux" { // Other systems refuse such names.
		name = "plain"
	}
	dat, text = filepath.Join(folder, name+".dat"), filepath.Join(folder, name+".txt")
	require.NoError(t, os.WriteFile(dat, contents, 0o600))
	require.NoError(t, os.WriteFile(text, []byte(strings.ReplaceAll(`# tracer: nop
~-5 [000] ..... 1.000001: tracing_mark_write: B|5|~
~-5 [000] ..... 1.000002: tracing_mark_write: C|5|~|1
~-5 [000] ..... 1.000003: tracing_mark_write: ~
~-5 [000] d.... 1.000004: sched_wakeup: comm=~ pid=6 prio=120 target_cpu=000
~-5 [000] d.h.. 1.000005: irq_handler_entry: irq=1 name=~
~-5 [000] d.h.. 1.000008: irq_handler_exit: irq=1 ret=handled
~ is not understood
~-5 [000] d.... 1.000009: sched_switch: prev_comm=~ prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=~ next_pid=6 next_prio=120
`, "~", strings.ReplaceAll(word, "\n", ""))), 0o600))
	return dat, text
}

func checkHarmless(t *testing.T, text string) {
	t.Helper()
	require.True(t, utf8.ValidString(text))
	at := strings.IndexFunc(text, func(r rune) bool {
		return r < ' ' && r != '\n' && r != '\t' || 0x7f <= r && r < 0xa0 || r == '\u202e'
	})
	require.Negative(t, at, "%q", text[max(at-40, 0):max(at+1, 0)])
}

func checkJSON(t *testing.T, text string) {
	checkHarmless(t, text)
	require.True(t, json.Valid([]byte(text)))
}

func checkJSONLines(t *testing.T, text string) {
	for line := range strings.Lines(text) {
		checkJSON(t, line)
	}
}

func checkCSV(t *testing.T, text string) {
	checkHarmless(t, text)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, cell := range slices.Concat(rows...) {
		if start := strings.TrimSpace(cell); start != "" && strings.ContainsAny(start[:1], "=+-@") {
			_, err := strconv.Atoi(cell)
			require.NoError(t, err, "a spreadsheet would run %q", cell)
		}
	}
}

func checkParquet(t *testing.T, text string) {
	file, err := parquet.OpenFile(strings.NewReader(text), int64(len(text)))
	require.NoError(t, err)
	for _, name := range slices.Concat(file.Schema().Columns()...) {
		require.Regexp(t, `^\w+$`, name)
	}
	rows := make([]parquet.Row, file.NumRows())
	n, _ := parquet.NewReader(file).ReadRows(rows)
	require.Equal(t, len(rows), n)
	for _, value := range slices.Concat(rows...) {
		if value.Kind() == parquet.ByteArray && !utf8.Valid(value.ByteArray()) {
			require.Fail(t, "readers refuse invalid UTF-8", "%q", value.ByteArray())
		}
	}
}

func checkPNG(t *testing.T, text string) {
	_, err := png.Decode(strings.NewReader(text))
	require.NoError(t, err)
}

func TestTextFromATraceStaysText(t *testing.T) {
	isolate(t)
	script := filepath.Join(t.TempDir(), "echo.star")
	require.NoError(t, os.WriteFile(script, []byte(`
on("sched_wakeup", lambda e: lane(e.comm).add(e.time, e.time + 1, label=e.comm))
decorate("*", lambda e: decoration(text=e.common_comm, notes=e.event))
derive("*", "who", lambda e: e.common_comm)`), 0o600))
	for _, word := range hostileWords {
		dat, text := hostileTraces(t, word)
		for command, check := range map[string]func(*testing.T, string){
			"info": checkHarmless, "info --json": checkJSON,
			"report": checkHarmless, "report -R": checkHarmless, "report --format jsonl": checkJSONLines, "report --format csv": checkCSV,
			"report --plugin": checkHarmless, "report --format jsonl --plugin": checkJSONLines, "export -o - --format csv --plugin": checkCSV,
			"latency": checkHarmless, "latency --explain": checkHarmless, "latency --format csv": checkCSV, "latency --explain --top 5 --format jsonl": checkJSONLines,
			"export -o - --format chrome --plugin": checkJSON, "export -o - --format parquet": checkParquet, "render -o - --size 400x300 --plugin": checkPNG,
		} {
			t.Run(fmt.Sprintf("%+q %s", word, command), func(t *testing.T) {
				args := strings.Fields(command)
				if strings.HasSuffix(command, "--plugin") {
					args = append(args, script)
				}
				if args[0] != "info" {
					args = append(args, "--to", cutOff)
				}
				got := runAsIs(t, append(args, dat, text)...)
				require.Contains(t, []int{0, 3}, got.status, got.stderr)
				require.Greater(t, len(got.stdout), 200)
				check(t, got.stdout)
				require.Contains(t, got.stderr, "not understood")
				checkHarmless(t, got.stderr)
			})
		}
		for _, args := range [][]string{
			{"info", dat + word}, {"info", "--" + word}, {"report", "--stream", "no" + word, dat, text}, {"report", "--filter", "(" + word, text},
			{"report", "--plugin", word, text}, {"export", "-o", filepath.Join(dat, word+".csv"), text}, {"export", "-o", dat + ".dat", text},
		} {
			got := runAsIs(t, args...)
			assert.NotZero(t, got.status, "%q", args)
			checkHarmless(t, got.stderr)
			for line := range strings.Lines(got.stderr) {
				assert.True(t, strings.HasPrefix(line, "tracefin: "), "%q", line)
			}
		}
	}
}

func TestTheHostileWordReachesEveryName(t *testing.T) {
	const word = "\u009b2J"
	dat, text := hostileTraces(t, word)
	lines := run(t, "report", "--format", "jsonl", "--to", cutOff, dat, text).stdout
	for _, key := range []string{`.dat:%s"`, `"system":"%s`, `"event":"%s`, `"comm":"%s`, `"%sd_pid":`, `B|5|%s`} {
		assert.True(t, strings.Contains(lines, fmt.Sprintf(key, `\u009b2J`)), key)
	}
}

func TestATraceCannotLoadAScript(t *testing.T) {
	trace := read(t, mono)
	isolate(t)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("trace.dat", trace, 0o600))
	for _, path := range []string{"trace.star", "trace.dat.star", "sched", "plugins/a.star", "tracefin/plugins/a.star", ".config/tracefin/plugins/a.star"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("fail('it ran')"), 0o600))
	}
	t.Setenv("HOME", t.TempDir())
	for _, config := range []string{"", "."} {
		t.Setenv("XDG_CONFIG_HOME", config)
		assert.Equal(t, result{stdout: "0\n"}, runAsIs(t, "report", "--count", "--plugin", "sched", "--to", "0", "trace.dat"))
	}
	assert.Contains(t, runAsIs(t, "report", "--count", "--plugin", "trace.star", "trace.dat").stderr, "it ran")
}
