package wire

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/tracefin/tracefin/loader/capture"
)

const (
	// batchSize is how much is gathered for one write.
	batchSize = 64 << 10
	// maxCopied is the largest payload that is gathered. A larger one has a write of its own.
	maxCopied = 16 << 10
)

// Encoder is a [capture.Sink] that writes frames. Small pieces of pages and text are held back
// until there are many or something else follows. After a write has failed,
// every call does. It is safe for concurrent use.
type Encoder struct {
	mu      sync.Mutex
	to      io.Writer
	batch   []byte
	written int64
	err     error
}

// beginning is the arguments of [capture.Sink.Begin].
type beginning struct {
	Machine capture.Machine  `json:"machine"`
	Buffers []capture.Buffer `json:"buffers"`
}

// NewEncoder returns an encoder whose first write starts with the magic.
func NewEncoder(to io.Writer) *Encoder { return &Encoder{to: to, batch: appendGreeting(nil)} }

// Offset returns where the latest frame ends.
func (e *Encoder) Offset() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.written + int64(len(e.batch))
}

// Begin implements [capture.Sink].
func (e *Encoder) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	return sendJSON(e, kindBegin, beginning{machine, buffers})
}

// Trim leaves off the zeros at the end of a page.
func Trim(page []byte) []byte {
	for len(page) >= 8 && binary.LittleEndian.Uint64(page[len(page)-8:]) == 0 {
		page = page[:len(page)-8]
	}
	for len(page) > 0 && page[len(page)-1] == 0 {
		page = page[:len(page)-1]
	}
	return page
}

// Pages implements [capture.Sink].
func (e *Encoder) Pages(buffer, cpu int, pages []byte) error {
	var lane [laneSize]byte
	binary.LittleEndian.PutUint16(lane[:], uint16(buffer))
	binary.LittleEndian.PutUint16(lane[2:], uint16(cpu))
	return e.send(kindPage, lane[:], Trim(pages))
}

// Text implements [capture.Sink].
func (e *Encoder) Text(buffer int, lines []byte) error {
	return e.send(kindText, binary.LittleEndian.AppendUint16(nil, uint16(buffer)), lines)
}

// Table implements [capture.Sink].
func (e *Encoder) Table(table capture.Table, contents []byte) error {
	return e.send(kindTable, append([]byte(table), 0), contents)
}

// Status implements [capture.Sink].
func (e *Encoder) Status(status capture.Status) error { return sendJSON(e, kindStatus, status) }

// Note implements [capture.Sink].
func (e *Encoder) Note(note string) error { return e.sendMessage(kindNote, note) }

// Output implements [capture.Sink].
func (e *Encoder) Output(output []byte) error { return e.send(kindOutput, nil, output) }

// Catalog answers a request to describe the machine.
func (e *Encoder) Catalog(catalog capture.Catalog) error { return sendJSON(e, kindCatalog, catalog) }

// End writes the last frame, which tells what went wrong, if anything did.
func (e *Encoder) End(failure error) error {
	if failure == nil {
		return e.sendMessage(kindEnd, "")
	}
	return e.sendMessage(kindEnd, cmp.Or(failure.Error(), "the recorder failed"))
}

func (e *Encoder) sendMessage(k kind, message string) error {
	return e.send(k, nil, []byte(message[:min(len(message), maxMessage)]))
}

// document is what a frame holds as JSON.
type document interface {
	beginning | capture.Status | capture.Catalog | Request
}

func sendJSON[Document document](e *Encoder, k kind, value Document) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return e.send(k, nil, data)
}

func (e *Encoder) send(k kind, head, body []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	size := len(head) + len(body)
	if int64(size) > k.limit() {
		return fmt.Errorf("%d bytes are too many for one frame", size)
	}
	e.batch = append(appendHeader(e.batch, k, size), head...)
	if len(body) <= maxCopied {
		e.batch, body = append(e.batch, body...), nil
	}
	if len(body) > 0 || len(e.batch) >= batchSize || k != kindPage && k != kindText {
		e.write(e.batch)
		e.write(body)
		e.batch = e.batch[:0]
	}
	return e.err
}

func (e *Encoder) write(data []byte) {
	if e.err == nil && len(data) > 0 {
		_, e.err = e.to.Write(data)
		e.written += int64(len(data))
	}
}
