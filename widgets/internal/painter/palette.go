package painter

import (
	"image/color"

	"github.com/tracefin/tracefin/model"
)

// Palette is the colours of one theme. Those that must be told apart, here and
// below, differ in lightness too, so that they do for colour-blind eyes.
type Palette struct {
	Background, Stripe, Header, Line color.RGBA
	Text, Muted, Tick                color.RGBA
	Accent, Selected                 color.RGBA
	Lost, LostBackground             color.RGBA
	// fade is how far a bar that the stream itself does not tell of is mixed with
	// the background. Its label must stay legible.
	fade float32
	// recede is how far a span of idleness is.
	recede                float32
	Marker, Bookmark, Hit color.RGBA
}

// PaletteFor returns the light or the dark colours.
func PaletteFor(dark bool) Palette {
	if dark {
		return Palette{
			Background: rgb(0x17191d), Stripe: rgb(0x1d2025), Header: rgb(0x272b32), Line: rgb(0x343942),
			Text: rgb(0xe6e8ec), Muted: rgb(0x9ba3b0), Tick: rgb(0xb9c1cd),
			Accent: rgb(0x7c98f5), Selected: rgb(0x24436b),
			Lost: rgb(0xf1765b), LostBackground: rgb(0x432224),
			Marker: rgb(0x67efb4), Bookmark: rgb(0xc1c0ff), Hit: rgb(0xffbb00), fade: 0.2, recede: 0.8,
		}
	}
	return Palette{
		Background: rgb(0xffffff), Stripe: rgb(0xf6f7f9), Header: rgb(0xe9ecf1), Line: rgb(0xd9dde4),
		Text: rgb(0x1b1f26), Muted: rgb(0x5b6472), Tick: rgb(0x49525f),
		Accent: rgb(0x0360df), Selected: rgb(0xcfe2ff),
		Lost: rgb(0xa90000), LostBackground: rgb(0xfde3e0),
		Marker: rgb(0x105c4d), Bookmark: rgb(0x71289c), Hit: rgb(0xf08c00), fade: 0.35, recede: 0.45,
	}
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// taskColors are the same in both themes, and all light enough for barText.
// None is red, which stands for loss. Their number is prime so that pids which
// step evenly still differ.
var taskColors = [...]uint32{
	0x50c6ff, 0xcf8245, 0x8fb881, 0xd9a3dd, 0xcda000, 0x519db4, 0xfc9fb3,
	0x8985e1, 0xbde467, 0xa18e80, 0x9ae0ff, 0xb4c967, 0xf4cec0,
}

const barText = 0x14171c

// TaskColor returns the colour of a task, the same in every stream and run.
func TaskColor(pid model.PID) color.RGBA {
	return rgb(taskColors[uint32(pid)%uint32(len(taskColors))])
}

var streamColors = [...]uint32{0x8081f6, 0xca5308, 0x138467, 0x8449b3, 0x05b6dc, 0xf876a6, 0xbaa821}

// StreamColor returns the colour of the stream of a number.
func StreamColor(number int) color.RGBA { return rgb(streamColors[number%len(streamColors)]) }

// mix returns the colour that lies a share of the way from a to b.
func mix(a, b color.RGBA, share float32) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*share) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 0xff}
}
