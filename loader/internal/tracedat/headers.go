package tracedat

// The parts that both versions store alike: version 6 one after the other, and
// version 7 each in a section.

const (
	headerPageLabel  = "header_page\x00"
	headerEventLabel = "header_event\x00"
	// ftraceSystem holds the tracers' own events, which are stored apart.
	ftraceSystem = "ftrace"
)

func (f *File) readPageHeaders(d *decoder) {
	d.part = "the page header description"
	d.expect(headerPageLabel)
	f.HeaderPage = d.bytes(d.int64())
	d.expect(headerEventLabel)
	f.HeaderEvent = d.bytes(d.int64())
}

func (f *File) readFtraceFormats(d *decoder) {
	d.part = "the ftrace event formats"
	f.readFormats(d, ftraceSystem)
}

func (f *File) readEventFormats(d *decoder) {
	d.part = "the event formats"
	for systems := d.count(5); systems > 0 && d.err == nil; systems-- {
		f.readFormats(d, d.cString())
	}
}

func (f *File) readFormats(d *decoder, system string) {
	for events := d.count(8); events > 0 && d.err == nil; events-- {
		if text := d.bytes(d.int64()); d.err == nil && len(text) > 0 {
			f.Formats = append(f.Formats, FormatText{system, text})
		}
	}
}

func (f *File) readCmdlines(d *decoder) {
	d.part = "the task names"
	f.Cmdlines = d.bytes(d.int64())
}
