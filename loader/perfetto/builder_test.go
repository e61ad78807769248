package perfetto_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/klauspost/compress/zlib"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The traces of these tests are synthetic: they are written from the format's description.

func num[N int | int64 | uint64](field protowire.Number, value N) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(value))
}

func fixed(field protowire.Number, value uint64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(nil, field, protowire.Fixed64Type), value)
}

func double(field protowire.Number, value float64) []byte {
	return fixed(field, math.Float64bits(value))
}

func text(field protowire.Number, value string) []byte { return msg(field, []byte(value)) }

func msg(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

// padded is msg with a length of four bytes, as Perfetto writes it.
func padded(field protowire.Number, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	n := len(body)
	return append(append(protowire.AppendTag(nil, field, protowire.BytesType), byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21)), body...)
}

func packed(field protowire.Number, values ...int) []byte {
	var body []byte
	for _, value := range values {
		body = protowire.AppendVarint(body, uint64(value))
	}
	return msg(field, body)
}

func packet(sequence int, parts ...[]byte) []byte {
	return msg(1, slices.Concat(parts...), num(10, sequence))
}

func bundle(cpu int, parts ...[]byte) []byte { return msg(1, num(1, cpu), slices.Concat(parts...)) }

func event(time, pid int, body ...[]byte) []byte {
	return msg(2, num(1, time), num(2, pid), slices.Concat(body...))
}

func marker(time, pid int, buf string) []byte { return event(time, pid, msg(3, text(2, buf))) }

func interned(table protowire.Number, id int, value string) []byte {
	return msg(table, num(1, id), text(2, value))
}

func release(name string) []byte { return packet(1, msg(45, msg(1, text(1, "Linux"), text(3, name)))) }

var cleared, needsState, dropped = num(13, 1), num(13, 2), num(42, 1)

func deflated(packets []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write(packets) // A buffer cannot fail.
	_ = w.Close()
	return msg(1, msg(50, out.Bytes()))
}

// shown is what is compared of a row.
type shown struct {
	Time       model.Time
	CPU        int
	PID        model.PID
	Name, Text string
}

type reading struct {
	*loader.Trace
	view   *stream.View
	rows   []shown
	events []model.Event
}

func read(t testing.TB, packets ...[]byte) *reading {
	t.Helper()
	r, err := tryRead(t, slices.Concat(packets...))
	require.NoError(t, err)
	return r
}

func tryRead(t testing.TB, data []byte) (*reading, error) {
	t.Helper()
	trace, err := loader.OpenBytes(t.Context(), "trace", data)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { require.NoError(t, trace.Close()) })
	r := &reading{Trace: trace, view: stream.NewView(trace.Streams(), stream.Options{})}
	require.NoError(t, r.view.Index(t.Context()))
	return r, r.view.Visit(t.Context(), func(*stream.Stream, *model.EventType) stream.Visitor {
		return func(row *stream.Row) {
			e := row.Event
			e.Payload = slices.Clone(e.Payload)
			r.rows, r.events = append(r.rows, shown{e.Time, e.CPU, e.PID, e.Type.FullName(), e.Text()}), append(r.events, e)
		}
	}, nil)
}

func (r *reading) faults() []error { return append(r.Damage(), r.view.Damage()...) }

func (r *reading) texts() (all []string) {
	for _, row := range r.rows {
		all = append(all, row.Text)
	}
	return all
}

func nameOf(e model.Event, field string) string {
	index := slices.IndexFunc(e.Type.Decoder.Fields(), func(f model.Field) bool { return f.Name == field })
	names, _ := e.Type.Decoder.(model.NameDecoder)
	return string(names.AppendName(nil, e.Payload, index))
}
