package tracedat

import "github.com/tracefin/tracefin/loader/tracedat/internal/container"

// The parts that both versions store alike: version 6 one after the other, and
// version 7 each in a section.

// What the parts are called in errors.
const (
	pageHeadersPart   = "the page header description"
	ftraceFormatsPart = "the ftrace event formats"
	eventFormatsPart  = "the event formats"
	kallsymsPart      = "the symbol table"
	printkPart        = "the printk formats"
	cmdlinesPart      = "the task names"
)

func (f *File) readPageHeaders(d *container.Decoder) {
	d.Part = pageHeadersPart
	d.Expect(container.HeaderPageLabel)
	f.HeaderPage = d.BytesUpTo(d.Int64(), container.MaxPageSize)
	d.Expect(container.HeaderEventLabel)
	f.HeaderEvent = d.BytesUpTo(d.Int64(), container.MaxPageSize)
}

func (f *File) readFtraceFormats(d *container.Decoder) {
	d.Part = ftraceFormatsPart
	f.readFormats(d, container.FtraceSystem)
}

func (f *File) readEventFormats(d *container.Decoder) {
	d.Part = eventFormatsPart
	for systems := d.Count(5); systems > 0 && d.Err == nil; systems-- {
		f.readFormats(d, d.CString())
	}
}

func (f *File) readFormats(d *container.Decoder, system string) {
	for events := d.Count(8); events > 0 && d.Err == nil; events-- {
		if len(f.Formats) >= container.MaxFormats {
			d.Fail(container.ErrTooManyFormats)
		}
		if text := d.Bytes(d.Int64()); d.Err == nil && len(text) > 0 {
			f.Formats = append(f.Formats, container.FormatText{System: system, Text: text})
		}
	}
}

func (f *File) readCmdlines(d *container.Decoder) {
	d.Part = cmdlinesPart
	f.Cmdlines = d.BytesUpTo(d.Int64(), container.MaxTable)
}
