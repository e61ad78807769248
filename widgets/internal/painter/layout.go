package painter

import (
	"image"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

const (
	overviewHeight = 20
	rulerHeight    = 24
	// The gutter is wider when it has more to say than a CPU's number.
	narrowGutter  = 84
	wideGutter    = 184
	headerHeight  = 20
	minLaneHeight = 20
	maxLaneHeight = 52
	// crowdedHeight is the most that a lane takes while there are processes to show too.
	crowdedHeight = 28
	statesHeight  = 30
)

// Layout is where the parts of a timeline lie, in pixels.
type Layout struct {
	// Strip is the overview, and Ruler the band of times below it. Both span the
	// same width as Plot.
	Strip, Ruler image.Rectangle
	// Plot is the part of the image that shows times: below the ruler, and right
	// of the lanes' names.
	Plot image.Rectangle
	// Bands lists the pinned lanes, and then the headers and lanes that scroll.
	Bands []Band
	// PinnedHeight is the height of the first kind, and ScrollHeight of the second.
	PinnedHeight, ScrollHeight int

	spanRow int
}

// Band is a stream's header, or one of its lanes.
type Band struct {
	Group *Group
	// Lane is nil for a header.
	Lane *Lane
	// Top is measured from the first band of the same kind, whatever the scroll.
	Top, Height             int
	striped, headsProcesses bool
}

// Pinned reports whether the band stays put while the others scroll.
func (b Band) Pinned() bool { return b.Lane != nil && b.Lane.Pinned }

// Shows reports whether a row belongs on the band.
func (b Band) Shows(row *stream.Row) bool {
	if b.Lane == nil || b.Lane.Kind == PluginLane || b.Group.Stream != row.Stream {
		return false
	}
	if b.Lane.Kind == state.TaskLane {
		return model.PID(b.Lane.Number) == row.PID
	}
	return b.Lane.Number == row.CPU
}

// NeedsWideGutter reports whether a lane's label is more than a CPU's number.
func NeedsWideGutter(lane state.Lane) bool { return lane.Pinned || lane.Kind != state.CPULane }

// Layout shares an image's height between a scene's lanes, within what is legible.
func (p *Painter) Layout(scene *Scene, size image.Point) Layout {
	// The processes of several streams come after all those, or the first's would push the others out of sight.
	var pinned, scrolling, processes []Band
	gutter, top := p.px(narrowGutter), 0
	for i := range scene.Groups {
		group := &scene.Groups[i]
		scrolling = append(scrolling, Band{Group: group, Height: p.px(headerHeight)})
		for j := range group.Lanes {
			band := Band{Group: group, Lane: &group.Lanes[j]}
			if band.Lane.Kind == PluginLane {
				band.Height = p.px(band.Lane.fixedHeight())
			}
			switch {
			case band.Pinned():
				pinned = append(pinned, band)
			case group.Collapsed:
			case band.Lane.OfProcess && len(scene.Groups) > 1:
				if len(processes) == 0 || processes[len(processes)-1].Group != group {
					processes = append(processes, Band{Group: group, Height: p.px(headerHeight), headsProcesses: true})
				}
				processes = append(processes, band)
			default:
				scrolling = append(scrolling, band)
			}
			if NeedsWideGutter(band.Lane.Lane) {
				gutter = p.px(wideGutter)
			}
		}
	}
	if scrolling = append(scrolling, processes...); scene.WideGutter {
		gutter = p.px(wideGutter)
	}
	if scene.Overview != nil {
		top = p.px(overviewHeight)
	}
	right := max(size.X, gutter+1)
	l := Layout{Strip: image.Rect(gutter, 0, right, top), Ruler: image.Rect(gutter, top, right, top+p.px(rulerHeight))}
	l.Plot = image.Rect(gutter, l.Ruler.Max.Y, right, max(size.Y, l.Ruler.Max.Y+1))

	lanes, room, tallest := 0, l.Plot.Dy(), maxLaneHeight
	for _, band := range slices.Concat(pinned, scrolling) {
		if band.Lane != nil && band.Lane.Role != Ordinary {
			tallest = crowdedHeight
		} else if room -= band.Height; band.Height == 0 {
			lanes++
		}
	}
	laneHeight := min(max(room/max(lanes, 1), p.px(minLaneHeight)), p.px(tallest))
	stack := func(bands []Band) (height int) {
		striped := false
		for i := range bands {
			band := &bands[i]
			if band.Top = height; band.Height == 0 {
				band.Height = laneHeight
				// States are labelled, and have a line of their own below them.
				if band.Lane.Made.Lane != nil {
					band.Height = max(laneHeight, p.px(statesHeight))
				}
			}
			if band.Lane == nil || !band.Lane.Child {
				striped = band.Lane == nil || !striped
			}
			band.striped, height = striped, height+band.Height
		}
		return height
	}
	l.spanRow = p.px(spanRowHeight)
	l.PinnedHeight, l.ScrollHeight = stack(pinned), stack(scrolling)
	l.Bands = slices.Concat(pinned, scrolling)
	return l
}

// ScrollRoom returns the height in which bands scroll.
func (l *Layout) ScrollRoom() int { return max(l.Plot.Dy()-l.PinnedHeight, 0) }

// MaxScroll returns how far the bands can scroll.
func (l *Layout) MaxScroll() int { return max(l.ScrollHeight-l.ScrollRoom(), 0) }
