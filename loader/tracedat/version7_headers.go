package tracedat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
)

// header returns the reader of a header section, and false if the file has none.
func (v *version7) header(id container.OptionID, part string) (func() (*container.Decoder, error), bool) {
	offset, pointed := v.pointers[id]
	s, fault := v.ExpectSection(offset, id, part)
	if i := slices.IndexFunc(v.walked, func(s container.Section) bool { return s.ID == id }); i >= 0 && (fault != nil || !pointed) {
		s = v.walked[i]
	} else if !pointed {
		return nil, false
	}
	if pointed {
		v.Faults.Note(fault)
	}
	f := v.File
	return func() (*container.Decoder, error) { return f.Contents(s, part) }, fault == nil || s.Size > 0
}

func (v *version7) readHeaders() {
	for _, part := range []struct {
		id     container.OptionID
		name   string
		read   func(*container.Decoder)
		needed bool
	}{
		{container.OptionHeaderInfo, pageHeadersPart, v.readPageHeaders, true},
		{container.OptionFtraceFormats, ftraceFormatsPart, salvage.Searching(v.File.File, v.readFtraceFormats), false},
		{container.OptionEventFormats, eventFormatsPart, salvage.Searching(v.File.File, v.readEventFormats), true},
		{container.OptionCmdlines, cmdlinesPart, v.readCmdlines, false},
	} {
		if contents, present := v.header(part.id, part.name); present {
			d, err := contents()
			part.read(d)
			v.Faults.Note(cmp.Or(err, d.Err))
		} else if part.needed {
			v.Faults.Note(fmt.Errorf("%s: the file has no such section", part.name))
		}
	}
	v.Kallsyms, v.Printk = v.table(container.OptionKallsyms, kallsymsPart, container.MaxSection), v.table(container.OptionPrintk, printkPart, container.MaxTable)
}

func (v *version7) table(id container.OptionID, part string, most int) func() ([]byte, error) {
	contents, present := v.header(id, part)
	if !present {
		return nil
	}
	return func() ([]byte, error) {
		d, err := contents()
		data := d.BytesUpTo(int64(d.Uint32()), most)
		return data, cmp.Or(err, d.Err)
	}
}
