package chromejson

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/model"
)

// maxKept bounds a key or a value of the outer object that is kept in memory.
const maxKept = 1 << 20

// outerReader reads the object around the events. Its other values can be of any size.
type outerReader struct {
	*bufio.Reader
	section *io.SectionReader
}

func (r *outerReader) offset() int64 {
	read, _ := r.section.Seek(0, io.SeekCurrent) // It cannot fail.
	return read - int64(r.Buffered())
}

func (r *outerReader) seek(offset int64) {
	_, _ = r.section.Seek(offset, io.SeekStart) // It fails only for a negative offset.
	r.Reset(r.section)
}

// peek skips space, and the given separator, and returns what comes next.
func (r *outerReader) peek(separator byte) (byte, error) {
	for {
		c, err := r.ReadByte()
		if err != nil {
			return 0, err
		}
		if !isSpace(c) && c != separator {
			return c, r.UnreadByte()
		}
	}
}

// value returns the next value, or nil for one over [maxKept].
func (r *outerReader) value() (kept []byte, err error) {
	depth, quoted, escaped := 0, false, false
	for size := 0; ; size++ {
		c, err := r.ReadByte()
		if err != nil {
			return nil, err
		}
		if !quoted && depth == 0 && size > 0 && (c == ',' || c == ':' || c == '}' || isSpace(c)) {
			if size > maxKept {
				kept = nil
			}
			return kept, r.UnreadByte()
		}
		if size < maxKept {
			kept = append(kept, c)
		}
		switch {
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
}

// readObject starts after the opening brace. An error that is not a refusal is damage.
func (f *File) readObject(ctx context.Context, r *outerReader) (fault, refusal error) {
	for {
		next, err := r.peek(',')
		if err != nil || next == '}' {
			return err, nil
		}
		if next != '"' {
			return fmt.Errorf("it is not valid JSON at byte %d", r.offset()), nil
		}
		key, err := r.value()
		if err == nil {
			next, err = r.peek(':')
		}
		switch name := string(textOf(key)); {
		case err != nil:
		case name == "traceEvents" && next == '[':
			f.isTrace = true
			end, err := f.readArray(ctx, r.offset()+1)
			if err != nil || end >= f.size && len(f.damage.All()) > 0 {
				return nil, err
			}
			r.seek(end)
		case name == "systemTraceEvents" && next == '"' && f.system == nil:
			f.isTrace = true
			if err, refusal = f.readSystemTrace(ctx, r); refusal != nil {
				return nil, refusal
			}
		default:
			var value []byte
			value, err = r.value()
			f.noteValue(name, value)
		}
		if err != nil {
			return err, nil
		}
	}
}

func (f *File) noteValue(key string, value []byte) {
	switch key {
	case "metadata", "otherData":
		if domain := member(value, "clock-domain"); domain != nil {
			f.clockDomain = string(textOf(domain))
		}
		if origin, err := strconv.ParseInt(string(textOf(member(value, "origin"))), 10, 64); err == nil && key == "otherData" {
			f.store.Offset = model.Time(origin)
		}
	case "baseTimeNanoseconds":
		f.baseTime = string(textOf(value))
	}
}

func (f *File) readSystemTrace(ctx context.Context, r *outerReader) (fault, refusal error) {
	_, _ = r.Discard(1) // The quote has been seen.
	text := &stringReader{from: r.Reader}
	system, err := ftracetext.Read(ctx, text)
	switch {
	case err == nil:
		f.system = system
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case text.size == 0:
	case errors.Is(err, ftracetext.ErrNoEvents) || errors.Is(err, ftracetext.ErrBinary) || errors.Is(err, ftracetext.ErrPage):
		f.notes = append(f.notes, "its systemTraceEvents is not ftrace text, and is left out")
	default:
		f.damage.Note(fmt.Errorf("systemTraceEvents: %w", err))
	}
	_, fault = io.Copy(io.Discard, text)
	return fault, nil
}

// stringReader reads what a JSON string says, from after its opening quote.
type stringReader struct {
	from    *bufio.Reader
	pending []byte
	size    int64
	err     error
}

func (s *stringReader) Read(into []byte) (n int, err error) {
	for n < len(into) && (len(s.pending) > 0 || s.err == nil) {
		if len(s.pending) == 0 {
			s.fill()
		}
		copied := copy(into[n:], s.pending)
		n, s.pending = n+copied, s.pending[copied:]
	}
	if s.size += int64(n); n > 0 {
		return n, nil
	}
	return 0, s.err
}

// fill takes the text up to the next escape, or that escape.
func (s *stringReader) fill() {
	const longestEscape = len(`\ud83d\ude00`)
	ahead, err := s.from.Peek(max(min(s.from.Buffered(), 4<<10), longestEscape))
	size := bytes.IndexAny(ahead, `"\`)
	switch {
	case len(ahead) == 0 || size == 0 && len(ahead) == 1 && ahead[0] == '\\':
		if s.err = err; errors.Is(err, io.EOF) {
			s.err = errCut
		}
		return
	case size < 0:
		size, s.pending = len(ahead), ahead
	case size > 0:
		s.pending = ahead[:size]
	case ahead[0] == '"':
		size, s.err = 1, io.EOF
	case ahead[1] == 'n':
		size, s.pending = 2, newline
	default:
		if size = 2; ahead[1] == 'u' && len(ahead) >= 6 && !bytes.ContainsAny(ahead[2:6], `"\`) {
			size = 6
		}
		if size == 6 && len(ahead) >= 12 && ahead[2]|0x20 == 'd' && ahead[3] >= '8' && string(ahead[6:8]) == `\u` && !bytes.ContainsAny(ahead[8:12], `"\`) {
			size = 12
		}
		s.pending = textOf(fmt.Appendf(nil, `"%s"`, ahead[:size]))
	}
	_, _ = s.from.Discard(size) // It has been seen.
}

var newline = []byte("\n")
