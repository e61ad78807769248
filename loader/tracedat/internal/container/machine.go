package container

import (
	"bytes"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	// Processes holds the tgid of each thread, where that is known.
	Processes map[model.PID]model.PID
	// Mappings holds the code that sampled processes had mapped, where tracefin recorded stacks.
	Mappings []Mapping
	// CPUs is the number of CPUs that the machine has.
	CPUs int
	// Uname names the kernel, and Recorder the version of the program that recorded.
	Uname, Recorder string
}

// Mapping is a part of a file in a process's memory. It holds from a time on, until a
// later one of the process covers the same addresses.
type Mapping struct {
	TGID  model.PID  `json:"tgid"`
	Since model.Time `json:"since"`
	// Start and End are addresses, and Offset is where Start lies in the file.
	Start  uint64 `json:"start"`
	End    uint64 `json:"end"`
	Offset uint64 `json:"offset"`
	// BuildID is in hexadecimal, and empty if it is not known.
	BuildID string `json:"build_id,omitempty"`
	Path    []byte `json:"path"`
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
	if layout.DataOffset < 8+layout.LongSize || layout.DataOffset >= MinPageSize {
		layout.DataOffset, subBuffer = 8+layout.LongSize, 0
	}
	if bits.OnesCount(uint(subBuffer)) != 1 || subBuffer > MaxPageSize {
		subBuffer = 0
	}
	return layout, subBuffer
}

// ParseCmdlines reads lines of a pid and a name. A line that starts otherwise
// is the rest of a name with a newline in it.
func ParseCmdlines(text []byte) map[model.PID]string {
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

// FormatCmdlines is the reverse of ParseCmdlines.
func FormatCmdlines(names map[model.PID]string) []byte {
	var plain, odd []byte
	for _, pid := range slices.Sorted(maps.Keys(names)) {
		name := names[pid]
		line := fmt.Appendf(nil, "%d %s\n", pid, name)
		switch {
		case strings.TrimSpace(name) != "" && !strings.Contains(name, "\n"):
			plain = append(plain, line...)
		case ParseCmdlines(line)[pid] == name:
			odd = append(odd, line...) // trace-cmd stops reading at such a line.
		default:
			// What follows the newline would pass for another task.
			odd = fmt.Appendf(odd, "%d %s\n", pid, strings.ReplaceAll(name, "\n", " "))
		}
	}
	return append(plain, odd...)
}
