package capture

import (
	"context"
	"time"
)

// Recorder is what reads a kernel's buffers, near or far.
type Recorder interface {
	// Record records until the setup or ctx says to stop, which is no error. It takes
	// a snapshot each time that one is asked for.
	Record(ctx context.Context, setup Setup, snapshot <-chan struct{}, sink Sink) error
	Describe(ctx context.Context) (Catalog, error)
}

// MaxRun is the most bytes of pages that are read, sent and stored as one piece.
const MaxRun = 128 << 10

// Sink takes what a recorder produces. Begin comes first, and once. Its methods
// are called from one goroutine at a time, and keep none of their arguments.
type Sink interface {
	// Begin describes the machine and the buffers, before tracing starts.
	Begin(Machine, []Buffer) error
	// Pages adds ring-buffer pages, end to end, to one CPU of the buffer at a position. Zeros at the
	// end of the last may be left off. Several together are no more than [MaxRun] bytes.
	Pages(buffer, cpu int, pages []byte) error
	// Text adds whole lines to a buffer of text.
	Text(buffer int, lines []byte) error
	// Table replaces one of the machine's tables.
	Table(Table, []byte) error
	// Status ends a round of reading: all that came before it can be shown.
	Status(Status) error
	// Note tells the user of something that does not end the recording.
	Note(string) error
	// Output passes on what the user's command printed.
	Output([]byte) error
}

// Machine is what is needed to decode a machine's pages.
type Machine struct {
	BigEndian bool `json:"big_endian"`
	LongSize  int  `json:"long_size"`
	PageSize  int  `json:"page_size"`
	// CPUs is one more than the highest CPU number.
	CPUs  int    `json:"cpus"`
	Uname string `json:"uname"`
	// HeaderPage and HeaderEvent are the tracefs files of those names.
	HeaderPage  string   `json:"header_page"`
	HeaderEvent string   `json:"header_event"`
	Formats     []Format `json:"formats"`
}

// Format is one event's format file.
type Format struct {
	System string `json:"system"`
	Text   string `json:"text"`
}

// Buffer is what an [Instance] is recorded into.
type Buffer struct {
	Name     string `json:"name"`
	Clock    string `json:"clock"`
	PageSize int    `json:"page_size"`
	// CPUs lists those that may have pages, in ascending order.
	CPUs []int `json:"cpus"`
	// IsText is set for trace_pipe's text and for a latency tracer's result.
	IsText bool `json:"is_text,omitempty"`
	Scope
}

// Scope is what keeps events out of a [Buffer].
type Scope struct {
	// LeftOut lists the machine's CPUs that are not recorded.
	LeftOut []int `json:"left_out,omitempty"`
	// ByTask is set if only some tasks are recorded. Tasks lists those whose wakeups and
	// switches are all there, and Children extends that to the tasks that they fork.
	ByTask   bool  `json:"by_task,omitempty"`
	Tasks    []int `json:"tasks,omitempty"`
	Children bool  `json:"children,omitempty"`
	// Filtered names the events that have a filter, as SYSTEM:EVENT.
	Filtered []string `json:"filtered,omitempty"`
}

// Table names a tracefs or proc file that decoding needs.
type Table string

// The tables.
const (
	Kallsyms Table = "kallsyms"
	Printk   Table = "printk_formats"
	// Cmdlines adds to the names that came before it.
	Cmdlines Table = "saved_cmdlines"
	// CPUStats holds each CPU's stats file after a line "CPU: N". Those of the
	// unnamed buffer come first, and any other's after a line "Buffer: NAME".
	CPUStats Table = "stats"
	// TGIDs has lines of a thread's pid and its process's. It adds to those that came before it.
	TGIDs Table = "saved_tgids"
	// Mappings has a line for each piece of code that a sampled process mapped: its tgid, the time,
	// then in hexadecimal the start, end and file offset, and quoted the build id and the path. It adds too.
	Mappings Table = "mappings"
	// CutShort has lines of a buffer's position and a CPU whose last events were not sent. It follows all pages.
	CutShort Table = "cut_short"
)

// Status is how a recording stands. Its counts are the kernel's, since the start.
type Status struct {
	Elapsed time.Duration `json:"elapsed_ns"`
	// Events counts those written to the buffers, whether or not they were read.
	Events uint64 `json:"events"`
	Lost   uint64 `json:"lost"`
	// Fill is how full the fullest buffer was when last looked at, from 0 to 1.
	Fill      float64 `json:"fill"`
	Snapshots int     `json:"snapshots,omitempty"`
}

// Catalog is what a machine can record.
type Catalog struct {
	Uname string `json:"uname"`
	// Events holds names of the form SYSTEM:EVENT, sorted.
	Events  []string `json:"events"`
	Tracers []string `json:"tracers"`
	Clocks  []string `json:"clocks"`
	// CPUs lists those that are online.
	CPUs []int `json:"cpus"`
}
