package perfetto

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	// chunkSize is how much of the file one core scans at a time.
	chunkSize = 2 << 20
	// maxPacket is the most that Perfetto's own writer can state.
	maxPacket = 256 << 20
	// maxHeader is the most that a packet's tag and length take.
	maxHeader = 11
	// searchReach bounds the packets by which the end of damage is recognised.
	searchReach = 1 << 20
)

var errCut = errors.New("the file is cut short")

// chunk is whole packets that follow each other, and then perhaps damage.
type chunk struct {
	offset int64
	data   []byte
	fault  error
	buffer *[]byte
}

var chunkPool = sync.Pool{New: func() any { return new([]byte) }}

// frame returns the bounds of the packet at a position. Its end may lie beyond the data.
func frame(data []byte, at int) (start, end int, ok bool) {
	if at >= len(data) || uint64(data[at]) != packetTag {
		return 0, 0, false
	}
	size, start := uvarint(data, at+1)
	return start, start + int(size), start >= 0 && size <= maxPacket
}

// WholePackets returns the start of a file without a last packet that is cut.
func WholePackets(data []byte) []byte {
	for at := 0; ; {
		_, end, ok := frame(data, at)
		if !ok || end > len(data) {
			return data[:at]
		}
		at = end
	}
}

// framer cuts a file into chunks.
type framer struct {
	file io.ReaderAt
	size int64
	// data is the file from offset on, as far as it has been read.
	offset int64
	data   []byte
	buffer *[]byte
	// readFault is why the file ends before its size, or nil.
	readFault error
	stopped   func() bool
}

// have reads until there are so many bytes, and reports whether the file has them.
func (f *framer) have(size int) bool {
	if size <= len(f.data) {
		return true
	}
	old := len(f.data)
	wanted := int(min(int64(max(size+searchReach/16, chunkSize+searchReach/16)), f.size-f.offset))
	if wanted <= old {
		return false
	}
	f.data = slices.Grow(f.data, wanted-old)[:wanted]
	if n, err := f.file.ReadAt(f.data[old:], f.offset+int64(old)); old+n < wanted {
		f.data, f.size, f.readFault = f.data[:old+n], f.offset+int64(old+n), err
	}
	return size <= len(f.data)
}

// take returns the packets before end as a chunk, and goes on from next.
func (f *framer) take(end, next int, fault error) chunk {
	taken, rest := chunk{offset: f.offset, data: f.data[:end:end], fault: fault}, f.data[next:]
	if f.offset += int64(next); len(rest) > next {
		// Copying so long a rest each time would be slow, so the chunks share the buffer.
		f.data, f.buffer = rest, nil
		return taken
	}
	if taken.buffer = f.buffer; f.buffer != nil {
		*f.buffer = f.data
	}
	f.buffer, _ = chunkPool.Get().(*[]byte)
	f.data = (*f.buffer)[:0]
	f.data = append(f.data, rest...)
	return taken
}

// release lets the chunk's buffer be used again.
func (c chunk) release() {
	if c.buffer != nil && cap(*c.buffer) <= 2*chunkSize {
		chunkPool.Put(c.buffer)
	}
}

func (f *framer) chunks(yield func(chunk, int) bool) {
	for f.have(1) && !f.stopped() {
		next := f.nextChunk()
		if !yield(next, len(next.data)) {
			return
		}
	}
	if f.readFault != nil {
		yield(chunk{offset: f.size, fault: fmt.Errorf("%w at byte %d: %w", errCut, f.size, f.readFault)}, 0)
	}
}

func (f *framer) nextChunk() chunk {
	at := 0
	for at < chunkSize && f.have(at+1) {
		f.have(at + maxHeader)
		start, end, ok := frame(f.data, at)
		if ok = ok && int64(end) <= f.size-f.offset && f.have(end); ok {
			// A wrong length shows in what follows, and then the packet must vouch for itself.
			followed := !f.have(end+1) || uint64(f.data[end]) == packetTag
			ok = followed && end-start <= searchReach/16 && isFramed(f.data[start:end]) || isPlausible(f.data[start:end], true)
		}
		if !ok {
			return f.skipDamage(at)
		}
		at = end
	}
	return f.take(at, at, nil)
}

// isFramed is a quick check of a small packet, whose fields are walked later.
func isFramed(data []byte) bool { return len(data) == 0 || data[0] >= 1<<3 }

// skipDamage returns the packets before a position, with the damage that starts there.
func (f *framer) skipDamage(at int) chunk {
	from := f.offset + int64(at)
	start, end, ok := frame(f.data, at)
	isCut := start < 0 || ok && int64(end) > f.size-f.offset
	intact := f.take(at, at+1, nil)
	for !f.stopped() {
		more := f.have(3 * searchReach)
		searched := len(f.data)
		if more {
			searched -= 2 * searchReach
		}
		found := findPackets(f.data, searched, f.offset+int64(len(f.data)) == f.size)
		if found >= 0 {
			searched, isCut = found, false
		}
		// The buffer is left to the collector, since its start is lost.
		if f.offset, f.data, f.buffer = f.offset+int64(searched), f.data[searched:], nil; found >= 0 || !more {
			break
		}
	}
	if intact.fault = fmt.Errorf("bytes %d to %d are not packets", from, f.offset); isCut {
		intact.fault = fmt.Errorf("%w within the packet at byte %d", errCut, from)
	}
	return intact
}

// findPackets returns the first position before limit at which sound packets follow
// each other, or -1.
func findPackets(data []byte, limit int, isEnd bool) int {
	const enough = 3
	for from := 0; from < limit; from++ {
		skip := bytes.IndexByte(data[from:limit], byte(packetTag))
		if skip < 0 {
			break
		}
		from += skip
		for at, found := from, 1; ; found++ {
			start, end, ok := frame(data, at)
			if !ok || end > len(data) || !isPlausible(data[start:end], true) {
				break
			}
			if at = end; found == enough || isEnd && end == len(data) || end-from > searchReach/16 && end < len(data) && uint64(data[end]) == packetTag {
				return from
			}
		}
	}
	return -1
}

// Recognises reports whether a file that starts so is a Perfetto trace. The format has
// no magic number, and starts with what is also a newline, so it wants a few kilobytes.
func Recognises(head []byte) bool {
	isText := !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' && r != '\x1b' })
	for at := 0; !isText; {
		start, end, ok := frame(head, at)
		if !ok || end > start {
			return ok && isPlausible(head[start:min(end, len(head))], end <= len(head))
		}
		at = end
	}
	return false
}
