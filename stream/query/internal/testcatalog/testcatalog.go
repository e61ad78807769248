// Package testcatalog makes a catalog whose every row is known.
package testcatalog

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
)

// Span is a row of the table "span", at the view's time.
type Span struct {
	TS, Dur, PID, CPU int64
	Name, Stream      string
}

// Shift is how much later the view shows the stream "irqs".
const Shift = 777

// New returns the catalog of [testtrace.Machine], with a table of random spans in each
// stream, and those spans by time. onRead, if set, is called for each stored row that is read.
func New(t testing.TB, count int, memory int64, onRead func()) (*query.Catalog, []Span) {
	streams := testtrace.Machine()
	whole := stream.NewView(streams, stream.Options{Memory: memory})
	require.NoError(t, whole.Index(t.Context()))
	view := whole.Only(streams[0]).Merge(whole.Only(streams[1]).Shift(Shift))
	streams[0].Tasks.SetProcess(3, 2, 0)
	schema := &table.Schema{Name: "span", Key: "pid", Columns: []table.Column{
		{Name: "ts", Type: table.Time}, {Name: "dur", Type: table.Duration}, {Name: "pid"}, {Name: "cpu"}, {Name: "name", Type: table.Text},
		{Name: "partial", Hidden: true},
	}, Partial: func(row table.Row) bool {
		if onRead != nil {
			onRead()
		}
		return row[5] != 0
	}}
	var (
		options query.Options
		spans   []Span
	)
	random, names := rand.New(rand.NewPCG(3, 4)), []string{"a", "B", "cab", "", "7"}
	for _, s := range streams {
		store, ts := table.NewStore(view.Budget()), int64(0)
		w := store.NewWriter(schema)
		for range count / len(streams) {
			// Some share a start, some come late, and now and then nothing happens for long.
			ts += random.Int64N(3)*random.Int64N(100) + random.Int64N(5000)/4999*1e7
			span := Span{ts - random.Int64N(9)/8*300, random.Int64N(4) * random.Int64N(2000), random.Int64N(20), random.Int64N(4), names[random.IntN(5)], s.Name}
			partial := random.Int64N(50) / 49
			w.Series(table.Key{ID: span.PID}).Append(span.TS, span.Dur, span.PID, span.CPU, int64(store.Intern(span.Name)), partial)
			if span.TS += int64(view.Offset(s)); partial == 0 {
				spans = append(spans, span)
			}
		}
		options.Parts = append(options.Parts, query.Part{Stream: s, Table: w.Snapshot()})
	}
	options.Derive = func(_ *stream.Stream, t *model.EventType) []stream.Derived {
		if t != streams[0].Types[testtrace.Mark] {
			return nil
		}
		return []stream.Derived{{Name: "half", Value: func(row *stream.Row) model.Value {
			if n := row.Field("value").Int(); n%2 == 0 {
				return model.IntValue(n / 2)
			}
			return model.FloatValue(row.Field("value").Float() / 2)
		}}}
	}
	slices.SortFunc(spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.TS, b.TS), cmp.Compare(b.Stream, a.Stream), cmp.Compare(b.Dur, a.Dur),
			cmp.Compare(a.PID, b.PID), cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.Name, b.Name))
	})
	return query.New(view, options), spans
}
