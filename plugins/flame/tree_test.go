package flame_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/plugins/flame"
)

// ending returns the weight of the stacks that end at each node, by its path.
func ending(tree *flame.Tree) weights {
	all := weights{}
	tree.Visit(0, 0, func(node int32) {
		var names []string
		for _, function := range tree.Path(node) {
			names = append(names, function.Name)
		}
		if self := tree.Nodes[node].Self.Value; self > 0 {
			all[strings.Join(names, ";")] = self
		}
	})
	return all
}

func TestTreesAgreeWithTheStacks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		lines                            []string
		down, up, callers, callees, when = weights{}, weights{}, weights{}, weights{}, []int{}
		matched                          int64
	)
	for i := range 500 {
		stack, weight := []string{fmt.Sprint("t", 1+random.IntN(2))}, 2+random.Int64N(9)
		for range 1 + random.IntN(6) {
			stack = append(stack, string(rune('a'+random.IntN(4))))
		}
		lines = append(lines, fmt.Sprintf("%d 0 %s perf:cpu-clock period=%d stack=%s", i, stack[0][1:], weight, strings.Join(stack[1:], ",")))
		reversed := slices.Clone(stack)
		slices.Reverse(reversed)
		down[strings.Join(stack, ";")] += weight
		up[strings.Join(reversed, ";")] += weight
		if at := slices.Index(stack, "b"); at >= 0 {
			callees[strings.Join(stack[at+1:], ";")] += weight
			callers[strings.Join(reversed[slices.Index(reversed, "b")+1:], ";")] += weight
		}
		if slices.Contains(stack, "b") || slices.Contains(stack, "c") {
			matched += weight
		}
		if reversed[0] == "a" && reversed[1] == "d" {
			when = append(when, i)
		}
	}
	p, b := build(t, synthetic(t, lines...), flame.CPU), flame.Function{Name: "b", Class: flame.User}
	require.Equal(t, down, folded(t, p))
	for tree, want := range map[*flame.Tree]weights{p.TopDown(): down, p.BottomUp(): up, p.Callers(b): callers, p.Callees(b): callees} {
		require.Equal(t, want, ending(tree))
		tree.Visit(0, 0, func(node int32) {
			n := tree.Nodes[node]
			require.Equal(t, node, tree.At(n.Left, int(n.Depth)))
			require.Equal(t, node, tree.At(n.Left+n.Total.Value-1, int(n.Depth)))
			require.NotEqual(t, node, tree.At(n.Left+n.Total.Value, int(n.Depth)+1))
			found, whole := tree.Find(tree.Path(node))
			require.True(t, found == node && whole)
		})
	}
	require.Equal(t, matched, p.TopDown().Search("^[BC]$").Weight.Value)
	require.Equal(t, matched, p.BottomUp().Search("b|c").Weight.Value)
	require.Zero(t, p.TopDown().Search("[abc]").Weight.Value)
	require.Zero(t, p.TopDown().Search("a(").Weight.Value)
	tree := p.BottomUp()
	times, err := tree.Times(t.Context(), find(t, tree, "a", "d"))
	require.NoError(t, err)
	var got []int
	for _, one := range times {
		got = append(got, int(one.From))
	}
	require.Equal(t, when, got)
}

func TestManyTimesAreJoined(t *testing.T) {
	lines := make([]string, 3*flame.MaxOccurrences)
	for i := range lines {
		lines[i] = fmt.Sprint(10*i, " 0 1 perf:cpu-clock period=2 stack=a")
	}
	times, err := build(t, synthetic(t, lines...), flame.CPU).TopDown().Times(t.Context(), 0)
	require.NoError(t, err)
	require.LessOrEqual(t, len(times), flame.MaxOccurrences)
	covered := 0
	for _, one := range times {
		require.Less(t, int(one.To-one.From), 100)
		covered += int(one.To-one.From)/10 + 1
	}
	require.Equal(t, len(lines), covered)
}

func TestAComparisonShowsBothSides(t *testing.T) {
	before := build(t, synthetic(t, "1 0 1 perf:cpu-clock period=10 stack=main,old", "2 0 1 perf:cpu-clock period=10 stack=main,kept"), flame.CPU)
	after := build(t, synthetic(t, "1 0 1 perf:cpu-clock period=15 stack=main,kept", "2 0 1 perf:cpu-clock period=4 stack=main,added"), flame.CPU)
	both, err := flame.Compare(before, after)
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, both.WriteFolded(&out))
	require.Equal(t, "t1;main;added 0 4\nt1;main;kept 10 15\nt1;main;old 10 0\n", out.String())
	out.Reset()
	require.NoError(t, both.TopDown().WriteSVG(&out, ""))
	for _, label := range []string{">added (new)<", ">kept (+50.0 %)<", ">old (gone)<", ">main (-5.0 %)<"} {
		require.Contains(t, out.String(), label)
	}
	out.Reset()
	require.NoError(t, both.WritePprof(&out))
	read, err := profile.Parse(&out)
	require.NoError(t, err)
	sums := map[bool]int64{}
	for _, sample := range read.Sample {
		sums[sample.DiffBaseSample()] += sample.Value[0]
	}
	require.Equal(t, map[bool]int64{true: -20, false: 19}, sums)

	_, err = flame.Compare(before, build(t, synthetic(t, "1 0 1 perf:cycles period=10 stack=main"), flame.CPU))
	require.ErrorContains(t, err, "cycles")
}

func TestNamesStayText(t *testing.T) {
	const name, printable = "</text><script>\"x\"&]]>;\n\x1b\xff\ufffe 1", `</text><script>"x"&]]>;\n\x1b\xff`
	p := build(t, synthetic(t, "1 0 1 perf:cpu-clock period=10 stack=main,"+name), flame.CPU)
	for stack := range folded(t, p) {
		require.True(t, strings.HasPrefix(stack, "t1;main;"+strings.ReplaceAll(printable, ";", ":")), stack)
	}

	var out bytes.Buffer
	require.NoError(t, p.TopDown().WriteSVG(&out, name))
	var picture struct {
		Scripts []string `xml:"script"`
		Texts   []string `xml:"text"`
		Frames  []struct {
			Name  string `xml:"data-name,attr"`
			Title string `xml:"title"`
		} `xml:"g>g"`
	}
	require.NoError(t, xml.Unmarshal(out.Bytes(), &picture))
	require.Len(t, picture.Scripts, 1)
	require.Len(t, picture.Frames, 4)
	for _, text := range []string{picture.Texts[0], picture.Frames[3].Name, picture.Frames[3].Title} {
		require.True(t, strings.HasPrefix(text, printable), text)
	}

	out.Reset()
	require.NoError(t, p.WritePprof(&out))
	read, err := profile.Parse(&out)
	require.NoError(t, err)
	require.Equal(t, []int64{1, 10}, read.Sample[0].Value)
	require.True(t, strings.HasPrefix(read.Sample[0].Location[0].Line[0].Function.Name, printable))
}
