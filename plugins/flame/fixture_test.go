package flame_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

func analyse(t testing.TB, streams ...*stream.Stream) []*tables.Set {
	t.Helper()
	analysis := engine.NewAnalysis(stream.NewView(streams, stream.Options{}))
	analysis.Index = true
	sets, err := analysis.Run(t.Context(), nil)
	require.NoError(t, err)
	return sets
}

// chains reads the field stack as frames, the outermost first. A name that starts
// with k_ is the kernel's, and "?lib" is an unnamed frame of a module.
type chains struct{ model.Decoder }

func (c chains) AppendStack(dst []model.Frame, e *model.Event) []model.Frame {
	_, list, _ := strings.Cut(string(e.Payload), "stack=")
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for i := range names {
		name := names[len(names)-1-i]
		if module, unnamed := strings.CutPrefix(name, "?"); unnamed {
			dst = append(dst, model.Frame{Module: "/lib/" + module, Offset: uint64(i)})
		} else {
			dst = append(dst, model.Frame{Function: name, Kernel: strings.HasPrefix(name, "k_") || strings.HasPrefix(name, "perf_trace") || strings.HasPrefix(name, "asm_")})
		}
	}
	return dst
}

func (c chains) AppendFlags(dst, payload []byte) []byte {
	if strings.Contains(string(payload), "inirq") {
		return append(dst, "d.h"...)
	}
	return append(dst, "..."...)
}

// synthetic returns the tables of some lines, as [testtext.Stream] takes them. Task N is called tN.
func synthetic(t testing.TB, lines ...string) []*tables.Set {
	t.Helper()
	s, names := testtext.Stream(t, lines...), map[model.PID]string{}
	for _, one := range s.Types {
		one.Decoder = chains{one.Decoder}
	}
	for pid := range model.PID(10) {
		names[pid] = "t" + strconv.Itoa(int(pid))
	}
	s.Tasks = stream.NewTasks(names)
	return analyse(t, s)
}

func build(t testing.TB, sets []*tables.Set, kind flame.Kind, selections ...model.Selection) *flame.Profile {
	t.Helper()
	p, err := flame.Build(t.Context(), sets, flame.Query{Kind: kind, Selections: selections})
	require.NoError(t, err)
	return p
}

type weights = map[string]int64

// folded returns the lines of a profile, which must add up to its total.
func folded(t testing.TB, p *flame.Profile) weights {
	t.Helper()
	var text strings.Builder
	require.NoError(t, p.WriteFolded(&text))
	all, total := weights{}, int64(0)
	for line := range strings.Lines(text.String()) {
		at := strings.LastIndexByte(line, ' ')
		require.NotContains(t, all, line[:at])
		all[line[:at]] = testtext.Int(t, strings.TrimSpace(line[at:]))
		total += all[line[:at]]
	}
	require.Equal(t, p.Total.Value, total)
	return all
}

func within(first, last model.Time) model.Selection {
	return model.Selection{Span: &model.Span{First: first, Last: last}}
}

func where(t testing.TB, text string) model.Selection {
	t.Helper()
	filter, err := model.ParseFilter(text)
	require.NoError(t, err)
	return model.Selection{Filter: filter}
}

func find(t testing.TB, tree *flame.Tree, names ...string) (node int32) {
	t.Helper()
	for _, name := range names {
		from := node
		for _, child := range tree.Children(from) {
			if tree.Frame(child).Name == name {
				node = child
			}
		}
		require.NotEqual(t, from, node, name)
	}
	return node
}
