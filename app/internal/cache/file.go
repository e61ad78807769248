package cache

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// An entry's file is its parts one after the other, then a checksum for each chunk of
// each part, and then a footer. Numbers are little-endian.

const (
	indexPart = iota
	tablesPart
	partCount
)

const (
	chunkSize = 256 << 10
	sumSize   = crc32.Size
)

type footer struct {
	Sizes [partCount]int64
	// Key covers the build, and so the file's layout too.
	Key digest
	// Sum is that of the chunks' sums and of the fields above.
	Sum uint32
}

var (
	footerSize = int64(binary.Size(footer{}))
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (f footer) appendTo(sums []byte) []byte {
	data, _ := binary.Append(sums, binary.LittleEndian, f) // Its size is fixed.
	data = data[:len(data)-sumSize]
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

func chunksOf(size int64) int64 { return (size + chunkSize - 1) / chunkSize }

var errTooLarge = errors.New("it does not fit in the cache")

// fileWriter writes the parts of a file.
type fileWriter struct {
	ctx context.Context
	to  io.Writer
	// room is the bytes that may still be written.
	room        int64
	chunk, sums []byte
}

func writeFile(ctx context.Context, to io.Writer, room int64, key digest, parts ...func(io.Writer) error) error {
	w, last := &fileWriter{ctx: ctx, to: to, room: room, chunk: make([]byte, 0, chunkSize)}, footer{Key: key}
	for i, write := range parts {
		before := w.room
		if err := write(w); err != nil {
			return err
		}
		if err := w.flush(); err != nil {
			return err
		}
		last.Sizes[i] = before - w.room
	}
	return w.put(last.appendTo(w.sums))
}

func (w *fileWriter) Write(data []byte) (n int, err error) {
	for n < len(data) && err == nil {
		piece := data[n:min(len(data), n+chunkSize-len(w.chunk))]
		if w.chunk, n = append(w.chunk, piece...), n+len(piece); len(w.chunk) == chunkSize {
			err = w.flush()
		}
	}
	return n, err
}

func (w *fileWriter) flush() error {
	chunk := w.chunk
	if len(chunk) == 0 {
		return nil
	}
	w.chunk, w.sums = chunk[:0], binary.LittleEndian.AppendUint32(w.sums, crc32.Checksum(chunk, castagnoli))
	return w.put(chunk)
}

func (w *fileWriter) put(data []byte) error {
	if w.room -= int64(len(data)); w.room < 0 {
		return errTooLarge
	}
	_, err := w.to.Write(data)
	return errors.Join(err, w.ctx.Err())
}

// savedFile is an entry's file whose footer is intact and has the right key.
type savedFile struct {
	file  *os.File
	sizes [partCount]int64
	sums  []byte
}

// readFooter returns nil for any other file.
func readFooter(file *os.File, size int64, key digest) *savedFile {
	var last footer
	if size < footerSize || binary.Read(io.NewSectionReader(file, size-footerSize, footerSize), binary.LittleEndian, &last) != nil || last.Key != key {
		return nil
	}
	var contents, sums int64
	for _, part := range last.Sizes {
		if part < 0 || part > size {
			return nil
		}
		contents, sums = contents+part, sums+chunksOf(part)*sumSize
	}
	if contents+sums+footerSize != size {
		return nil
	}
	tail := make([]byte, sums+footerSize)
	if _, err := file.ReadAt(tail, contents); err != nil || !bytes.Equal(tail, last.appendTo(slices.Clone(tail[:sums]))) {
		return nil
	}
	return &savedFile{file, last.Sizes, tail[:sums]}
}

// read returns a part, or nil if it is missing or damaged. Checking all of it costs a
// small share of making it, and damage that showed in the middle of an answer could not be undone.
func (f *savedFile) read(ctx context.Context, part int) *io.SectionReader {
	if f == nil || f.sizes[part] == 0 {
		return nil
	}
	start, sums := int64(0), f.sums
	for _, size := range f.sizes[:part] {
		start, sums = start+size, sums[chunksOf(size)*sumSize:]
	}
	var (
		contents     = io.NewSectionReader(f.file, start, f.sizes[part])
		chunks       = chunksOf(contents.Size())
		next, intact atomic.Int64
		workers      sync.WaitGroup
	)
	for range min(int64(runtime.GOMAXPROCS(0)), chunks) {
		workers.Go(func() {
			buffer := make([]byte, min(chunkSize, contents.Size()))
			for i := next.Add(1) - 1; i < chunks && ctx.Err() == nil; i = next.Add(1) - 1 {
				chunk := buffer[:min(chunkSize, contents.Size()-i*chunkSize)]
				if _, err := contents.ReadAt(chunk, i*chunkSize); err != nil || crc32.Checksum(chunk, castagnoli) != binary.LittleEndian.Uint32(sums[i*sumSize:]) {
					return
				}
				intact.Add(1)
			}
		})
	}
	if workers.Wait(); intact.Load() < chunks {
		return nil
	}
	return contents
}
