package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
)

// readSize takes in what one wakeup of a recorder usually reads.
const readSize = 4 * capture.MaxRun

// Decoder reads what an [Encoder] wrote, and trusts none of it.
type Decoder struct {
	frames frameReader
	// buffers is nil until the beginning.
	buffers []capture.Buffer
}

// Failure is what a recorder said went wrong.
type Failure string

func (f Failure) Error() string { return string(f) }

// NewDecoder returns a decoder that skips whatever precedes the magic.
func NewDecoder(r io.Reader) *Decoder {
	return &Decoder{frames: frameReader{input: bufio.NewReaderSize(r, readSize)}}
}

// NewJournalDecoder returns one that reads earlier versions too.
func NewJournalDecoder(r io.Reader) *Decoder {
	d := NewDecoder(r)
	d.frames.isStored = true
	return d
}

// Version returns that of the frames, once one has been read.
func (d *Decoder) Version() int { return d.frames.version }

// Offset returns where the latest whole frame ends.
func (d *Decoder) Offset() int64 { return d.frames.offset }

// Banner returns what was read, if the magic never came.
func (d *Decoder) Banner() []byte { return d.frames.banner }

// Catalog reads the answer to a request to describe the machine.
func (d *Decoder) Catalog() (catalog capture.Catalog, err error) {
	if err := d.frames.greet(); err != nil {
		return catalog, err
	}
	switch k, payload, err := d.frames.next(); {
	case err != nil:
		return catalog, err
	case k == kindEnd && len(payload) > 0:
		return catalog, Failure(payload)
	case k != kindCatalog:
		return catalog, errors.New("it holds no catalog")
	default:
		return catalog, json.Unmarshal(payload, &catalog)
	}
}

// Replay passes a recording to a sink, up to its end. The sink gets only buffers
// and CPUs that Begin listed, and pages that fit them. The error is a [Failure],
// the sink's own, or a fault in the frames.
func (d *Decoder) Replay(sink capture.Sink) error {
	if err := d.frames.greet(); err != nil {
		return err
	}
	for {
		start := d.frames.offset
		k, payload, err := d.frames.next()
		switch {
		case err != nil:
			return err
		case k == kindEnd && len(payload) > 0:
			return Failure(payload)
		case k == kindEnd:
			return nil
		}
		if err = d.deliver(k, payload, sink); err == nil {
			continue
		}
		if errors.As(err, new(malformed)) {
			return fmt.Errorf("the frame at byte %d %w", start, err)
		}
		return err
	}
}

// malformed says what is wrong with a frame.
type malformed string

func (m malformed) Error() string { return string(m) }

func (d *Decoder) deliver(k kind, payload []byte, sink capture.Sink) error {
	switch {
	case k == kindNote:
		return sink.Note(string(payload))
	case k == kindBegin && d.buffers == nil:
		return d.begin(payload, sink)
	case d.buffers == nil:
		return malformed("comes before the beginning")
	case k == kindPage && len(payload) >= laneSize:
		position, b := d.buffer(payload)
		cpu, pages := int(binary.LittleEndian.Uint16(payload[2:])), payload[laneSize:]
		if _, isListed := slices.BinarySearch(b.CPUs, cpu); !isListed || b.IsText || len(pages) > max(b.PageSize, capture.MaxRun) {
			return malformed("holds a page that fits no buffer")
		}
		return sink.Pages(position, cpu, pages)
	case k == kindText && len(payload) >= 2:
		position, b := d.buffer(payload)
		if !b.IsText {
			return malformed("holds text that fits no buffer")
		}
		return sink.Text(position, payload[2:])
	case k == kindTable:
		name, contents, _ := bytes.Cut(payload, []byte{0})
		return sink.Table(capture.Table(name), contents)
	case k == kindStatus:
		var status capture.Status
		if json.Unmarshal(payload, &status) != nil {
			return malformed("holds no status")
		}
		status.Fill = min(max(status.Fill, 0), 1)
		return sink.Status(status)
	case k == kindOutput:
		return sink.Output(payload)
	default:
		return malformed("is out of place")
	}
}

// buffer returns the one that a payload names, or one that nothing fits.
func (d *Decoder) buffer(payload []byte) (int, capture.Buffer) {
	if position := int(binary.LittleEndian.Uint16(payload)); position < len(d.buffers) {
		return position, d.buffers[position]
	}
	return 0, capture.Buffer{}
}

func (d *Decoder) begin(payload []byte, sink capture.Sink) error {
	var b beginning
	if json.Unmarshal(payload, &b) != nil || !b.isPossible() {
		return malformed("describes no possible machine")
	}
	d.buffers = b.Buffers
	return sink.Begin(b.Machine, b.Buffers)
}

func (b beginning) isPossible() bool {
	isPageSize := func(size int) bool { return size >= minPageSize && size <= maxPageSize }
	names, lanes := map[string]bool{}, 0
	for _, buffer := range b.Buffers {
		if names[buffer.Name] || !isPageSize(buffer.PageSize) && (!buffer.IsText || buffer.PageSize != 0) {
			return false
		}
		names[buffer.Name], lanes = true, lanes+len(buffer.CPUs)
		for i, cpu := range buffer.CPUs {
			if cpu < 0 || cpu >= capture.MaxCPUs || i > 0 && cpu <= buffer.CPUs[i-1] {
				return false
			}
		}
	}
	m := b.Machine
	return len(names) > 0 && len(names) <= capture.MaxBuffers && lanes <= capture.MaxCPUs &&
		(m.LongSize == 4 || m.LongSize == 8) && isPageSize(m.PageSize) && m.CPUs >= 0 && m.CPUs <= capture.MaxCPUs
}
