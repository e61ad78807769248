package kit

import (
	"strings"

	"github.com/tracefin/tracefin/model"
)

// Shorten cuts a text to some bytes, and says so with an ellipsis.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Line returns any text as a label can bear it: printable, and no longer than a
// window is wide.
func Line(text string) string {
	return Shorten(model.Printable(Shorten(text, longestLine)), longestLine)
}

// Name is [Line] for a title, a button or an item of a menu, which grow with their text.
func Name(text string) string { return Shorten(Line(text), longestName) }

const longestLine, longestName = 400, 72

// Paragraphs is [Line] that keeps a text's lines. It is cut where wrapping would stall the window.
func Paragraphs(text string) string {
	const longest = 6000
	lines := strings.Split(Shorten(text, longest), "\n")
	for i, line := range lines {
		lines[i] = model.Printable(strings.ReplaceAll(line, "\t", " "))
	}
	return strings.Join(lines, "\n")
}
