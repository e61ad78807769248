package flame

import (
	"fmt"
	"hash/crc32"
	"image/color"
	"math"
	"sort"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
)

// Visit passes on the nodes from one down that have at least some width, each before its children.
func (t *Tree) Visit(node int32, least int64, each func(node int32)) {
	each(node)
	for _, child := range t.Children(node) {
		if t.Nodes[child].Total.Width() >= least {
			t.Visit(child, least, each)
		}
	}
}

// At returns the node at a depth that covers a point of the root's width, or -1.
func (t *Tree) At(x int64, depth int) int32 {
	node := int32(0)
	for range depth {
		children := t.Children(node)
		at := sort.Search(len(children), func(i int) bool { return t.Nodes[children[i]].Left+t.Nodes[children[i]].Total.Width() > x })
		if at == len(children) || x < t.Nodes[children[at]].Left {
			return -1
		}
		node = children[at]
	}
	return node
}

// Color returns a light one, for a dark label. It tells a frame's class, or in a comparison how it changed.
func (t *Tree) Color(node int32) color.RGBA {
	mix := func(from, to uint32, share float64) color.RGBA {
		part := func(shift int) uint8 {
			return uint8(math.Round(float64(uint8(from>>shift))*(1-share) + float64(uint8(to>>shift))*share))
		}
		return color.RGBA{R: part(16), G: part(8), B: part(0), A: 0xff}
	}
	if w := t.Nodes[node].Total; t.Compared {
		change := float64(w.Value-w.Before) / float64(max(w.Value, w.Before, 1))
		if change > 0 {
			return mix(0xe4e4e4, 0xff7a66, change)
		}
		return mix(0xe4e4e4, 0x6fa8ff, -change)
	}
	frame := t.Frame(node)
	shades := [...][2]uint32{
		Task: {0xa9dcae, 0xc9e6a4}, User: {0xffb066, 0xffdf80}, Kernel: {0x8fbcf0, 0xa9dcf0}, Unnamed: {0xc2c2c2, 0xd2d2d2}, Remark: {0xe2dfe8, 0xe2dfe8},
	}[frame.Class]
	return mix(shades[0], shades[1], float64(uint8(crc32.ChecksumIEEE([]byte(frame.Name))))/math.MaxUint8)
}

// MatchColor is that of the frames that a search finds.
var MatchColor = color.RGBA{R: 0xf0, G: 0x8c, B: 0xf0, A: 0xff}

// Legend says what the colours and widths mean.
func (p *Profile) Legend() string {
	if p.Compared {
		return "Red grew and blue shrank. A frame is as wide as both runs together."
	}
	return "Tasks are green, programs orange, the kernel blue, and frames with no name grey."
}

// Label returns the printable text to draw in a node.
func (t *Tree) Label(node int32) string {
	name := model.Printable(t.Frame(node).Name)
	if t.Compared {
		return name + " (" + t.Nodes[node].Total.Change() + ")"
	}
	return name
}

// Change says how the later run differs from the earlier, as in "+12 %" or "new".
func (w Weight) Change() string {
	switch {
	case w.Value == w.Before:
		return "same"
	case w.Before == 0:
		return "new"
	case w.Value == 0:
		return "gone"
	default:
		return fmt.Sprintf("%+.1f %%", 100*float64(w.Value-w.Before)/float64(w.Before))
	}
}

// Share returns a part of a whole for people.
func Share(part, whole int64) string {
	if share := 100 * float64(part) / float64(max(whole, 1)); part == 0 || share >= 0.005 {
		return fmt.Sprintf("%.2f %%", share)
	}
	return "< 0.01 %"
}

// Amount returns a weight for people, with its share of the profile.
func (p *Profile) Amount(w Weight) string {
	text := p.Unit.Format(w.Value) + ", " + Share(w.Value, p.Total.Value)
	if p.Compared {
		return fmt.Sprintf("%s (before: %s, %s)", text, p.Unit.Format(w.Before), Share(w.Before, p.Total.Before))
	} else if w.Samples > 0 && p.Unit != Samples {
		text += ", " + describe.Count(w.Samples, "sample")
	}
	return text
}

// Describe returns some printable lines on a node.
func (t *Tree) Describe(node int32) []string {
	n, frame := &t.Nodes[node], t.Frame(node)
	lines := []string{t.Label(node), t.Amount(n.Total)}
	if n.Self.Width() > 0 && n.count > 0 && !t.Inverted {
		lines = append(lines, "self: "+t.Amount(n.Self))
	}
	if where := frame.Where(); where != "" {
		lines = append(lines, where)
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = model.Printable(lines[i])
	}
	return lines
}
