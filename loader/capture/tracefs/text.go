package tracefs

import (
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	// textRoom is about the most that one read of trace_pipe gives.
	textRoom = 4096
	// textGrowth is more than an event grows by when it is printed.
	textGrowth = 16
	// longestLine is where a line is broken rather than held any longer.
	longestLine = 1 << 20
)

// Lines reads a buffer as text, a pass at a time.
type Lines struct {
	file File
	text []byte
	// held is the length of an unfinished line at the start of text.
	held int
	pass pass
}

// OpenLines opens trace_pipe, or trace, of a buffer that holds totalBytes on all CPUs together.
func (d Dir) OpenLines(name string, totalBytes int64) (*Lines, error) {
	file, err := d.Open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	pass := pass{room: textRoom, limit: totalBytes*textGrowth/textRoom + 4}
	return &Lines{file: file, text: make([]byte, longestLine), pass: pass}, nil
}

// Descriptor is readable when there is text, or on some kernels when there is plenty.
func (l *Lines) Descriptor() int { return l.file.Descriptor() }

// Close closes the file.
func (l *Lines) Close() error { return l.file.Close() }

// Begin starts a pass, which takes all that the buffer holds now.
func (l *Lines) Begin() { l.pass.begin() }

// Next hands some whole lines to emit. It reports whether there may be more.
func (l *Lines) Next(emit func(lines []byte) error) (more bool, err error) {
	// One byte is kept for the end of a line that is too long.
	n, err := l.file.Read(l.text[l.held : len(l.text)-1])
	if errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	text := l.text[:l.held+n]
	whole := bytes.LastIndexByte(text, '\n') + 1
	if whole == 0 && len(text) == len(l.text)-1 {
		text = append(text, '\n')
		whole = len(text)
	}
	if whole > 0 {
		err = emit(text[:whole])
	}
	l.held = copy(l.text, text[whole:])
	return l.pass.took(n, false), err
}
