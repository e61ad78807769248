package ftracetext

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
)

// A text is cut into chunks of whole lines. All cores do what a line needs no
// other line for: finding its columns and its event's fields. One goroutine then
// takes the lines in order, for what does: continuations, names and lanes.
const (
	chunkSize = 128 << 10
	// maxPrepared bounds the memory of a chunk of very short lines. The rest of one is prepared in its turn.
	maxPrepared = 8 << 10
	// maxAhead is more chunks than the ordered part can keep up with.
	maxAhead = 32
)

// chunk is some whole lines, and perhaps the text's last, unended one.
type chunk struct {
	data []byte
	// rest is the part of data that is not yet prepared, and offset is where it lies in the text.
	rest   []byte
	offset int64
	// dropped counts the bytes taken out of the middle of its first line, which is over the limit.
	dropped int64

	lines    []preparedLine
	payloads []byte
	ready    sync.WaitGroup
}

// preparedLine is a line with all that can be made of it alone.
type preparedLine struct {
	textLine
	isEvent bool
	line    line
	// eventType is nil if the line is no plain event of a type that was known. Otherwise
	// text follows the event's name, and payload holds unless a further line continues it.
	eventType     *textevent.Type
	text, payload []byte
	// entryType is set instead if the payload is that of a function's entry in the graph layout.
	entryType *textevent.Type
}

// chunker cuts a text into chunks.
type chunker struct {
	input   io.Reader
	newline byte
	// carry is the start of the next chunk's first line, and offset is where that lies.
	carry  []byte
	offset int64
}

// fill returns [io.EOF] with the last chunk. It asks now and then whether to go on with an endless line.
func (k *chunker) fill(c *chunk, check func(offset int64) error) (err error) {
	c.data, c.offset, c.dropped = append(c.data[:0], k.carry...), k.offset, 0
	end := 0
	for end == 0 && err == nil {
		if excess := len(c.data) - maxLine - tailSize; excess > 0 {
			c.data, c.dropped = slices.Delete(c.data, maxLine, maxLine+excess), c.dropped+int64(excess)
			if err = check(c.offset + c.dropped); err != nil {
				break
			}
		}
		start := len(c.data)
		c.data = slices.Grow(c.data, chunkSize)
		for n := 0; len(c.data) < start+chunkSize && err == nil; c.data = c.data[:len(c.data)+n] {
			n, err = k.input.Read(c.data[len(c.data) : start+chunkSize])
		}
		if last := bytes.LastIndexByte(c.data[start:], k.newline); last >= 0 {
			end = start + last + 1
		}
	}
	if errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		end = len(c.data)
	}
	c.rest, k.carry = c.data[:end], append(k.carry[:0], c.data[end:]...)
	if end > 0 {
		k.offset += int64(end) + c.dropped
	}
	return err
}

// prepare works on the next of a chunk's lines.
func (c *chunk) prepare(newline byte, types *textevent.Table) {
	c.lines, c.payloads = c.lines[:0], c.payloads[:0]
	for len(c.rest) > 0 && len(c.lines) < maxPrepared {
		c.lines = slices.Grow(c.lines, 1)[:len(c.lines)+1]
		p := &c.lines[len(c.lines)-1]
		size, end := bytes.IndexByte(c.rest, newline)+1, ended
		if size == 0 {
			size, end = len(c.rest), unended
		}
		p.set(c.offset, c.rest[:size], end)
		c.rest, c.offset, c.dropped = c.rest[size:], c.offset+int64(size)+c.dropped, 0
		c.payloads = p.prepare(types, c.payloads)
	}
}

// prepare appends any payload to some space.
func (p *preparedLine) prepare(types *textevent.Table, space []byte) []byte {
	p.isEvent, p.eventType, p.entryType = !p.holed && p.line.parse(p.textLine.text), nil, nil
	l, start := &p.line, len(space)
	switch {
	case !p.isEvent || p.end == overlong || l.perf && l.perfRecord():
		return space
	case l.graph:
		return p.prepareEntry(types, space)
	case l.perf:
		if p.eventType, p.text = types.PerfEvent(l.event, l.body), l.body; p.eventType != nil && len(l.body) > 0 {
			space = p.eventType.AppendPerfPayload(space, textevent.PerfSample{Period: l.period, Process: l.tgid, IsTotal: l.isTotal, Text: l.body})
		}
	default:
		body := cursor(l.body)
		body.spaces()
		if p.eventType, p.text = types.Classify(body, false); p.eventType != nil {
			space = p.eventType.AppendPayload(space, l.flags, p.text)
		}
	}
	p.payload = space[start:]
	return space
}

// readAll reads the lines of a text, or of the traces in a systrace page. It asks
// now and then whether to go on, and returns the last line's place and end.
func (r *reader) readAll(input io.Reader, head []byte, check func(place) error) (last textLine, err error) {
	k, page := chunker{input: input, newline: newlineOf(head)}, pageOf(head)
	var (
		queue []*chunk
		spare *chunk
	)
	defer func() {
		for _, c := range queue {
			c.ready.Wait()
		}
	}()
	for ahead := min(2*runtime.GOMAXPROCS(0), maxAhead); ; {
		for err == nil && len(queue) <= ahead {
			c, types := spare, r.types.Snapshot()
			if spare = nil; c == nil {
				c = &chunk{}
			}
			err = k.fill(c, func(offset int64) error { return check(place{last.number, offset}) })
			c.ready.Go(func() { c.prepare(k.newline, types) })
			queue = append(queue, c)
		}
		if len(queue) == 0 {
			break
		}
		spare, queue = queue[0], queue[1:]
		spare.ready.Wait()
		r.readChunk(spare, k.newline, page, &last)
		if stop := check(place{last.number, spare.offset}); stop != nil {
			return last, stop
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return textLine{place: place{last.number + 1, k.offset}}, err
	case page != nil && page.end != nil:
		return last, errPageCut
	}
	return last, nil
}

func (r *reader) readChunk(c *chunk, newline byte, page *page, last *textLine) {
	for len(c.lines) > 0 {
		for i := range c.lines {
			p := &c.lines[i]
			last.number, last.offset, last.end = last.number+1, p.offset, p.end
			if p.number = last.number; page == nil {
				r.readPrepared(p)
			} else {
				r.readInPage(page, p)
			}
		}
		// The chunk's space is used again.
		r.open.own()
		c.prepare(newline, r.types.Snapshot())
	}
}
