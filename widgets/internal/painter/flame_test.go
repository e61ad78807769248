package painter

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/stream"
)

func waitTree(t testing.TB) *flame.Tree {
	sets, err := engine.Analyse(t.Context(), stream.NewView(testrecordings.Open(t, "stacks-6.12.dat"), stream.Options{}), nil)
	require.NoError(t, err)
	profile, err := flame.Build(t.Context(), sets, flame.Query{Kind: flame.Wait})
	require.NoError(t, err)
	return profile.TopDown()
}

func TestAFrameIsFoundWhereItIsPainted(t *testing.T) {
	tree, img := waitTree(t), image.NewRGBA(image.Rect(0, 0, 1000, 900))
	for _, zoom := range []int32{0, tree.Heaviest(0)[1]} {
		f, seen := New(Fonts{}, 1).Flame(img, Flame{Tree: tree, Zoom: zoom, Selected: -1, Palette: PaletteFor(false)}), 0
		tree.Visit(zoom, 0, func(node int32) {
			if box := f.Box(node); box.Dx() > 4 && box.In(img.Rect) {
				at := box.Min.Add(image.Pt(2, 0))
				require.Equal(t, node, f.NodeAt(at))
				require.Equal(t, tree.Color(node), img.RGBAAt(at.X, at.Y))
				seen++
			}
		})
		require.Greater(t, seen, 5)
	}
}

func BenchmarkFlame(b *testing.B) {
	graph, p, img := Flame{Tree: waitTree(b), Selected: -1}, New(Fonts{}, 1), image.NewRGBA(image.Rect(0, 0, 1920, 1080))
	for b.Loop() {
		p.Flame(img, graph)
	}
}
