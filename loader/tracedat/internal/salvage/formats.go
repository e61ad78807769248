package salvage

import (
	"bytes"
	"errors"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// Searching makes a reader of formats fall back on a search for them, where a
// damaged size or count hides some.
func Searching(f *container.File, read func(*container.Decoder)) func(*container.Decoder) {
	return func(d *container.Decoder) {
		start, before := d.Offset, len(f.Formats)
		if read(d); d.Err == nil && d.Remaining() == 0 || errors.Is(d.Err, container.ErrTooManyFormats) {
			return
		}
		fault := d.Err
		d.Restart(start)
		found := searchFormats(f, d.Bytes(min(d.Remaining(), container.MaxSection)))
		if d.Err = fault; len(found) > 0 && before+len(found) >= len(f.Formats) {
			if before+len(found) > len(f.Formats) {
				d.Failf("there are more of them than it says")
			}
			f.Formats = append(f.Formats[:before], found...)
		}
	}
}

// searchFormats finds formats by their first two lines. Those before any system's
// name are ftrace's own.
func searchFormats(f *container.File, data []byte) (found []container.FormatText) {
	const sizeWidth, countWidth = 8, 4
	system, end := container.FtraceSystem, 0
	for start := nextFormat(data, sizeWidth); start < len(data) && len(found) < container.MaxFormats; {
		next := nextFormat(data, start+1)
		// A system's name and its count of events lead its first format.
		if between := data[min(end, start-sizeWidth) : start-sizeWidth]; len(between) > countWidth+1 && len(between) < container.MaxName {
			name, ended := bytes.CutSuffix(between[:len(between)-countWidth], []byte{0})
			if system == container.FtraceSystem && len(name) > countWidth {
				name = name[countWidth:] // The count of systems.
			}
			if ended {
				system = string(name[bytes.LastIndexByte(name, 0)+1:])
			}
		}
		text := data[start:next]
		if size := f.Order.Uint64(data[start-sizeWidth:]); size > 0 && size <= uint64(len(text)) && text[size-1] == '\n' {
			text = text[:size]
		} else {
			text, _, _ = bytes.Cut(text, []byte{0})
			text = text[:bytes.LastIndexByte(text, '\n')+1]
		}
		found = append(found, container.FormatText{System: system, Text: bytes.Clone(text)})
		start, end = next, start+len(text)
	}
	return found
}

// nextFormat returns where the next format starts, or the length of the data.
func nextFormat(data []byte, from int) int {
	const longestLine = 256
	for from < len(data) {
		id := bytes.Index(data[from:], []byte("\nID: "))
		if id < 0 {
			break
		}
		line := max(from, from+id-longestLine)
		if name := bytes.LastIndex(data[line:from+id], []byte("name: ")); name >= 0 {
			return line + name
		}
		from += id + 1
	}
	return len(data)
}
