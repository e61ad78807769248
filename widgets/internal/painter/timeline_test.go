package painter

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

func sceneOf(t *testing.T, streams ...*stream.Stream) (Scene, *stream.View) {
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return Scene{Groups: GroupsOf(view), Viewport: Fit(view.Extent()), Palette: PaletteFor(false)}, view
}

// paintLane paints one CPU's events, and returns what tells the x at which its lane has a colour.
func paintLane(t *testing.T, events ...testtrace.Event) (*Frame, func(color.RGBA) []int) {
	scene, _ := sceneOf(t, testtrace.Stream("top", events))
	img := image.NewRGBA(image.Rect(0, 0, 600, 80))
	frame := New(Fonts{}, 1).Timeline(t.Context(), img, scene)
	require.True(t, frame.Exact)
	return frame, func(c color.RGBA) (found []int) {
		box := frame.Visible(frame.Bands[1]).Intersect(frame.Plot)
		for x := box.Min.X; x < box.Max.X; x++ {
			for y := box.Min.Y; y < box.Max.Y; y++ {
				if img.RGBAAt(x, y) == c {
					found = append(found, x)
				}
			}
		}
		return slices.Compact(found)
	}
}

func TestAMicrosecondRunAndALoneEventShowInAnHour(t *testing.T) {
	const hour = 3600e9
	frame, where := paintLane(t,
		testtrace.Event{Type: testtrace.Mark},
		testtrace.Event{Time: hour / 3, Type: testtrace.Switch, Value: int64(testtrace.Alpha)},
		testtrace.Event{Time: hour/3 + 1000, PID: testtrace.Alpha, Type: testtrace.Switch},
		testtrace.Event{Time: hour / 2, Type: testtrace.IRQ},
		testtrace.Event{Time: hour, Type: testtrace.Mark})
	assert.Equal(t, []int{frame.X(hour / 3)}, where(TaskColor(testtrace.Alpha)))
	assert.Equal(t, []int{frame.X(0), frame.X(hour / 3), frame.X(hour / 2), frame.X(hour)}, where(frame.Palette.Tick))
}

func TestALossIsHatchedBackToTheEventBefore(t *testing.T) {
	frame, where := paintLane(t,
		testtrace.Event{Type: testtrace.Mark}, testtrace.Event{Time: 3e6, Type: testtrace.Mark},
		testtrace.Event{Time: 6e6, Type: testtrace.Loss, Value: 5}, testtrace.Event{Time: 6e6, Type: testtrace.Mark},
		testtrace.Event{Time: 9e6, Type: testtrace.Mark})
	for _, c := range []color.RGBA{frame.Palette.LostBackground, mix(frame.Palette.Lost, frame.Palette.LostBackground, 0.5)} {
		require.NotEmpty(t, where(c))
		assert.InDelta(t, frame.X(3e6), slices.Min(where(c)), 3)
		assert.InDelta(t, frame.X(6e6), slices.Max(where(c)), 3)
	}
}

func TestABarIsLabelledWhereItHasRoom(t *testing.T) {
	inked := func(runEnd model.Time) bool {
		_, where := paintLane(t, testtrace.Event{Type: testtrace.Switch, Value: int64(testtrace.Alpha)},
			testtrace.Event{Time: runEnd, PID: testtrace.Alpha, Type: testtrace.Switch}, testtrace.Event{Time: 1e6, Type: testtrace.Mark})
		for coverage := uint32(128); coverage < 256; coverage++ {
			bar, ink := TaskColor(testtrace.Alpha), rgb(barText)
			over := func(under, over uint8) uint8 {
				return uint8((uint32(under)*(255-coverage) + uint32(over)*coverage) / 255)
			}
			if len(where(color.RGBA{over(bar.R, ink.R), over(bar.G, ink.G), over(bar.B, ink.B), 255})) > 0 {
				return true
			}
		}
		return false
	}
	assert.True(t, inked(5e5))
	assert.False(t, inked(2e4))
}

// An image is used again, so a pixel that is left out would show an old picture.
func TestOddScenesCoverImagesOfAnySize(t *testing.T) {
	plain, view := sceneOf(t, append(testtrace.Machine(), testtrace.Stream("empty"))...)
	marked := plain
	marked.Groups, marked.Scroll = GroupsOf(view), 1<<30
	marked.Groups[0].Lanes[1].Pinned, marked.Groups[1].Collapsed = true, true
	marked.Groups[0].Lanes = append(marked.Groups[0].Lanes, Lane{Lane: state.Lane{Kind: state.TaskLane, Number: 99}, Label: "日本", Task: marked.Groups[0].View.Follow(99)})
	marked.Marks = Marks{Selected: &view.Rows(0, 1)[0], A: new(model.MinTime), B: new(model.MaxTime), Bookmarks: []state.Bookmark{{Time: 1e9, Name: "\x00\xff"}}}
	marked.Overview = NewOverview(t.Context(), plain.Viewport, view, view)
	scenes := []Scene{plain, marked, {Viewport: plain.Viewport, Palette: plain.Palette, Empty: "nothing"}}
	for _, viewport := range []Viewport{Fit(model.AllTime()), Between(1e9, 1e9), Between(model.MaxTime, model.MinTime), Between(model.MinTime, model.MinTime)} {
		marked.Viewport = viewport
		scenes = append(scenes, marked)
	}
	for _, scale := range []float64{0.5, 1.25, 3} {
		p := New(Fonts{}, scale)
		for _, size := range []image.Point{{}, {1, 1}, {90, 3}, {3, 200}, {520, 170}} {
			for i, scene := range scenes {
				img := image.NewRGBA(image.Rectangle{Max: size})
				frame := p.Timeline(t.Context(), img, scene)
				assert.True(t, img.Opaque(), "scene %d in %v at scale %v", i, size, scale)
				assert.True(t, frame.Grid.Span().Contains(frame.Snap(-5, size.Y/2)))
			}
			for _, first := range []int64{0, 115, 116} {
				img := image.NewRGBA(image.Rectangle{Max: size})
				p.List(img, ListScene{Page: Table{View: view, Groups: plain.Groups, Times: state.SincePrevious}.Page(first, 9), Offset: 77, Palette: plain.Palette})
				assert.True(t, img.Opaque(), "the list in %v at scale %v", size, scale)
			}
		}
	}
}

func TestAClockStepIsHatchedAndHasNoBar(t *testing.T) {
	at := func(ms model.Time) testtrace.Event {
		return testtrace.Event{Time: ms * 1e6, PID: testtrace.Alpha, Type: testtrace.Mark}
	}
	frame, where := paintLane(t, at(0), at(1), at(2), at(3), at(1), at(6), at(9))
	hatched := where(mix(frame.Palette.Muted, frame.Palette.Background, 0.5))
	require.NotEmpty(t, hatched)
	assert.InDelta(t, frame.X(3e6), slices.Min(hatched), 3)
	assert.InDelta(t, frame.X(6e6), slices.Max(hatched), 3)
	band := frame.Bands[1]
	middle := image.Pt(frame.X(4.5e6), frame.Visible(band).Min.Y+3)
	assert.Equal(t, model.NoPID, frame.TaskAt(t.Context(), band, middle.X))
	assert.Contains(t, frame.Describe(t.Context(), band, middle), "The clock stepped back, so the times here cannot be trusted")
}
