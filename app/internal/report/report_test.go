package report_test

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/report"
	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// echo is the decoder and the source of one event that is the same text throughout.
type echo string

func (e echo) Fields() []model.Field            { return []model.Field{{Name: string(e)}} }
func (e echo) Value([]byte, int) model.Value    { return model.TextValue([]byte(e)) }
func (e echo) AppendText(dst, _ []byte) []byte  { return append(dst, e...) }
func (e echo) AppendFlags(dst, _ []byte) []byte { return append(dst, e...) }
func (echo) Blocks() int                        { return 1 }

func (echo) Decode(_ int, into *stream.Block) error {
	into.Add(1_000_000_500, 0, 1, 0, 0)
	return nil
}

func viewOf(text string, cpu int) *stream.View {
	return stream.NewView([]*stream.Stream{{
		Name: text, File: text, Clock: text, Details: []stream.Detail{{Name: text, Value: text}},
		Types: []*model.EventType{{System: text, Name: text, Decoder: echo(text)}},
		Tasks: stream.NewTasks(map[model.PID]string{1: text}), CPUs: []stream.CPU{{Number: cpu, Source: echo(text)}},
	}}, stream.Options{})
}

func printed(t *testing.T, view *stream.View, options report.Options) string {
	t.Helper()
	header, format, err := options.Formatter(view.Streams())
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, view.Write(t.Context(), &out, format, nil))
	return header + out.String()
}

const awkward = "a\x1b[2J\r\n\t\"\\,;\x00\x7f\u009b\u202e\u2028\xff é😀"

func TestAnyBytesStayText(t *testing.T) {
	view := viewOf(awkward, 0)
	require.NoError(t, view.Index(t.Context()))
	infoText, err := report.InfoText(view)
	require.NoError(t, err)
	infoJSON, err := report.InfoJSON(view)
	require.NoError(t, err)
	assert.True(t, json.Valid(infoJSON))
	outputs := []string{string(infoText), string(infoJSON)}
	for _, format := range []string{"text", "jsonl", "csv"} {
		outputs = append(outputs, printed(t, view, report.Options{Format: format}), printed(t, view, report.Options{Format: format, Raw: true}))
	}
	for _, out := range outputs {
		assert.Contains(t, out, "é😀")
		assert.True(t, utf8.ValidString(out), "%q", out)
		assert.False(t, strings.ContainsFunc(out, func(r rune) bool { return escape.IsControl(r) && r != '\n' && r != '\t' }), "%q", out)
	}
}

func TestJSONKeepsTheText(t *testing.T) {
	out := printed(t, viewOf(awkward, 0), report.Options{Format: "jsonl"})
	assert.Equal(t, 1, strings.Count(out, "\n"))
	var row map[string]any
	require.NoError(t, json.Unmarshal([]byte(out), &row))
	want := strings.ToValidUTF8(awkward, "\ufffd")
	for _, key := range []string{"stream", "comm", "system", "event", "info"} {
		assert.Equal(t, want, row[key])
	}
	assert.Equal(t, map[string]any{want: want}, row["fields"])
}

func TestCSVCells(t *testing.T) {
	for text, want := range map[string]string{
		"a=1": "a=1", "a,\"b\"\nc": "a,\"b\"\nc", "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a",
		"  \t=a,b": "'  \t=a,b", "\r=1": `\x0d=1`, "": "",
	} {
		rows, err := csv.NewReader(strings.NewReader(printed(t, viewOf(text, 0), report.Options{Format: "csv"}))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{"1000000500", want, "0", "1", want, want, want, want, want}}, rows[1:])
	}
}

func TestTextColumns(t *testing.T) {
	for cpu, want := range map[int]string{-1: "---", 0: "000", 10: "010", 100: "100", 1024: "1024"} {
		assert.Equal(t, "             top-1     ["+want+"]     1.000001: top:                  top\n",
			printed(t, viewOf("top", cpu), report.Options{Format: "text"}))
	}
}

func TestJSONHasTheProcessIfTheTraceTellsIt(t *testing.T) {
	view := viewOf("top", 0)
	assert.NotContains(t, printed(t, view, report.Options{Format: "jsonl"}), "tgid")
	view.Streams()[0].Tasks.SetProcess(1, 42, 0)
	assert.Contains(t, printed(t, view, report.Options{Format: "jsonl"}), `"pid":1,"tgid":42,`)
}
