package painter

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// PluginLane is the kind of a lane that a plugin made. No saved state has it.
const PluginLane state.LaneKind = "plugin"

// The lanes that stand alone without being asked for are the fullest, up to these limits.
const (
	maxUnasked     = 12
	maxUnaskedRows = 100
)

// Made is a plugin's lane, placed in the times shown.
type Made struct {
	*engine.Lane
	Offset model.Time
	// Events holds its stream's, in those times.
	Events *stream.View
}

// Choice is the plugins' lanes that the user has asked for or turned away, by
// [engine.Lane.Key]. Hidden may also hold a [FamilyKey].
type Choice struct {
	Shown, Hidden []string
}

// FamilyKey names the lanes of all owners that are like one.
func FamilyKey(lane *engine.Lane) string {
	return model.Printable(lane.Plugin()+"/"+lane.Name) + "/*"
}

// Hides reports whether the user has turned a lane away.
func (c Choice) Hides(lane *engine.Lane) bool {
	return len(c.Hidden) > 0 && !c.shows(lane) && (slices.Contains(c.Hidden, lane.Key()) || c.hidesFamily(lane))
}

func (c Choice) hidesFamily(lane *engine.Lane) bool {
	return len(c.Hidden) > 0 && slices.Contains(c.Hidden, FamilyKey(lane))
}

func (c Choice) shows(lane *engine.Lane) bool {
	return len(c.Shown) > 0 && slices.Contains(c.Shown, lane.Key())
}

// Maker is what the plugins made of one stream.
type Maker struct {
	Results engine.Results
	Choice
	Offset model.Time
	Events *stream.View
	// Grouped is set if its tasks' lanes show under their processes, and so not alone.
	Grouped bool
}

func ownerOf(lane state.Lane) plugins.Owner {
	if lane.Kind == state.TaskLane {
		return plugins.OfTask(model.PID(lane.Number))
	}
	return plugins.OfCPU(lane.Number)
}

// AddPluginLanes puts each of the plugins' lanes under its owner's, and some of
// the rest at the end. A task is the same in sibling streams, so its lane also
// takes theirs.
func (g *Group) AddPluginLanes(own Maker, siblings []Maker) {
	under, shown := map[plugins.Owner][]Made{}, map[plugins.Owner]bool{}
	for _, lane := range g.Lanes {
		shown[ownerOf(lane.Lane)] = true
	}
	var alone []Made
	for i, maker := range slices.Concat([]Maker{own}, siblings) {
		for _, result := range maker.Results {
			for _, lane := range result.Lanes {
				_, ofTask := lane.Owner.Task()
				switch made := (Made{lane, maker.Offset, maker.Events}); {
				case i > 0 && !ofTask:
				case shown[lane.Owner]:
					if !maker.Hides(lane) {
						under[lane.Owner] = append(under[lane.Owner], made)
					}
				case i == 0 && (maker.shows(lane) || StandsAlone(lane) && !maker.hidesFamily(lane) && (!ofTask || !maker.Grouped)):
					alone = append(alone, made)
				}
			}
		}
	}
	var lanes []Lane
	for _, lane := range g.Lanes {
		lanes = append(lanes, lane.withChildren(under[ownerOf(lane.Lane)])...)
	}
	alone, g.Unshown = fullest(alone, own.Choice)
	for _, made := range alone {
		lanes = append(lanes, Lane{Lane: state.Lane{Kind: PluginLane}, Label: made.Title(), Made: made})
	}
	g.Lanes = lanes
}

// StandsAlone reports whether a lane can show without its owner's.
func StandsAlone(lane *engine.Lane) bool {
	return lane.Display == plugins.Prominent || lane.Owner == plugins.Owner{}
}

func (l Lane) withChildren(children []Made) []Lane {
	lanes := []Lane{l}
	for _, made := range children {
		switch {
		case made.Display != plugins.AsBars || l.Kind != state.TaskLane || made.IsCounter:
			lanes = append(lanes, Lane{Lane: state.Lane{Kind: PluginLane, Pinned: l.Pinned}, Label: model.Printable(made.Name), Made: made, Child: true})
		case lanes[0].Made.Lane == nil:
			lanes[0].Made = made
		}
	}
	return lanes
}

// fullest keeps the lanes that were asked for and the fullest others, in their order.
// One that is hidden keeps its place among those, or another would spring up for it.
func fullest(lanes []Made, choice Choice) (kept []Made, left int) {
	bySize, wanted, rows := slices.Clone(lanes), map[*engine.Lane]bool{}, 0
	// A lane with no owner is seldom one of many, and may be one that the user just made.
	rank := func(m Made) int {
		if m.Owner == (plugins.Owner{}) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(bySize, func(a, b Made) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Len(), a.Len())) })
	for _, made := range bySize {
		if len(wanted) < maxUnasked && rows < maxUnaskedRows {
			wanted[made.Lane], rows = true, rows+len(made.Rows)
		}
	}
	lanes = slices.DeleteFunc(slices.Clone(lanes), func(m Made) bool { return choice.Hides(m.Lane) })
	kept = slices.DeleteFunc(slices.Clone(lanes), func(m Made) bool { return !wanted[m.Lane] && !choice.shows(m.Lane) })
	return kept, len(lanes) - len(kept)
}
