package flame

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// WriteFolded writes a line for each stack, in order of name: "comm;root;…;leaf WEIGHT". In a
// comparison a line ends with the earlier and the later weight.
func (p *Profile) WriteFolded(to io.Writer) error {
	// The format has only names, so functions that differ in nothing else are one.
	names := &Profile{trie: trie{nodes: p.nodes, frames: make([]Frame, len(p.frames)), functionOf: make([]int32, len(p.frames))}}
	ids := map[string]int32{}
	for i := range p.frames {
		name := strings.ReplaceAll(model.Printable(p.frames[i].Name), ";", ":")
		if _, known := ids[name]; !known {
			ids[name] = int32(len(ids))
		}
		names.frames[i].Name, names.functionOf[i] = name, ids[name]
	}
	// The writer keeps its first error for Flush.
	tree, out := names.TopDown(), bufio.NewWriterSize(to, 1<<16)
	var line []byte
	ends := make([]int, tree.Depth+1)
	tree.Visit(0, 0, func(node int32) {
		n := &tree.Nodes[node]
		if node == 0 {
			return
		}
		line = append(line[:ends[n.Depth-1]], tree.Frame(node).Name...)
		if end := len(line); n.Self.Width() > 0 {
			if p.Compared {
				line = strconv.AppendInt(append(line, ' '), n.Self.Before, 10)
			}
			line = append(strconv.AppendInt(append(line, ' '), n.Self.Value, 10), '\n')
			_, _ = out.Write(line)
			line = line[:end]
		}
		line = append(line, ';')
		ends[n.Depth] = len(line)
	})
	return out.Flush()
}
