package export_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
)

// readTable returns each column's type, and each row's cells that are not null.
func readTable(t *testing.T, job *export.Job) (types map[string]string, rows []map[string]string) {
	t.Helper()
	return readParquet(t, written(t, job))
}

func readParquet(t *testing.T, data []byte) (types map[string]string, rows []map[string]string) {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	types = map[string]string{}
	var names []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Replace(strings.Join(path, "."), ".list.element", "[]", 1)
		names, types[name] = append(names, name), leaf.Node.Type().String()
	}
	for reader, batch := parquet.NewReader(file), make([]parquet.Row, 256); !errors.Is(err, io.EOF); {
		var n int
		n, err = reader.ReadRows(batch)
		require.True(t, err == nil || errors.Is(err, io.EOF), err)
		for _, row := range batch[:n] {
			cells := map[string]string{}
			for _, value := range row {
				if !value.IsNull() {
					cells[names[value.Column()]] += value.String() + ";"
				}
			}
			rows = append(rows, cells)
		}
	}
	return types, rows
}

func cellOf(value model.Value) (cell string) {
	switch value.Kind() {
	case model.KindNone:
	case model.KindText:
		cell = strings.ToValidUTF8(value.String(), "\ufffd") + ";"
	case model.KindArray:
		for i := range value.Len() {
			cell += cellOf(value.Index(i))
		}
	default:
		cell = fmt.Sprint(value.Int(), ";")
	}
	return cell
}

func TestParquetHoldsEveryFieldOfEveryEvent(t *testing.T) {
	for _, name := range []string{"names.dat", "kvm.dat", "lost-overwritten.dat", "stacks.dat", "empty.dat"} {
		job := jobOf(t, export.Parquet, model.Selection{}, testrecordings.Open(t, name)...)
		_, table := readTable(t, job)
		require.Len(t, table, int(job.Whole.RowCount()))
		for i, row := range job.Whole.Rows(0, len(table)) {
			want := map[string]string{"ts": fmt.Sprint(int64(row.Time), ";"), "cpu": fmt.Sprint(row.CPU, ";"), "pid": fmt.Sprint(row.PID, ";")}
			for column, text := range map[string]string{
				"stream": "top", "comm": row.Comm, "system": row.Type.System, "event": row.Type.Name, "flags": row.Flags(), "info": row.Text(),
			} {
				want[column] = cellOf(model.TextValue([]byte(text)))
			}
			for _, field := range row.Type.Decoder.Fields() {
				if value := row.Field(field.Name); cellOf(value) != "" {
					want[row.Type.Name+"."+field.Name+map[model.Kind]string{model.KindArray: "[]"}[value.Kind()]] = cellOf(value)
				}
			}
			require.Equal(t, want, table[i], name)
		}
	}
}

// listed gives an event's fields the values at the position that its payload holds.
type listed struct {
	model.Decoder
	fields []model.Field
	values [][]model.Value
}

func (l listed) Fields() []model.Field { return l.fields }

func (l listed) Value(payload []byte, field int) model.Value { return l.values[field][payload[0]] }

func TestParquetTypesHoldAllOfAFieldsValues(t *testing.T) {
	events := []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 2, Type: testtrace.Mark, Value: 1}, {Time: 3, Type: testtrace.IRQ, Value: 4}}
	s, other := testtrace.Stream("top", events), testtrace.Stream("other", events[:1])
	bytesOf := func(b ...byte) model.Value { return model.ArrayValue(b, model.Element{Kind: model.KindUint, Size: 1}) }
	decoder := listed{Decoder: s.Types[testtrace.Mark].Decoder, values: [][]model.Value{
		{model.IntValue(-1), model.UintValue(2)}, {model.IntValue(1), model.AddressValue(math.MaxUint64)},
		{model.IntValue(-1), model.UintValue(math.MaxUint64)}, {model.IntValue(1), model.TextValue([]byte("a"))},
		{bytesOf(), bytesOf(1, 2)}, {{}, model.IntValue(1)}, {{}, {}},
	}}
	for _, name := range []string{"signed", "unsigned", "both", "a.word", "list", "List", "never"} {
		decoder.fields = append(decoder.fields, model.Field{Name: name})
	}
	s.Types[testtrace.Mark].Decoder, s.Types[testtrace.IRQ].Name = decoder, "cpu"

	types, rows := readTable(t, jobOf(t, export.Parquet, model.Selection{}, s, other))
	const signed, unsigned, text = "INT(64,true)", "INT(64,false)", "STRING"
	assert.Equal(t, map[string]string{
		"ts": signed, "stream": text, "cpu": "INT(32,true)", "pid": "INT(32,true)", "comm": text, "system": text, "event": text, "flags": text, "info": text,
		"irq_cpu.irq": signed, "mark.signed": signed, "mark.unsigned": unsigned, "mark.both": text, "mark.a_word": text,
		"mark.list[]": unsigned, "mark.List_2": signed, "mark.value": signed,
	}, types)
	var got []string
	for _, row := range rows {
		got = append(got, row["stream"]+cmp.Or(row["mark.both"], row["mark.value"], row["irq_cpu.irq"])+row["mark.list[]"])
	}
	assert.Equal(t, []string{"top;-1;", "other;0;", "top;18446744073709551615;1;2;", "top;4;"}, got)
}

