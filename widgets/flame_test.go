package widgets

import (
	"image"
	"image/color"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/flamepanel"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestTheFlamePanelFollowsTheUser(t *testing.T) {
	streams := testrecordings.Open(t, "symbols/waits.script.zst")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Panels: state.Panels{Open: flamepanel.Name}}, streams...)
		p := panelOf[*flamepanel.Panel](s.v, flamepanel.Name)
		s.Sees("Samples of cpu-clock: 1.172 s.")
		p.Kinds.SetSelected("Off-CPU time")
		s.Settle()
		tree := p.Graph.Frame().Tree
		cat, found := tree.Find([]flame.Function{{Name: "cat", Class: flame.Task}})
		require.True(t, found)
		box := p.Graph.Frame().Box(cat)
		at := fyne.NewPos(float32(box.Min.X+box.Max.X)/2, float32(box.Min.Y+box.Max.Y)/2)
		s.Click(p.Graph, at)
		require.Len(t, s.v.tab.Workspace.Drawn, 1)
		assert.Contains(t, p.Graph.Text(), tree.Amount(tree.Nodes[cat].Total))
		s.Click(p.Graph, at)
		assert.Equal(t, cat, p.Graph.Frame().Zoom)
		s.Press("Escape", "Escape")
		assert.Zero(t, p.Graph.Frame().Zoom)
		assert.Empty(t, s.v.tab.Workspace.Drawn)

		p.Search.SetText("PIPE_read")
		s.Settle()
		s.Sees(flame.Share(tree.Search("pipe_read").Weight.Value, tree.Total.Value) + " matched")

		// Only cat's sleep lies in this range of it.
		s.filter("common_comm == cat")
		s.v.tab.Workspace.A, s.v.tab.Workspace.B = new(model.Time(88_300_000_000)), new(model.Time(88_400_000_000))
		s.v.tab.Notify()
		s.Settle()
		s.Sees("Time off the CPU between the markers, filtered: 100 ms.", "100.00 % matched")

		p.Views.SetSelected("Top-down tree")
		s.Settle()
		assert.Regexp(t, `100.0 % +100 ms +0 ns +− pipe_read`, p.Outline.Text())
		p.Views.SetSelected("Callers and callees")
		s.Settle()
		s.Sees("Callers of cat")
		assert.JSONEq(t, `{"kind":"wait","view":4,"search":"PIPE_read"}`, string(p.State()))
	})
}

func TestTwoProfilesAreComparedAsAFlameGraph(t *testing.T) {
	before, after := testrecordings.Open(t, "perf/task.script.zst"), testrecordings.Open(t, "symbols/waits.script.zst")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, before...)
		s.v.Append(File{Path: "b.data", Streams: after})
		s.v.Compare()
		s.Settle()
		s.Tap("Flame graph")
		p := panelOf[*diffpanel.Panel](s.v, diffpanel.Name)
		s.Sees("Samples of cpu-clock: ", " before, 1.172 s after.", "striped is only after, dotted only before")

		// shades counts those of a task's frame at its middle, where there is no label, on each of two lines.
		shades := func(change string) (counts [2]int) {
			frame := p.Stacks.Graph.Frame()
			for _, node := range frame.Tree.Heaviest(0) {
				if box := frame.Box(node); frame.Tree.Nodes[node].Total.Change() == change {
					for line := range counts {
						seen := map[color.RGBA]bool{}
						for x := range 14 {
							at := box.Min.Add(image.Pt(box.Dx()/2+x, line))
							seen[pictureOf(p.Stacks.Graph).RGBAAt(at.X, at.Y)] = true
						}
						counts[line] = len(seen)
					}
					break
				}
			}
			return counts
		}
		assert.Equal(t, [2]int{2, 2}, shades("new"), "stripes cross every line")
		assert.Equal(t, [2]int{1, 2}, shades("gone"), "dots lie on some")

		p.Stacks.Search.SetText("^dd$")
		s.Settle()
		assert.Regexp(t, `0.00 % before, [1-9][\d.]+ % after`, s.Text())
		s.Tap("Swap")
		s.Sees("1.172 s before", "before, 0.00 % after")
		p.Stacks.Kinds.SetSelected("Function calls")
		s.Settle()
		s.Sees("The run after has nothing for this graph")
		assert.JSONEq(t, `{"swapped":true,"flame":true,"kind":"calls"}`, string(p.State()))
	})
}
