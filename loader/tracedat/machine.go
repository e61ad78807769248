package tracedat

import (
	"bytes"
	"math/bits"
	"regexp"
	"strconv"

	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/model"
)

// Metadata describes the traced machine: all that a file holds but its events.
type Metadata struct {
	BigEndian bool
	// LongSize is that of user space. The kernel's follows from HeaderPage.
	LongSize int
	PageSize int
	// HeaderPage and HeaderEvent are the tracefs files of those names.
	HeaderPage, HeaderEvent []byte
	Formats                 []FormatText
	// Kallsyms and Printk read the symbol table and the printk formats, which
	// are large and seldom needed. Either may be nil.
	Kallsyms, Printk func() ([]byte, error)
	// Cmdlines is the tracefs file saved_cmdlines.
	Cmdlines []byte
	// CPUs is the number of CPUs that the machine has.
	CPUs int
	// Uname names the kernel, and Recorder the version of the program that recorded.
	Uname, Recorder string
}

// FormatText is one event's format file.
type FormatText struct {
	System string
	Text   []byte
}

var pageField = regexp.MustCompile(`\b(commit|data);\s*offset:\s*(\d{1,8});\s*size:\s*(\d{1,8});`)

// PageLayout returns how the kernel lays out its pages, and the size of the top
// buffer's if the description tells.
func (m *Metadata) PageLayout() (layout ringbuf.Layout, subBuffer int) {
	layout = ringbuf.Layout{BigEndian: m.BigEndian, LongSize: 8}
	if m.LongSize == 4 {
		layout.LongSize = 4
	}
	for _, field := range pageField.FindAllSubmatch(m.HeaderPage, 2) {
		offset, _ := strconv.Atoi(string(field[2]))
		size, _ := strconv.Atoi(string(field[3]))
		if string(field[1]) == "data" {
			layout.DataOffset, subBuffer = offset, offset+size
		} else if size == 4 || size == 8 {
			layout.LongSize = size
		}
	}
	// The data follows the commit word, at most after some padding.
	if layout.DataOffset < 8+layout.LongSize || layout.DataOffset >= minPageSize {
		layout.DataOffset, subBuffer = 8+layout.LongSize, 0
	}
	if bits.OnesCount(uint(subBuffer)) != 1 || subBuffer > maxPageSize {
		subBuffer = 0
	}
	return layout, subBuffer
}

// parseCmdlines reads lines of a pid and a name. A line that starts otherwise
// is the rest of a name with a newline in it.
func parseCmdlines(text []byte) map[model.PID]string {
	names, last := map[model.PID]string{}, model.NoPID
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\n\x00")
		number, name, spaced := bytes.Cut(line, []byte(" "))
		if pid, err := strconv.ParseInt(string(number), 10, 32); err == nil && spaced {
			last = model.PID(pid)
			names[last] = string(name)
		} else if last != model.NoPID && len(names[last])+len(line) < comm.MaxLength && len(line) > 0 {
			names[last] += "\n" + string(line)
		}
	}
	return names
}
