package container

import "github.com/tracefin/tracefin/loader/eventfmt/limit"

// OptionID names an option, and the section that it points to.
type OptionID uint16

// The ids that trace-cmd has given out.
const (
	OptionDone          OptionID = 0
	OptionDate          OptionID = 1
	OptionCPUStat       OptionID = 2
	OptionBuffer        OptionID = 3
	OptionTraceClock    OptionID = 4
	OptionUname         OptionID = 5
	OptionHook          OptionID = 6
	OptionOffset        OptionID = 7
	OptionCPUCount      OptionID = 8
	OptionVersion       OptionID = 9
	OptionProcMaps      OptionID = 10
	OptionTraceID       OptionID = 11
	OptionTimeShift     OptionID = 12
	OptionGuest         OptionID = 13
	OptionTSC2Nsec      OptionID = 14
	OptionStrings       OptionID = 15
	OptionHeaderInfo    OptionID = 16
	OptionFtraceFormats OptionID = 17
	OptionEventFormats  OptionID = 18
	OptionKallsyms      OptionID = 19
	OptionPrintk        OptionID = 20
	OptionCmdlines      OptionID = 21
	OptionBufferText    OptionID = 22
	OptionBTF           OptionID = 23
	OptionLastBoot      OptionID = 24
	OptionModules       OptionID = 25
)

// OptionTracefin holds the buffers' [Scope] and the tgids. It lies far from the ids that
// trace-cmd counts up through, and other readers skip it.
const OptionTracefin OptionID = 0x7466

// IsLayout reports whether version 7 uses the id to describe where things lie.
func (id OptionID) IsLayout() bool {
	return id == OptionDone || id == OptionBuffer || id == OptionTraceClock || id == OptionCPUCount || id >= OptionStrings && id <= OptionBufferText
}

// OptionHeaderSize covers an option's id and size.
const OptionHeaderSize = 6

// Option is one of the file's, as it is stored.
type Option struct {
	ID   OptionID
	Data []byte
}

// The names within the headers.
const (
	HeaderPageLabel  = "header_page\x00"
	HeaderEventLabel = "header_event\x00"
	// FtraceSystem holds the tracers' own events, which are stored apart.
	FtraceSystem = "ftrace"
)

// ErrTooManyFormats is a file with more than [MaxFormats].
var ErrTooManyFormats = limit.Over("the file", MaxFormats, "formats")
