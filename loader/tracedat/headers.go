package tracedat

import "github.com/tracefin/tracefin/loader/eventfmt/limit"

// The parts that both versions store alike: version 6 one after the other, and
// version 7 each in a section.

const (
	headerPageLabel  = "header_page\x00"
	headerEventLabel = "header_event\x00"
	// ftraceSystem holds the tracers' own events, which are stored apart.
	ftraceSystem = "ftrace"
)

// What the parts are called in errors.
const (
	pageHeadersPart   = "the page header description"
	ftraceFormatsPart = "the ftrace event formats"
	eventFormatsPart  = "the event formats"
	kallsymsPart      = "the symbol table"
	printkPart        = "the printk formats"
	cmdlinesPart      = "the task names"
)

var errTooManyFormats = limit.Over("the file", maxFormats, "formats")

func (f *File) readPageHeaders(d *decoder) {
	d.part = pageHeadersPart
	d.expect(headerPageLabel)
	f.HeaderPage = d.bytesUpTo(d.int64(), maxPageSize)
	d.expect(headerEventLabel)
	f.HeaderEvent = d.bytesUpTo(d.int64(), maxPageSize)
}

func (f *File) readFtraceFormats(d *decoder) {
	d.part = ftraceFormatsPart
	f.readFormats(d, ftraceSystem)
}

func (f *File) readEventFormats(d *decoder) {
	d.part = eventFormatsPart
	for systems := d.count(5); systems > 0 && d.err == nil; systems-- {
		f.readFormats(d, d.cString())
	}
}

func (f *File) readFormats(d *decoder, system string) {
	for events := d.count(8); events > 0 && d.err == nil; events-- {
		if len(f.Formats) >= maxFormats {
			d.fail(errTooManyFormats)
		}
		if text := d.bytes(d.int64()); d.err == nil && len(text) > 0 {
			f.Formats = append(f.Formats, FormatText{system, text})
		}
	}
}

func (f *File) readCmdlines(d *decoder) {
	d.part = cmdlinesPart
	f.Cmdlines = d.bytesUpTo(d.int64(), maxTable)
}
