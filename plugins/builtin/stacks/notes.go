package stacks

import (
	"strings"

	"github.com/tracefin/tracefin/plugins"
)

// cacheBytes bounds the stacks whose notes are remembered.
const cacheBytes = 8 << 20

// notes formats each distinct stack once.
type notes struct {
	callers *plugins.Field
	known   map[string]string
	bytes   int
	key     []byte
}

func newNotes() notes { return notes{callers: plugins.NewField("caller"), known: map[string]string{}} }

// of returns "" for a stack with no frames.
func (n *notes) of(e *plugins.Event, sort int) string {
	frames := n.callers.Of(e).Bytes()
	if len(frames) == 0 {
		frames = e.Payload
	}
	n.key = append(append(n.key[:0], byte(sort)), frames...)
	note, known := n.known[string(n.key)]
	if !known {
		if note = oneLine(e.Text()); note != "" {
			note = sorts[sort].title + note
		}
		const overhead = 64
		if n.bytes += len(n.key) + len(note) + overhead; n.bytes > cacheBytes {
			clear(n.known)
			n.bytes = 0
		}
		n.known[string(n.key)] = note
	}
	return note
}

// oneLine joins the frames of lines such as "=> schedule", the innermost first.
func oneLine(text string) string {
	var frames []string
	for line := range strings.Lines(text) {
		_, frame, _ := strings.Cut(line, "=>")
		// A user stack is filled up with zeros.
		if frame = strings.TrimSpace(frame); strings.Trim(frame, "0x<>") != "" {
			frames = append(frames, frame)
		}
	}
	return strings.Join(frames, " < ")
}
