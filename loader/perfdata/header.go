package perfdata

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// A header's size tells a file from what was written to a pipe.
const (
	pipeHeaderSize = 16
	// shortHeaderSize is that of a header with no bitmap of features.
	shortHeaderSize = 72
	fileHeaderSize  = 104
	sectionSize     = 16
)

var errCutShort = errors.New("the file is cut short or damaged")

// section is where the header says that something lies.
type section struct {
	offset, size uint64
}

func (c *cursor) section() section { return section{c.uint64(), c.uint64()} }

func (s section) within(data *io.SectionReader) (*io.SectionReader, error) {
	if size := uint64(data.Size()); s.offset > size || s.size > size-s.offset {
		return nil, fmt.Errorf("%d bytes at byte %d reach past the end at %d: %w", s.size, s.offset, size, errCutShort)
	}
	return io.NewSectionReader(data, int64(s.offset), int64(s.size)), nil
}

func (s section) read(data *io.SectionReader) ([]byte, error) {
	r, err := s.within(data)
	if err != nil {
		return nil, err
	}
	if s.size > maxSection {
		return nil, fmt.Errorf("%d bytes at byte %d are over the limit of %d MiB for a header", s.size, s.offset, maxSection>>20)
	}
	contents := make([]byte, s.size)
	_, err = io.ReadFull(r, contents)
	return contents, err
}

// readHeader returns the part of the file that holds the records.
func (f *File) readHeader(data *io.SectionReader) (*part, error) {
	head, err := section{size: uint64(min(data.Size(), fileHeaderSize))}.read(data)
	if err != nil {
		return nil, err
	}
	c := cursor{rest: head}
	switch string(c.take(1, len(littleMagic))) {
	case littleMagic:
	case bigMagic:
		f.order.big, c.order.big = true, true
	case ancientMagic:
		return nil, errors.New("it is a version 1 perf.data, from before Linux 3.4; tracefin reads version 2")
	default:
		return nil, errors.New("it is not a perf.data")
	}
	size := c.uint64()
	if f.piped = size == pipeHeaderSize; f.piped {
		return &part{data: data, start: pipeHeaderSize, end: data.Size()}, nil
	}
	attrSize, attrs, records, _ := c.uint64(), c.section(), c.section(), c.section()
	var bitmap []byte
	if size != shortHeaderSize {
		bitmap = c.take(4, 8)
	}
	if c.short || size < shortHeaderSize {
		return nil, fmt.Errorf("the perf.data header: %w", errCutShort)
	}
	attrsFault := f.readAttrs(data, attrs, attrSize)
	if attrsFault != nil {
		f.attrs, attrsFault = attrTable{}, fmt.Errorf("the list of events: %w", attrsFault)
	}

	p := &part{data: data, start: int64(min(records.offset, uint64(data.Size()))), end: data.Size()}
	if _, err := records.within(data); err != nil {
		f.coverage.cutShort = true
		f.damage.Note(fmt.Errorf("the records, and the event names and formats after them: %w", err))
	} else if records.size == 0 {
		f.coverage.cutShort = true
		f.damage.Note(errors.New("perf record did not finish the file, so it lacks the event names and formats"))
	} else {
		p.end = p.start + int64(records.size)
		f.readFeatures(data, uint64(p.end), f.featureBits(bitmap))
	}
	if attrsFault != nil && len(f.attrs.all) == 0 {
		return nil, attrsFault
	}
	f.damage.Note(attrsFault)
	return p, nil
}

func (f *File) readAttrs(data *io.SectionReader, where section, size uint64) error {
	if size < minAttrSize+sectionSize || size > maxRecordSize {
		return fmt.Errorf("an entry cannot have %d bytes: %w", size, errCutShort)
	}
	table, err := where.read(data)
	if err != nil {
		return err
	}
	// The lists of ids do not overlap, so together they fit in the file.
	room := uint64(data.Size())
	for ; len(table) >= int(size); table = table[size:] {
		c := cursor{order: f.order, rest: table[size-sectionSize : size]}
		ids, err := c.section().read(data)
		if err != nil {
			return err
		}
		if uint64(len(ids)) > room {
			return errCutShort
		}
		room -= uint64(len(ids))
		if err := f.attrs.add(f.order, table[:size-sectionSize], ids); err != nil {
			return err
		}
	}
	return nil
}

// featureBits returns the first 64 bits of a bitmap made of the recorder's longs,
// whose size no field tells. Every perf writes the host's name, so a big-endian
// bitmap is read in the way that shows that bit.
func (f *File) featureBits(bitmap []byte) uint64 {
	if len(bitmap) == 0 {
		return 0
	}
	word := f.order.uint64(bitmap)
	if swapped := bits.RotateLeft64(word, 32); f.order.big && word&(1<<featureHost) == 0 && swapped&(1<<featureHost) != 0 {
		return swapped
	}
	return word
}

// readFeatures reads a table that has a section for each bit that is set.
func (f *File) readFeatures(data *io.SectionReader, offset, present uint64) {
	table, err := section{offset, sectionSize * uint64(bits.OnesCount64(present))}.read(data)
	if err != nil {
		f.damage.Note(fmt.Errorf("the event names and formats: %w", err))
		return
	}
	for c := (cursor{order: f.order, rest: table}); present != 0; present &= present - 1 {
		id, where := feature(bits.TrailingZeros64(present)), c.section()
		if id == featureTracingData {
			f.readTracingData(data, where)
		} else if name, wanted := featureNames[id]; wanted {
			contents, err := where.read(data)
			if err != nil {
				f.damage.Note(fmt.Errorf("%s: %w", name, err))
				continue
			}
			f.readFeature(id, contents)
		} else if _, err := where.within(data); err != nil && len(f.Damage()) == 0 {
			f.damage.Note(fmt.Errorf("a header that is not needed: %w", err))
		}
	}
}
