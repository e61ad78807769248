package painter

import (
	"image/color"

	"github.com/tracefin/tracefin/model"
)

// Palette is the colours of one theme.
type Palette struct {
	Background, Stripe, Header, Line color.RGBA
	Text, Muted, Tick                color.RGBA
	Accent, Selected                 color.RGBA
	Lost, LostBackground             color.RGBA
	// fade is how far a bar that the stream itself does not tell of is mixed with
	// the background. Its label must stay legible.
	fade                  float32
	Marker, Bookmark, Hit color.RGBA
}

// PaletteFor returns the light or the dark colours.
func PaletteFor(dark bool) Palette {
	if dark {
		return Palette{
			Background: rgb(0x17191d), Stripe: rgb(0x1d2025), Header: rgb(0x272b32), Line: rgb(0x343942),
			Text: rgb(0xe6e8ec), Muted: rgb(0x9ba3b0), Tick: rgb(0xb9c1cd),
			Accent: rgb(0x6cb2ff), Selected: rgb(0x24436b),
			Lost: rgb(0xff8a80), LostBackground: rgb(0x432224),
			Marker: rgb(0x5fd6a0), Bookmark: rgb(0xd2a8ff), Hit: rgb(0xf5a623), fade: 0.22,
		}
	}
	return Palette{
		Background: rgb(0xffffff), Stripe: rgb(0xf6f7f9), Header: rgb(0xe9ecf1), Line: rgb(0xd9dde4),
		Text: rgb(0x1b1f26), Muted: rgb(0x5b6472), Tick: rgb(0x49525f),
		Accent: rgb(0x0b62d6), Selected: rgb(0xcfe2ff),
		Lost: rgb(0xb3261e), LostBackground: rgb(0xfde3e0),
		Marker: rgb(0x08734b), Bookmark: rgb(0x7b3fc4), Hit: rgb(0xf08c00), fade: 0.35,
	}
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// taskColors are the same in both themes, and all light enough for barText.
// None is red, which stands for loss. Their number is prime so that pids which
// step evenly still differ.
var taskColors = [...]uint32{
	0x6fb1f0, 0xf2a65a, 0x7ccb84, 0xd9a0e8, 0xe3c74f, 0x55c4c4, 0xf2a0bd,
	0xa9a4f5, 0xb3cf5c, 0xcfa985, 0x8ad0f2, 0x97b8a3, 0xb4bfd9,
}

const barText = 0x14171c

// TaskColor returns the colour of a task, the same in every stream and run.
func TaskColor(pid model.PID) color.RGBA {
	return rgb(taskColors[uint32(pid)%uint32(len(taskColors))])
}

var streamColors = [...]uint32{0x3d85e0, 0xe07b1f, 0x2fa15c, 0xa860d6, 0x1aa3ad, 0xd4568f, 0xa89420}

// StreamColor returns the colour of the stream of a number.
func StreamColor(number int) color.RGBA { return rgb(streamColors[number%len(streamColors)]) }

// mix returns the colour that lies a share of the way from a to b.
func mix(a, b color.RGBA, share float32) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*share) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 0xff}
}
