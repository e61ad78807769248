package tracedat

import (
	"bytes"
	"errors"
)

// searching makes a reader of formats fall back on a search for them, where a
// damaged size or count hides some.
func (f *File) searching(read func(*decoder)) func(*decoder) {
	return func(d *decoder) {
		start, before := d.offset, len(f.Formats)
		if read(d); d.err == nil && d.remaining() == 0 || errors.Is(d.err, errTooManyFormats) {
			return
		}
		fault := d.err
		d.restart(start)
		found := f.searchFormats(d.bytes(min(d.remaining(), maxSection)))
		if d.err = fault; len(found) > 0 && before+len(found) >= len(f.Formats) {
			if before+len(found) > len(f.Formats) {
				d.failf("there are more of them than it says")
			}
			f.Formats = append(f.Formats[:before], found...)
		}
	}
}

// searchFormats finds formats by their first two lines. Those before any system's
// name are ftrace's own.
func (f *File) searchFormats(data []byte) (found []FormatText) {
	const sizeWidth, countWidth = 8, 4
	system, end := ftraceSystem, 0
	for start := nextFormat(data, sizeWidth); start < len(data) && len(found) < maxFormats; {
		next := nextFormat(data, start+1)
		// A system's name and its count of events lead its first format.
		if between := data[min(end, start-sizeWidth) : start-sizeWidth]; len(between) > countWidth+1 && len(between) < maxName {
			name, ended := bytes.CutSuffix(between[:len(between)-countWidth], []byte{0})
			if system == ftraceSystem && len(name) > countWidth {
				name = name[countWidth:] // The count of systems.
			}
			if ended {
				system = string(name[bytes.LastIndexByte(name, 0)+1:])
			}
		}
		text := data[start:next]
		if size := f.order.Uint64(data[start-sizeWidth:]); size > 0 && size <= uint64(len(text)) && text[size-1] == '\n' {
			text = text[:size]
		} else {
			text, _, _ = bytes.Cut(text, []byte{0})
			text = text[:bytes.LastIndexByte(text, '\n')+1]
		}
		found = append(found, FormatText{system, bytes.Clone(text)})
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
