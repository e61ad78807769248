package report

import (
	"fmt"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/why"
)

// appendStacksJSON appends the key "stacks", if there are any.
func appendStacksJSON(dst []byte, stacks []why.Stack) []byte {
	if len(stacks) == 0 {
		return dst
	}
	return appendJSONList(append(dst, `,"stacks":`...), '[', stacks, func(dst []byte, s why.Stack) []byte {
		dst = escape.JSON(fmt.Appendf(dst, `{"pid":%d,"comm":`, s.PID), s.Comm)
		if dst = fmt.Appendf(dst, `,"state":%q,"time":%d`, s.State, s.Time); s.Of > 0 {
			dst = fmt.Appendf(dst, `,"samples":%d,"of":%d`, s.Samples, s.Of)
		}
		return append(appendJSONList(append(dst, `,"stack":`...), '[', s.Frames, appendFrameJSON), '}')
	})
}

func appendFrameJSON(dst []byte, frame flame.Frame) []byte {
	if dst = escape.JSON(append(dst, `{"function":`...), frame.Name); frame.Module != "" {
		dst = escape.JSON(append(dst, `,"module":`...), frame.Module)
	}
	if frame.File != "" {
		dst = fmt.Appendf(escape.JSON(append(dst, `,"file":`...), frame.File), `,"line":%d`, frame.Line)
	}
	if frame.Inlined {
		dst = append(dst, `,"inlined":true`...)
	}
	return append(dst, '}')
}