func TestParquetIsWrittenInRowGroups(t *testing.T) {
	s := testtrace.Stream("top", make([]testtrace.Event, 40))
	s.CPUs[0].Source = largeEvents{s.CPUs[0].Source}
	data := written(t, jobOf(t, export.Parquet, model.Selection{}, s))
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	assert.EqualValues(t, 80, file.NumRows())
	assert.Len(t, file.RowGroups(), 2)
}

// largeEvents has 16 MB in each block.
type largeEvents struct{ stream.Source }

func (largeEvents) Decode(block int, into *stream.Block) error {
	into.Data = make([]byte, 1<<20)
	for range 16 {
		into.Add(model.Time(block), testtrace.Mark, testtrace.Alpha, 0, len(into.Data))
	}
	return nil
}

type manyFields struct{ model.Decoder }

func (manyFields) Fields() []model.Field { return make([]model.Field, 20_000) }

func TestParquetRefusesATableThatIsTooWide(t *testing.T) {
	streams := testtrace.Machine()
	mark := streams[0].Types[testtrace.Mark]
	mark.Decoder = manyFields{mark.Decoder}
	require.ErrorContains(t, jobOf(t, export.Parquet, model.Selection{}, streams...).Write(t.Context(), io.Discard), "more than the 16384 fields")
}

func TestATableIsWrittenWithItsTracesName(t *testing.T) {
	job := jobOf(t, export.Parquet, model.Selection{}, testrecordings.Open(t, "names.dat")...)
	switches, err := query.New(job.Whole, query.Options{}).Table("sched_switch")
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, export.WriteTable(t.Context(), &out, switches, export.Parquet))
	types, rows := readParquet(t, out.Bytes())
	assert.Equal(t, []string{"STRING", "INT(64,true)", "INT(64,true)"}, []string{types["next_comm"], types["next_pid"], types["tgid"]})
	require.Len(t, rows, int(switches.Size()))
	require.NoError(t, switches.Each(t.Context(), func(row query.Row) bool {
		want := map[string]string{"trace": row.Place().Stream.File + ";"}
		for i, c := range switches.Columns() {
			if cell := cellOf(row.Value(i)); cell != "" {
				want[c.Name] = cell
			}
		}
		require.Equal(t, want, rows[0])
		rows = rows[1:]
		return true
	}))
}

// Pages end in different rows for each column.
func TestParquetOfManyPages(t *testing.T) {
	events := make([]testtrace.Event, 70_000)
	for i := range events {
		events[i] = testtrace.Event{Time: model.Time(i * i), Type: []stream.TypeIndex{testtrace.Mark, testtrace.IRQ, testtrace.Mark}[i*i/7%3], Value: int64(i % 100)}
	}
	_, rows := readTable(t, jobOf(t, export.Parquet, model.Selection{}, testtrace.Stream("top", events)))
	require.Len(t, rows, len(events))
	for i, e := range events {
		column := map[stream.TypeIndex]string{testtrace.Mark: "mark.value", testtrace.IRQ: rows[i]["event"][:len(rows[i]["event"])-1] + ".irq"}[e.Type]
		if got := rows[i]["ts"] + rows[i][column]; got != fmt.Sprintf("%d;%d;", e.Time, e.Value) || len(rows[i]) != 10 {
			require.Fail(t, "wrong row", "%d: %v", i, rows[i])
		}
	}
}
