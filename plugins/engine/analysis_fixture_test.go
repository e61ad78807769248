package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// linesOf returns a table's rows as sorted text, the partial rows and the hidden columns too.
func linesOf(from *table.Table) (lines []string) {
	schema := from.Schema()
	var cells []func(table.Row) int64
	for column := range schema.Columns {
		cells = append(cells, schema.Cell(column))
	}
	for _, series := range from.All() {
		for row := range series.Over(model.AllTime()) {
			line := fmt.Append(nil, schema.Name, series.Key())
			for i, c := range schema.Columns {
				switch {
				case c.Type == table.Text:
					line = fmt.Appendf(line, " %s=%q", c.Name, from.Text(i, cells[i](row)))
				case !c.Hidden || i <= table.Dur: // A hidden one may hold a text's id, which goes by which core came first.
					line = fmt.Appendf(line, " %s=%d", c.Name, cells[i](row))
				}
			}
			lines = append(lines, string(line))
		}
	}
	slices.Sort(lines)
	return lines
}

func contentsOf(t *testing.T, sets []*tables.Set) (lines []string) {
	t.Helper()
	for _, set := range sets {
		lines = append(lines, fmt.Sprint(set.Stream.Name, set.Span, set.Filling, set.Kinds))
		for _, one := range set.Tables {
			lines = append(lines, linesOf(one)...)
		}
		require.NoError(t, set.Err())
	}
	return lines
}

func atOnce(t *testing.T, memory int64, streams ...*stream.Stream) []*tables.Set {
	t.Helper()
	sets, err := engine.Analyse(t.Context(), stream.NewView(streams, stream.Options{Memory: memory}), nil)
	require.NoError(t, err)
	return sets
}

// requireSameLines shows only the first lines that differ.
func requireSameLines(t *testing.T, want, got []string) {
	t.Helper()
	if slices.Equal(want, got) {
		return
	}
	only := func(in, not []string) string {
		known := map[string]bool{}
		for _, line := range not {
			known[line] = true
		}
		lines := slices.DeleteFunc(slices.Clone(in), func(line string) bool { return known[line] })
		return strings.Join(lines[:min(len(lines), 4)], "\n")
	}
	t.Fatalf("got %d lines, want %d; missing:\n%s\nunwanted:\n%s", len(got), len(want), only(want, got), only(got, want))
}

// growingSource shows only its first blocks.
type growingSource struct {
	stream.Source
	shown   atomic.Int64
	decodes *atomic.Int64
	// spans holds the times of each block.
	spans []model.Span
}

func (g *growingSource) Blocks() int { return int(g.shown.Load()) }

func (g *growingSource) Decode(block int, into *stream.Block) error {
	g.decodes.Add(1)
	return g.Source.Decode(block, into)
}

// capture is a copy of a stream that shows a part at a time.
type capture struct {
	stream  *stream.Stream
	sources []*growingSource
	decodes atomic.Int64
	// latest is the last time shown.
	latest model.Time
}

func newCapture(of *stream.Stream) *capture {
	c := &capture{stream: new(*of), latest: model.MinTime}
	c.stream.CPUs = nil
	for _, cpu := range of.CPUs {
		source := &growingSource{Source: cpu.Source, decodes: &c.decodes}
		for block := range cpu.Source.Blocks() {
			var b stream.Block
			_ = cpu.Source.Decode(block, &b) // Damage is met again by the analysis.
			span := model.NoTime()
			for _, t := range b.Times() {
				span = span.Union(model.Span{First: t, Last: t})
			}
			source.spans = append(source.spans, span)
		}
		c.sources, c.stream.CPUs = append(c.sources, source), append(c.stream.CPUs, stream.CPU{Number: cpu.Number, Source: source})
	}
	return c
}

// showUpTo does what a round of a capture does: it leaves no CPU behind what was shown before.
func (c *capture) showUpTo(t model.Time) {
	t = max(t, c.latest)
	for _, source := range c.sources {
		for n := source.Blocks(); n < len(source.spans) && (source.spans[n].First <= t || source.spans[n].Empty()); n++ {
			source.shown.Add(1)
			c.latest = max(c.latest, source.spans[n].Last)
		}
	}
}

func (c *capture) blocks() (n int64) {
	for _, source := range c.sources {
		n += int64(source.Blocks())
	}
	return n
}

// liveAnalysis follows some growing streams as the window does.
type liveAnalysis struct {
	*engine.Analysis
	view *stream.View
}

func follow(streams ...*stream.Stream) liveAnalysis {
	view := stream.NewView(streams, stream.Options{})
	a := liveAnalysis{engine.NewAnalysis(view), view}
	a.Index = true
	a.SetGrowing(true)
	return a
}

func (a liveAnalysis) round(t *testing.T) []*tables.Set {
	t.Helper()
	sets, err := a.Run(t.Context(), nil)
	require.NoError(t, err)
	return sets
}

func (a liveAnalysis) finish(t *testing.T) []*tables.Set {
	t.Helper()
	a.SetGrowing(false)
	return a.round(t)
}
