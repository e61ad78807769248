package tracedat

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// Version 6 has no table of its parts: each starts where the last ends, so one bad
// size hides all that follow. The labels of the buffers are the way back in.

func isLabel(found []byte, _ int64) bool {
	return found[labelSize-1] == 0 && (string(found) == optionsLabel || string(found) == flyrecordLabel || string(found) == latencyLabel)
}

func (f *File) hasLabel(offset int64) bool {
	_, found := f.search(offset, offset+labelSize, labelSize, isLabel)
	return found
}

// nextLabel looks for a buffer just after the latest one's data.
func (v *version6) nextLabel() (int64, bool) {
	if v.buffers[len(v.buffers)-1].text != nil {
		return 0, false
	}
	return v.search(v.end, v.end+2*labelSize, labelSize, isLabel)
}

// searchHeaders6 reads what it can of headers that a decoder has failed at, and
// returns one at the top buffer's label.
func (f *File) searchHeaders6(start int64, failed *decoder) *decoder {
	label, found := f.search(start, min(start+2*maxSection, f.data.Size()), labelSize, isLabel)
	if failed.err == nil && (!found || label > failed.offset) && f.CPUs > 0 {
		// The sizes add up, so it is the label that is damaged.
		if failed.failf("its label is damaged"); !found {
			return failed
		}
		f.damage.Note(failed.err)
		return f.decoderAt(label, failed.part)
	}
	if failed.failf("it is not where the headers end"); !found || label < start+4 || errors.Is(failed.err, errTooManyFormats) {
		return failed
	}
	d := f.decoderAt(start, failed.part)
	headers := d.bytesUpTo(label-4-start, 2*maxSection)
	if f.CPUs = d.cpuCount(); d.err != nil {
		return d
	}
	f.damage.Note(failed.err)
	if formats := f.searchFormats(headers); len(formats) >= len(f.Formats) {
		f.Formats = formats
	}
	// The three tables come last, each led by its size.
	headers, cmdlines := f.cutSized(headers, 8)
	headers, printk := f.cutSized(headers, 4)
	_, kallsyms := f.cutSized(headers, 4)
	if f.Cmdlines = nil; len(cmdlines) <= maxTable {
		f.Cmdlines = slices.Clone(cmdlines)
	}
	if printk != nil && len(printk) <= maxTable {
		f.Printk = func() ([]byte, error) { return printk, nil }
	}
	if kallsyms != nil && len(kallsyms) <= maxSection {
		f.Kallsyms = func() ([]byte, error) { return kallsyms, nil }
	}
	return d
}

// cutSized splits off the end of data that is led by its size. It returns nils if none is.
func (f *File) cutSized(data []byte, width int) (before, sized []byte) {
	for at := len(data) - width; at >= 0; at-- {
		size := uint64(f.order.Uint32(data[at:]))
		if width == 8 {
			size = f.order.Uint64(data[at:])
		}
		if size == uint64(len(data)-at-width) {
			return data[:at], data[at+width:]
		}
	}
	return nil, nil
}

// labelAfterOptions reads the label that ends the options, and searches for it from
// their start if they are damaged.
func (v *version6) labelAfterOptions(d *decoder, start int64) string {
	at := d.offset
	label := string(d.bytes(labelSize))
	if label == flyrecordLabel || label == latencyLabel || errors.Is(d.err, limit.ErrOver) {
		return label
	}
	addsUp := d.err == nil
	d.failf("found %q where %q or %q belongs", label, flyrecordLabel, latencyLabel)
	// One label can be searched for. To allow each instance its own would take quadratic time.
	if len(v.buffers) > 0 {
		return label
	}
	found, ok := v.search(start, min(start+maxTable, v.data.Size()), labelSize, isLabel)
	switch {
	case ok && (!addsUp || found < at+maxName):
		at, label = found, ""
	case !addsUp:
		return label
	}
	v.damage.Note(d.err)
	d.restart(at)
	if read := string(d.bytes(labelSize)); label == "" {
		return read
	}
	return flyrecordLabel
}
