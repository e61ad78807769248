package salvage

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// Version 6 has no table of its parts: each starts where the last ends, so one bad
// size hides all that follow. The labels of the buffers are the way back in.

func isLabel(found []byte, _ int64) bool {
	return found[container.LabelSize-1] == 0 && (string(found) == container.OptionsLabel || string(found) == container.FlyrecordLabel || string(found) == container.LatencyLabel)
}

// HasLabel reports whether a buffer's label lies at an offset.
func HasLabel(f *container.File, offset int64) bool {
	_, found := f.Search(offset, offset+container.LabelSize, container.LabelSize, isLabel)
	return found
}

// NextLabel looks for a buffer just after the latest one's data, which ends at an offset.
func NextLabel(f *container.File, end int64) (int64, bool) {
	if f.Buffers[len(f.Buffers)-1].Text != nil {
		return 0, false
	}
	return f.Search(end, end+2*container.LabelSize, container.LabelSize, isLabel)
}

// SearchHeaders6 reads what it can of headers that a decoder has failed at, and
// returns one at the top buffer's label.
func SearchHeaders6(f *container.File, start int64, failed *container.Decoder) *container.Decoder {
	label, found := f.Search(start, min(start+2*container.MaxSection, f.Data.Size()), container.LabelSize, isLabel)
	if failed.Err == nil && (!found || label > failed.Offset) && f.CPUs > 0 {
		// The sizes add up, so it is the label that is damaged.
		if failed.Failf("its label is damaged"); !found {
			return failed
		}
		f.Faults.Note(failed.Err)
		return f.DecoderAt(label, failed.Part)
	}
	if failed.Failf("it is not where the headers end"); !found || label < start+4 || errors.Is(failed.Err, container.ErrTooManyFormats) {
		return failed
	}
	d := f.DecoderAt(start, failed.Part)
	headers := d.BytesUpTo(label-4-start, 2*container.MaxSection)
	if f.CPUs = d.CPUCount(); d.Err != nil {
		return d
	}
	f.Faults.Note(failed.Err)
	if formats := searchFormats(f, headers); len(formats) >= len(f.Formats) {
		f.Formats = formats
	}
	// The three tables come last, each led by its size.
	headers, cmdlines := cutSized(f, headers, 8)
	headers, printk := cutSized(f, headers, 4)
	_, kallsyms := cutSized(f, headers, 4)
	if f.Cmdlines = nil; len(cmdlines) <= container.MaxTable {
		f.Cmdlines = slices.Clone(cmdlines)
	}
	if printk != nil && len(printk) <= container.MaxTable {
		f.Printk = func() ([]byte, error) { return printk, nil }
	}
	if kallsyms != nil && len(kallsyms) <= container.MaxSection {
		f.Kallsyms = func() ([]byte, error) { return kallsyms, nil }
	}
	return d
}

// cutSized splits off the end of data that is led by its size. It returns nils if none is.
func cutSized(f *container.File, data []byte, width int) (before, sized []byte) {
	for at := len(data) - width; at >= 0; at-- {
		size := uint64(f.Order.Uint32(data[at:]))
		if width == 8 {
			size = f.Order.Uint64(data[at:])
		}
		if size == uint64(len(data)-at-width) {
			return data[:at], data[at+width:]
		}
	}
	return nil, nil
}

// LabelAfterOptions reads the label that ends the options, and searches for it from
// their start if they are damaged.
func LabelAfterOptions(f *container.File, d *container.Decoder, start int64) string {
	at := d.Offset
	label := string(d.Bytes(container.LabelSize))
	if label == container.FlyrecordLabel || label == container.LatencyLabel || errors.Is(d.Err, limit.ErrOver) {
		return label
	}
	addsUp := d.Err == nil
	d.Failf("found %q where %q or %q belongs", label, container.FlyrecordLabel, container.LatencyLabel)
	// One label can be searched for. To allow each instance its own would take quadratic time.
	if len(f.Buffers) > 0 {
		return label
	}
	found, ok := f.Search(start, min(start+container.MaxTable, f.Data.Size()), container.LabelSize, isLabel)
	switch {
	case ok && (!addsUp || found < at+container.MaxName):
		at, label = found, ""
	case !addsUp:
		return label
	}
	f.Faults.Note(d.Err)
	d.Restart(at)
	if read := string(d.Bytes(container.LabelSize)); label == "" {
		return read
	}
	return container.FlyrecordLabel
}
