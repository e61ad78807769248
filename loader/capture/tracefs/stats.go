package tracefs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// Stats is the kernel's account of one CPU's buffer.
type Stats struct {
	// Entries are in the buffer now, and take up Bytes.
	Entries, Bytes uint64
	Read           uint64
	// Overrun were overwritten before they were read.
	Overrun uint64
	// CommitOverrun were refused because nested writers filled the whole buffer.
	CommitOverrun uint64
	// Text is the file as the kernel wrote it.
	Text string
}

// Lost counts the events that no reader will see.
func (s Stats) Lost() uint64 { return s.Overrun + s.CommitOverrun }

// Written counts all events, whatever became of them.
func (s Stats) Written() uint64 { return s.Entries + s.Read + s.Lost() }

// Gauge reads one CPU's [Stats] again and again.
type Gauge struct {
	file File
	text [512]byte
}

// OpenGauge opens a CPU's stats.
func (d Dir) OpenGauge(cpu int) (*Gauge, error) {
	file, err := d.Open(fmt.Sprintf("per_cpu/cpu%d/stats", cpu), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return &Gauge{file: file}, nil
}

// Read returns the stats as they are now.
func (g *Gauge) Read() (Stats, error) {
	n, err := g.file.ReadAt(g.text[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return Stats{}, err
	}
	return parseStats(string(g.text[:n])), nil
}

// Close closes the file.
func (g *Gauge) Close() error { return g.file.Close() }

func parseStats(text string) Stats {
	s := Stats{Text: text}
	for line := range strings.Lines(text) {
		var count *uint64
		name, value, _ := strings.Cut(line, ":")
		switch name {
		case "entries":
			count = &s.Entries
		case "bytes":
			count = &s.Bytes
		case "read events":
			count = &s.Read
		case "overrun":
			count = &s.Overrun
		case "commit overrun":
			count = &s.CommitOverrun
		default:
			continue
		}
		// The kernel subtracts without a lock, so a count can be just below zero.
		if n, err := strconv.ParseUint(strings.TrimSpace(value), 10, 63); err == nil {
			*count = n
		}
	}
	return s
}
