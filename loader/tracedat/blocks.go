package tracedat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

var errCutShort = errors.New("the file is cut short")

// blockReader yields one CPU's pages, a block of them at a time.
type blockReader interface {
	blocks() int
	// read appends what is intact of a block to dst. packed is scratch space, which is
	// left holding what was unpacked.
	read(block int, dst []byte, packed *[]byte) ([]byte, error)
	// describe says where in the file an offset into a block lies.
	describe(block, offset int) string
}

// holes is a read's error with the offsets in its result at which data is missing.
// Any other error stands for a hole at the end.
type holes struct {
	error
	at []int
}

func (h *holes) Unwrap() error { return h.error }

// holesOf returns the offsets for a read that gave some bytes.
func holesOf(err error, size int) []int {
	if found := (*holes)(nil); errors.As(err, &found) {
		return found.at
	}
	if err != nil {
		return []int{size}
	}
	return nil
}

// withHoleAtEnd adds a fault, if there is one, to a read's error.
func withHoleAtEnd(err, fault error, size int) error {
	if err == nil || fault == nil {
		return cmp.Or(err, fault)
	}
	return &holes{err, append(holesOf(err, size), size)}
}

// newBlockReader returns a reader of what is intact, whose last block tells if that is not all.
func (f *File) newBlockReader(data cpuData, chunked bool, blockSize, pageSize int) blockReader {
	var (
		reader blockReader = &plainReader{blockSize: 1}
		fault  error
	)
	switch {
	case data.apart == nil && data.offset >= f.data.Size() && data.size != 0:
		fault = fmt.Errorf("the data at byte %d: %w", data.offset, errCutShort)
	case data.isDisplaced || data.offset < 0:
		fault = fmt.Errorf("the data cannot lie at byte %d, where it is said to", uint64(data.offset))
	case chunked && data.size != 0:
		reader, fault = f.newChunkReader(data, blockSize, pageSize)
	default:
		reader, fault = f.newPlainReader(data, max(blockSize/pageSize, 1)*pageSize)
	}
	if fault != nil {
		return endsEarly{reader, fault}
	}
	return reader
}

// boundOf returns the offset that some data cannot pass.
func (f *File) boundOf(data cpuData) int64 { return cmp.Or(data.bound, f.data.Size()) }

// endsEarly has a block report why there are no more, so that its lane is marked there.
type endsEarly struct {
	blockReader
	fault error
}

func (r endsEarly) blocks() int { return max(r.blockReader.blocks(), 1) }

func (r endsEarly) read(block int, dst []byte, packed *[]byte) (_ []byte, err error) {
	if block < r.blockReader.blocks() {
		dst, err = r.blockReader.read(block, dst, packed)
	}
	if block == r.blocks()-1 {
		err = withHoleAtEnd(err, r.fault, len(dst))
	}
	return dst, err
}

// plainReader reads pages that are not compressed.
type plainReader struct {
	data      io.ReaderAt
	pages     extent
	blockSize int64
	// within names the file, if it is not the one that was opened.
	within string
}

// newPlainReader reads as much of an extent as is there, and reports if that is not all.
func (f *File) newPlainReader(data cpuData, blockSize int) (*plainReader, error) {
	if data.apart != nil {
		return &plainReader{data.apart.Data, data.extent, int64(blockSize), " of " + data.apart.Name}, nil
	}
	room := f.boundOf(data) - data.offset
	r := &plainReader{data: f.data, pages: extent{data.offset, int64(min(uint64(data.size), uint64(room)))}, blockSize: int64(blockSize)}
	switch {
	case r.pages == data.extent && !data.isCut:
		return r, nil
	case r.pages.end() == f.data.Size():
		return r, fmt.Errorf("the data at byte %d: %w", r.pages.end(), errCutShort)
	}
	return r, fmt.Errorf("the data ends at byte %d, after %d of the stated %d bytes", r.pages.end(), r.pages.size, uint64(data.size))
}

func (r *plainReader) blocks() int { return int((r.pages.size + r.blockSize - 1) / r.blockSize) }

func (r *plainReader) read(block int, dst []byte, _ *[]byte) ([]byte, error) {
	skipped := int64(block) * r.blockSize
	size := int(min(r.blockSize, r.pages.size-skipped))
	dst = slices.Grow(dst, size)
	n, err := r.data.ReadAt(dst[len(dst):len(dst)+size], r.pages.offset+skipped)
	if n < size {
		return dst[:len(dst)+n], fmt.Errorf("the data %s: %w", r.describe(block, n), shortRead(err))
	}
	return dst[:len(dst)+n], nil
}

func (r *plainReader) describe(block, offset int) string {
	return fmt.Sprintf("at byte %d%s", r.pages.offset+int64(block)*r.blockSize+int64(offset), r.within)
}

// shortRead returns the cause of a read that gave too little.
func shortRead(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return errCutShort
	}
	return err
}
