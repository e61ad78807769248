package tracedat

import (
	"encoding/binary"
	"slices"
	"strconv"
)

// The options that only other readers use.
const (
	optionHook     optionID = 6
	optionProcMaps optionID = 10
)

// carriedOptions returns those that a cut takes over, ready to be written. The
// rest describe the source's layout or totals, or are unknown and so may point
// into it.
func (f *File) carriedOptions() ([]byte, error) {
	carried := &encoder{order: binary.LittleEndian}
	if f.BigEndian {
		carried.order = binary.BigEndian
	}
	carry := func(id optionID, data []byte) {
		if slices.Contains([]optionID{optionHook, optionProcMaps, optionTraceID, optionTimeShift, optionGuest, optionTSC2Nsec}, id) {
			carried.option(id, &encoder{data: data})
		}
	}
	d := f.decoderAt(int64(len(Magic)), "the file header")
	d.cString()
	d.bytes(1 + 1 + 4) // The byte order, and the sizes of a long and a page.
	if f.version == "6" {
		eachOption6(d, carry)
	} else {
		f.eachOption7(d, carry)
	}
	if f.clocks.offset != 0 {
		carried.textOption(optionOffset, strconv.FormatInt(int64(f.clocks.offset), 10))
	}
	return carried.data, d.err
}

func eachOption6(d *decoder, use func(optionID, []byte)) {
	var skipped File
	skipped.readPageHeaders(d)
	skipped.readFtraceFormats(d)
	skipped.readEventFormats(d)
	d.later(int64(d.uint32()))
	d.later(int64(d.uint32()))
	d.later(d.int64())
	if d.cpuCount(); string(d.bytes(labelSize)) != optionsLabel {
		return
	}
	for id := optionID(d.uint16()); id != optionDone; id = optionID(d.uint16()) {
		use(id, d.bytes(int64(d.uint32())))
	}
}

// eachOption7 stops at damage, which opening the file has noted.
func (f *File) eachOption7(header *decoder, use func(optionID, []byte)) {
	header.cString()
	header.cString()
	seen := map[int64]bool{0: true}
	for at := header.int64(); !seen[at]; {
		seen[at] = true
		for d := f.section(at, optionDone, "the options section"); d.err == nil && d.remaining() > 0; {
			id, data := optionID(d.uint16()), d.bytes(int64(d.uint32()))
			if id == optionDone && len(data) == 8 {
				at = int64(f.order.Uint64(data))
				break
			}
			if d.err == nil {
				use(id, data)
			}
		}
	}
}
