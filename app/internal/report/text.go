package report

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The widths of trace-cmd's columns.
const (
	commWidth    = 16
	pidWidth     = 5
	secondsWidth = 5
	ticksWidth   = 11
	eventWidth   = 22
)

const spaces = "                                "

// textFormat lays rows out as `trace-cmd report` does.
type textFormat struct {
	Options
	// prefixes holds each stream's column. It is empty if only top has events.
	prefixes map[*stream.Stream]string
	decimals int
}

func newTextFormat(options Options, streams []*stream.Stream) *textFormat {
	f := &textFormat{Options: options, prefixes: map[*stream.Stream]string{}, decimals: 6}
	if options.Nanoseconds {
		f.decimals = 9
	}
	width := 0
	for _, s := range streams {
		if s.Name != "top" && len(s.CPUs) > 0 {
			f.prefixes[s] = model.Printable(s.Name) + ": "
			width = max(width, utf8.RuneCountInString(f.prefixes[s]))
		}
	}
	if width > 0 {
		for _, s := range streams {
			f.prefixes[s] = strings.Repeat(" ", width-utf8.RuneCountInString(f.prefixes[s])) + f.prefixes[s]
		}
	}
	return f
}

func (f *textFormat) appendRow(dst []byte, row *stream.Row) []byte {
	if len(f.prefixes) > 0 {
		dst = append(dst, f.prefixes[row.Stream]...)
	}
	if row.IsLoss() {
		return appendLoss(dst, row)
	}
	dst = printableFrom(append(pad(dst, commWidth-len(row.Comm)), row.Comm...), len(dst))

	dst = append(dst, '-')
	start := len(dst)
	dst = strconv.AppendInt(dst, int64(row.PID), 10)
	dst = append(pad(dst, start+pidWidth-len(dst)), " ["...)
	dst = append(appendCPU(dst, row.CPU), "] "...)

	var buffer [32]byte
	time, width := row.Stream.Unit.Append(buffer[:0], row.Time, f.decimals), secondsWidth+1+f.decimals
	if row.Stream.Unit == model.Ticks {
		width = ticksWidth
	}
	dst = append(append(pad(dst, width-len(time)), time...), ": "...)

	dst = printableFrom(append(dst, row.Type.Name...), len(dst))
	dst = pad(append(dst, ": "...), eventWidth-len(row.Type.Name)-2)
	start = len(dst)
	if f.Decor != nil && !f.Raw {
		dst = f.Decor.AppendText(dst, row)
	} else {
		dst = f.appendInfo(dst, row)
	}
	if !escape.IsPlain(dst[start:]) {
		dst = escape.From(dst, start, escape.Lines)
	}
	return append(dst, '\n')
}

func appendCPU(dst []byte, cpu int) []byte {
	if cpu < 0 {
		return append(dst, "---"...)
	}
	for place := 100; place > max(cpu, 1); place /= 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(cpu), 10)
}

func appendLoss(dst []byte, row *stream.Row) []byte {
	dst = append(strconv.AppendInt(append(dst, "CPU:"...), int64(row.CPU), 10), " ["...)
	if count := row.Field("count"); count.Kind() != model.KindNone {
		dst = append(count.Append(dst), ' ')
	}
	return append(dst, "EVENTS DROPPED]\n"...)
}

func pad(dst []byte, n int) []byte { return append(dst, spaces[:min(max(n, 0), len(spaces))]...) }

func printableFrom(dst []byte, start int) []byte {
	if escape.IsPlain(dst[start:]) {
		return dst
	}
	return escape.From(dst, start, escape.Line)
}
