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

// Paragraphs is [Line] that keeps a text's lines. The toolkit wraps a line in a
// time that grows with the square of its length, so a long one is broken first.
func Paragraphs(text string) string {
	const longestText, mostPieces = 6000, 3
	var lines []string
	for line := range strings.SplitSeq(Shorten(text, longestText), "\n") {
		line = Shorten(model.Printable(strings.ReplaceAll(line, "\t", " ")), mostPieces*longestLine)
		for len(line) > longestLine+len("…") {
			piece := strings.ToValidUTF8(line[:longestLine], "")
			if space := strings.LastIndexByte(piece, ' '); space > longestLine/2 {
				piece = piece[:space+1]
			}
			lines, line = append(lines, piece), line[len(piece):]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
