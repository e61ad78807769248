package tracedat

import (
	"cmp"
	"fmt"
	"slices"
)

// header returns the reader of a header section, and false if the file has none.
func (v *version7) header(id optionID, part string) (func() (*decoder, error), bool) {
	offset, pointed := v.pointers[id]
	s, fault := v.expectSection(offset, id, part)
	if i := slices.IndexFunc(v.walked, func(s section) bool { return s.id == id }); i >= 0 && (fault != nil || !pointed) {
		s = v.walked[i]
	} else if !pointed {
		return nil, false
	}
	if pointed {
		v.damage.Note(fault)
	}
	f := v.File
	return func() (*decoder, error) { return f.contents(s, part) }, fault == nil || s.size > 0
}

func (v *version7) readHeaders() {
	for _, part := range []struct {
		id     optionID
		name   string
		read   func(*decoder)
		needed bool
	}{
		{optionHeaderInfo, pageHeadersPart, v.readPageHeaders, true},
		{optionFtraceFormats, ftraceFormatsPart, v.searching(v.readFtraceFormats), false},
		{optionEventFormats, eventFormatsPart, v.searching(v.readEventFormats), true},
		{optionCmdlines, cmdlinesPart, v.readCmdlines, false},
	} {
		if contents, present := v.header(part.id, part.name); present {
			d, err := contents()
			part.read(d)
			v.damage.Note(cmp.Or(err, d.err))
		} else if part.needed {
			v.damage.Note(fmt.Errorf("%s: the file has no such section", part.name))
		}
	}
	v.Kallsyms, v.Printk = v.table(optionKallsyms, kallsymsPart, maxSection), v.table(optionPrintk, printkPart, maxTable)
}

func (v *version7) table(id optionID, part string, most int) func() ([]byte, error) {
	contents, present := v.header(id, part)
	if !present {
		return nil
	}
	return func() ([]byte, error) {
		d, err := contents()
		data := d.bytesUpTo(int64(d.uint32()), most)
		return data, cmp.Or(err, d.err)
	}
}
