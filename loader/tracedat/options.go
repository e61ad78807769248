package tracedat

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/model"
)

// optionID names an option, and the section that it points to.
type optionID uint16

const (
	optionDone          optionID = 0
	optionDate          optionID = 1
	optionCPUStat       optionID = 2
	optionBuffer        optionID = 3
	optionTraceClock    optionID = 4
	optionUname         optionID = 5
	optionHook          optionID = 6
	optionOffset        optionID = 7
	optionCPUCount      optionID = 8
	optionVersion       optionID = 9
	optionProcMaps      optionID = 10
	optionTraceID       optionID = 11
	optionGuest         optionID = 13
	optionTimeShift     optionID = 12
	optionTSC2Nsec      optionID = 14
	optionStrings       optionID = 15
	optionHeaderInfo    optionID = 16
	optionFtraceFormats optionID = 17
	optionEventFormats  optionID = 18
	optionKallsyms      optionID = 19
	optionPrintk        optionID = 20
	optionCmdlines      optionID = 21
	optionBufferText    optionID = 22
)

// optionHeaderSize covers an option's id and size.
const optionHeaderSize = 6

type option struct {
	id   optionID
	data []byte
}

// optionData reads an option's size and contents.
func (f *File) optionData(d *decoder) []byte {
	// An empty option takes time too.
	const leastCharge = 64
	size := int64(d.uint32())
	if d.has(size) {
		if f.optionBytes += max(size, leastCharge); f.optionBytes > maxTable {
			d.fail(limit.Over("the size of all options", maxTable, "bytes"))
		}
	}
	return d.bytes(size)
}

// readCommonOption reads an option that means the same in both versions. One
// that is unknown, or has a known id and another shape, is skipped: vendors
// have used ids that were later given out.
func (f *File) readCommonOption(id optionID, data []byte) {
	text, _, _ := strings.Cut(string(data), "\x00")
	text = strings.TrimSpace(text)
	switch id {
	case optionHook, optionProcMaps, optionTraceID, optionTimeShift, optionGuest, optionTSC2Nsec:
		// The rest describe this file's layout or totals, or are unknown and so may point into it.
		f.carried = append(f.carried, option{id, data})
	}
	switch id {
	case optionCPUStat:
		f.stats = append(append(f.stats, bytes.TrimRight(data, "\x00")...), '\n')
	case optionUname:
		f.Uname = text
	case optionVersion:
		f.Recorder = text
	case optionDate:
		f.clocks.offset += 1000 * parseOffset(text)
	case optionOffset:
		f.clocks.offset += parseOffset(text)
	case optionTSC2Nsec:
		if d := f.decoderOf(data, "TSC2NSEC"); len(data) == 16 {
			f.clocks.multiplier, f.clocks.shift = d.uint32(), d.uint32()
		}
	case optionTraceID:
		if len(data) == 8 {
			f.session.id = f.order.Uint64(data)
		}
	case optionGuest:
		f.session.readGuest(f.decoderOf(data, "GUEST"))
	case optionTimeShift:
		f.session.addPeer(uint64(f.decoderOf(data, "TIME_SHIFT").int64()))
		f.clocks.readTimeShift(f.decoderOf(data, "TIME_SHIFT"))
	}
}

// carriedOptions returns those that a cut takes over, ready to be written.
func (f *File) carriedOptions() []byte {
	carried := newEncoder(f.BigEndian)
	for _, o := range f.carried {
		carried.option(o.id, &encoder{data: o.data})
	}
	if f.clocks.offset != 0 {
		carried.textOption(optionOffset, strconv.FormatInt(int64(f.clocks.offset), 10))
	}
	return carried.data
}

// parseOffset reads a number in any of C's bases. A negative one may be written
// as its unsigned twin.
func parseOffset(text string) model.Time {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return model.Time(n)
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return model.Time(n)
	}
	return 0
}

// chosenClock returns the bracketed name in the text of trace_clock.
func chosenClock(list string) string {
	_, rest, _ := strings.Cut(list, "[")
	if name, _, closed := strings.Cut(rest, "]"); closed {
		return name
	}
	return ""
}
