package flame

import (
	"bufio"
	_ "embed"
	"encoding/xml"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

//go:embed svg.js
var script string

// The measures of a picture, in pixels. The script reads them from the picture.
const (
	svgWidth, svgMargin = 1200, 10
	svgRow, svgLine     = 17, 18
	svgLetter           = 7.3
)

// MaxSVGFrames bounds the frames of a picture, which a browser must lay out. The narrowest are left out.
const MaxSVGFrames = 40_000

// WriteSVG writes a flame graph that needs no other file. In a browser it can be zoomed
// and searched. The heading says what it is of.
func (t *Tree) WriteSVG(to io.Writer, heading string) error {
	least, depth := t.leastOf(MaxSVGFrames), 0
	t.Visit(0, least, func(node int32) { depth = max(depth, int(t.Nodes[node].Depth)) })
	notes := slices.Concat([]string{t.Legend() + " Click a frame to zoom."}, t.Notes)
	if len(t.Missing) > 0 {
		notes = append(notes, "No symbols were found for "+strings.Join(t.Missing, ", ")+".")
	}
	if least > 1 {
		notes = append(notes, fmt.Sprintf("Frames under %s are left out, and a search does not count them.", t.Unit.Format(least)))
	}
	top := 3 * svgLine
	bottom := top + (depth+1)*svgRow
	height := bottom + (len(notes)+1)*svgLine + svgMargin
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	put := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	put(`<?xml version="1.0" encoding="UTF-8"?>`)
	put(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12">`, svgWidth, height)
	put(`<style>#frames g, .button { cursor: pointer } #frames g:hover rect { stroke: #000 } .button { fill: #1558b0 } .match rect { fill: %s } .outer { opacity: .55 }</style>`, hex(MatchColor))
	put(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	put(`<text x="%d" y="%d" font-size="15" font-weight="bold">%s</text>`, svgMargin, svgLine+2, xmlText(heading))
	put(`<text id="search" class="button" x="%d" y="%d">Search (/)</text>`, svgMargin, 2*svgLine+6)
	put(`<text id="reset" class="button" x="%d" y="%d">Reset (Esc)</text>`, svgMargin+100, 2*svgLine+6)
	put(`<text id="matched" x="%d" y="%d"></text>`, svgMargin+210, 2*svgLine+6)
	put(`<g id="frames" data-left="%d" data-width="%d" data-letter="%g" data-total="%d">`, svgMargin, svgWidth-2*svgMargin, svgLetter, t.Total.Width())
	scale := (svgWidth - 2*svgMargin) / float64(max(t.Nodes[0].Total.Width(), 1))
	t.Visit(0, least, func(node int32) {
		n, y := &t.Nodes[node], bottom-(int(t.Nodes[node].Depth)+1)*svgRow
		if t.Inverted {
			y = top + int(n.Depth)*svgRow
		}
		x, width := svgMargin+float64(n.Left)*scale, float64(n.Total.Width())*scale
		put(`<g data-x="%d" data-w="%d" data-d="%d" data-name="%s"><title>%s</title><rect x="%.2f" y="%d" width="%.2f" height="%d" fill="%s"/><text x="%.2f" y="%d">%s</text></g>`,
			n.Left, n.Total.Width(), n.Depth, xmlText(t.Frame(node).Name), xmlLines(t.Describe(node)),
			x, y, max(width-1, width/2), svgRow-1, hex(t.Color(node)), x+3, y+svgRow-5, xmlText(fit(t.Label(node), width)))
	})
	put(`</g>`)
	put(`<text id="details" x="%d" y="%d"></text>`, svgMargin, bottom+svgLine)
	for i, note := range notes {
		put(`<text x="%d" y="%d" fill="#555">%s</text>`, svgMargin, bottom+(i+2)*svgLine, xmlText(note))
	}
	put("<script><![CDATA[\n%s]]></script>\n</svg>", script)
	return out.Flush()
}

// leastOf returns a width that at most so many nodes have.
func (t *Tree) leastOf(nodes int) int64 {
	if len(t.Nodes) <= nodes {
		return 0
	}
	widths := make([]int64, len(t.Nodes))
	for i := range widths {
		widths[i] = t.Nodes[i].Total.Width()
	}
	slices.Sort(widths)
	return widths[len(widths)-nodes-1] + 1
}

// fit cuts a label to a frame's width, as the script does.
func fit(label string, width float64) string {
	room, letters := int((width-6)/svgLetter), []rune(label)
	switch {
	case len(letters) <= room:
		return label
	case room < 3:
		return ""
	default:
		return string(letters[:room-1]) + "…"
	}
}

func hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func xmlText(text string) string { return xmlLines([]string{text}) }

func xmlLines(lines []string) string {
	var escaped strings.Builder
	for i, line := range lines {
		if i > 0 {
			escaped.WriteByte('\n')
		}
		_ = xml.EscapeText(&escaped, []byte(model.Printable(line))) // A builder cannot fail.
	}
	return escaped.String()
}
