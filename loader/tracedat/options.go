package tracedat

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

// optionData reads an option's size and contents.
func (f *File) optionData(d *container.Decoder) []byte {
	// An empty option takes time too.
	const leastCharge = 64
	size := int64(d.Uint32())
	if d.Has(size) {
		if f.optionBytes += max(size, leastCharge); f.optionBytes > container.MaxTable {
			d.Fail(limit.Over("the size of all options", container.MaxTable, "bytes"))
		}
	}
	return d.Bytes(size)
}

// readCommonOption reads an option that means the same in both versions. One
// that is unknown, or has a known id and another shape, is skipped: vendors
// have used ids that were later given out.
func (f *File) readCommonOption(id container.OptionID, data []byte) {
	text, _, _ := strings.Cut(string(data), "\x00")
	text = strings.TrimSpace(text)
	if id == container.OptionTracefin && f.ReadOwnOption(data) {
		return
	}
	if id != container.OptionUname && id != container.OptionVersion {
		f.Options = append(f.Options, container.Option{ID: id, Data: data})
	}
	switch id {
	case container.OptionCPUStat:
		f.Stats = append(append(f.Stats, bytes.TrimRight(data, "\x00")...), '\n')
	case container.OptionUname:
		f.Uname = text
	case container.OptionVersion:
		f.Recorder = text
	case container.OptionDate:
		f.Clocks.Offset += 1000 * parseOffset(text)
	case container.OptionOffset:
		f.Clocks.Offset += parseOffset(text)
	case container.OptionTSC2Nsec:
		if d := f.DecoderOf(data, "TSC2NSEC"); len(data) == 16 {
			f.Clocks.Multiplier, f.Clocks.Shift = d.Uint32(), d.Uint32()
		}
	case container.OptionTraceID:
		if len(data) == 8 {
			f.session.id = f.Order.Uint64(data)
		}
	case container.OptionLastBoot:
		if name, info, found := strings.Cut(text, ":"); found && !strings.HasPrefix(info, "# Current") {
			if f.LastBoots == nil {
				f.LastBoots = map[string]string{}
			}
			f.LastBoots[name] = info
		}
	case container.OptionGuest:
		f.session.readGuest(f.DecoderOf(data, "GUEST"))
	case container.OptionTimeShift:
		f.session.addPeer(uint64(f.DecoderOf(data, "TIME_SHIFT").Int64()))
		f.Clocks.ReadTimeShift(f.DecoderOf(data, "TIME_SHIFT"))
	}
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
