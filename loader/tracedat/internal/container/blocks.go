package container

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

var errCutShort = errors.New("the file is cut short")

// BlockReader yields one CPU's pages, a block of them at a time.
type BlockReader interface {
	Blocks() int
	// Read appends what is intact of a block to dst. compressed is scratch space, which is
	// left holding what was decompressed.
	Read(block int, dst []byte, compressed *[]byte) ([]byte, error)
	// Describe says where in the file an offset into a block lies.
	Describe(block, offset int) string
}

// holes is a read's error with the offsets in its result at which data is missing.
// Any other error stands for a hole at the end.
type holes struct {
	error
	at []int
}

func (h *holes) Unwrap() error { return h.error }

// HolesOf returns the offsets for a read that gave some bytes.
func HolesOf(err error, size int) []int {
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
	return &holes{err, append(HolesOf(err, size), size)}
}

// NewBlockReader returns a reader of what is intact, whose last block tells if that is not all.
func (f *File) NewBlockReader(data CPUData, chunked bool, blockSize, pageSize int) BlockReader {
	var (
		reader BlockReader = &plainReader{blockSize: 1}
		fault  error
	)
	switch {
	case data.Apart == nil && data.Offset >= f.Data.Size() && data.Size != 0:
		fault = fmt.Errorf("the data at byte %d: %w", data.Offset, errCutShort)
	case data.IsDisplaced || data.Offset < 0:
		fault = fmt.Errorf("the data cannot lie at byte %d, where it is said to", uint64(data.Offset))
	case chunked && data.Size != 0:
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
func (f *File) boundOf(data CPUData) int64 { return cmp.Or(data.Bound, f.Data.Size()) }

// endsEarly has a block report why there are no more, so that its lane is marked there.
type endsEarly struct {
	BlockReader
	fault error
}

func (r endsEarly) Blocks() int { return max(r.BlockReader.Blocks(), 1) }

func (r endsEarly) Read(block int, dst []byte, compressed *[]byte) (_ []byte, err error) {
	if block < r.BlockReader.Blocks() {
		dst, err = r.BlockReader.Read(block, dst, compressed)
	}
	if block == r.Blocks()-1 {
		err = withHoleAtEnd(err, r.fault, len(dst))
	}
	return dst, err
}

// plainReader reads pages that are not compressed.
type plainReader struct {
	data      io.ReaderAt
	pages     Extent
	blockSize int64
	// within names the file, if it is not the one that was opened.
	within string
}

// newPlainReader reads as much of an extent as is there, and reports if that is not all.
func (f *File) newPlainReader(data CPUData, blockSize int) (*plainReader, error) {
	if data.Apart != nil {
		return &plainReader{data.Apart.Data, data.Extent, int64(blockSize), " of " + data.Apart.Name}, nil
	}
	room := f.boundOf(data) - data.Offset
	r := &plainReader{data: f.Data, pages: Extent{data.Offset, int64(min(uint64(data.Size), uint64(room)))}, blockSize: int64(blockSize)}
	switch {
	case r.pages == data.Extent && !data.IsCut:
		return r, nil
	case r.pages.End() == f.Data.Size():
		return r, fmt.Errorf("the data at byte %d: %w", r.pages.End(), errCutShort)
	}
	return r, fmt.Errorf("the data ends at byte %d, after %d of the stated %d bytes", r.pages.End(), r.pages.Size, uint64(data.Size))
}

func (r *plainReader) Blocks() int { return int((r.pages.Size + r.blockSize - 1) / r.blockSize) }

func (r *plainReader) Read(block int, dst []byte, _ *[]byte) ([]byte, error) {
	skipped := int64(block) * r.blockSize
	size := int(min(r.blockSize, r.pages.Size-skipped))
	dst = slices.Grow(dst, size)
	n, err := r.data.ReadAt(dst[len(dst):len(dst)+size], r.pages.Offset+skipped)
	if n < size {
		return dst[:len(dst)+n], fmt.Errorf("the data %s: %w", r.Describe(block, n), ShortRead(err))
	}
	return dst[:len(dst)+n], nil
}

func (r *plainReader) Describe(block, offset int) string {
	return fmt.Sprintf("at byte %d%s", r.pages.Offset+int64(block)*r.blockSize+int64(offset), r.within)
}

// ShortRead returns the cause of a read that gave too little.
func ShortRead(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return errCutShort
	}
	return err
}

// A block is about 2,500 events: large enough for its summary to be cheap, and
// small enough that one from each lane can be decoded within a frame. A file
// with many lanes gets smaller ones for that reason.
const (
	UsualBlockSize = 160 << 10
	SmallBlockSize = 40 << 10
	ManyLanes      = 48
)

// ChunkPages is the number of pages that are compressed together.
const ChunkPages = 10
