package ftracetext

import (
	"bytes"
	"regexp"

	"github.com/tracefin/tracefin/model"
)

// maxGaps bounds the gaps that a text's stray lines make. The last takes in all further ones.
const maxGaps = 1000

// textGaps gathers the places where events of any CPU may be missing from a text.
type textGaps struct {
	all []model.Gap
	// pending is set from such a place until the next event.
	pending bool
	reason  model.GapReason
	// wrapped is set if the kernel overwrote the start of some CPU's buffer. It does not say of which.
	wrapped bool
}

func (g *textGaps) suspect(reason model.GapReason) {
	if !g.pending || reason == model.GapDamage {
		g.pending, g.reason = true, reason
	}
}

// settle takes the times of the events on either side of a suspect place. If the second
// is earlier, it starts a piece that was recorded apart, such as another CPU's.
func (g *textGaps) settle(before, after model.Time) {
	switch g.pending = false; {
	case after < before:
	case len(g.all) == maxGaps:
		g.all[maxGaps-1].Span.Last = after
	default:
		g.all = append(g.all, model.Gap{CPU: model.AllCPUs, Span: model.Span{First: before, Last: after}, Reason: g.reason})
	}
}

var (
	// elision matches what people and grep put in the place of lines.
	elision = regexp.MustCompile(`^\s*(?:--|[\[<(]?(?:\.{3,}|…|(?i:snip))[\])>]?)$`)
	// droppedMessages is what the kernel, the journal and syslog say of a log that they could not keep up with.
	droppedMessages = regexp.MustCompile(`(?i)messages? (?:dropped|lost)|(?:missed|suppressed) \d+|lines suppressed`)
)

// mayHideEvents reports whether events may have stood where a line is that was not understood.
func (r *reader) mayHideEvents(t textLine) bool {
	switch open := &r.open; {
	case elision.Match(t.text):
		return true
	case len(bytes.Trim(t.stamp, "> ")) > 0: // It is another message of the kernel's log.
		return droppedMessages.Match(t.text[:min(len(t.text), longestLead)])
	default: // An event with a layout of its own may well have more lines.
		return open.lane == nil || open.blanks > 0 || open.eventType.HasLayout()
	}
}
