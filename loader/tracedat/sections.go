package tracedat

import (
	"errors"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

const (
	sectionHeaderSize = 16
	sectionCompressed = 1
)

// section is a part of a version 7 file. Its id is that of the option that points to it.
type section struct {
	id    optionID
	flags uint16
	// description is an offset into the strings section.
	description  uint32
	offset, size int64
}

func (s section) body() int64    { return s.offset + sectionHeaderSize }
func (s section) isBuffer() bool { return s.id == optionBuffer || s.id == optionBufferText }

// parseSection reports false for bytes that are no section's header.
func (f *File) parseSection(header []byte, offset int64) (section, bool) {
	const mostIDs = 1 << 8
	s := section{
		id: optionID(f.order.Uint16(header)), flags: f.order.Uint16(header[2:]), description: f.order.Uint32(header[4:]),
		offset: offset, size: int64(f.order.Uint64(header[8:])),
	}
	return s, s.id < mostIDs && s.size >= 0 && s.size < 1<<60 && (s.size > 0 || s.isBuffer())
}

func (f *File) sectionAt(offset int64) (section, bool) {
	var header [sectionHeaderSize]byte
	if n, _ := f.data.ReadAt(header[:], offset); n < len(header) {
		return section{}, false
	}
	return f.parseSection(header[:], offset)
}

// expectSection returns the section of some id at an offset. Beside an error it
// returns one that runs to the end of the file, in case only the header is damaged.
func (f *File) expectSection(offset int64, id optionID, part string) (section, error) {
	s, sound := f.sectionAt(offset)
	if sound && s.id == id {
		return s, nil
	}
	d := f.decoderAt(offset, part)
	d.has(sectionHeaderSize)
	d.failf("found no header where section %d belongs", id)
	assumed := section{id: id, offset: f.data.Size()}
	if offset > 0 && offset < f.data.Size()-sectionHeaderSize {
		assumed.offset, assumed.size = offset, f.data.Size()-offset-sectionHeaderSize
	}
	if _, packed := f.chunkAt(assumed.body()); packed {
		assumed.flags = sectionCompressed
	}
	return assumed, d.err
}

// contents returns a decoder of as much of a section as can be had, unpacked, and
// why that is not all.
func (f *File) contents(s section, part string) (*decoder, error) {
	end := min(s.body()+s.size, f.data.Size())
	d := newDecoder(io.NewSectionReader(f.data, 0, end), f.order, min(s.body(), end), part)
	if s.flags&sectionCompressed == 0 || f.codec == nil {
		return d, nil
	}
	d = f.decoderAt(s.body(), part)
	packed, unpacked := int64(d.uint32()), int64(d.uint32())
	if unpacked > maxSection {
		d.fail(limit.Over("its size", maxSection, "bytes"))
	}
	d.fail(checkTextRatio(unpacked, packed))
	var data []byte
	if source := d.bytes(packed); d.err == nil {
		var err error
		data, err = f.codec.unpack(nil, source, int(unpacked))
		if partial := (*partlyUnpacked)(nil); errors.As(err, &partial) {
			data = partial.start
		}
		d.offset = s.offset
		d.fail(err)
	}
	return f.decoderOf(data, part).from(s.offset), d.err
}

// walkSections lists the sections by stepping over each, which needs no option. With
// search set, it goes on from the next options after a header that is damaged.
func (f *File) walkSections(at int64, search bool) (all []section) {
	for from := at; len(all) < maxSections; {
		s, sound := f.sectionAt(at)
		if sound {
			all, at, from = append(all, s), s.body()+s.size, s.body()
			if s.isBuffer() {
				from = at
			}
			continue
		}
		if !search || at == f.data.Size() {
			break
		}
		if at, sound = f.search(from, f.data.Size(), sectionHeaderSize, f.startsOptions); !sound {
			break
		}
	}
	return all
}

// startsOptions tells an options section by its header and by the option that ends it.
func (f *File) startsOptions(header []byte, offset int64) bool {
	const doneSize = optionHeaderSize + 8
	if header[0] != 0 || header[1] != 0 {
		return false
	}
	s, sound := f.parseSection(header, offset)
	if !sound || s.flags > sectionCompressed || s.size < doneSize || s.size > maxTable {
		return false
	}
	if s.flags == sectionCompressed {
		head, sound := f.chunkAt(s.body())
		return sound && head.length() == s.size
	}
	var done [optionHeaderSize]byte
	n, _ := f.data.ReadAt(done[:], s.body()+s.size-doneSize)
	return n == len(done) && optionID(f.order.Uint16(done[:])) == optionDone && f.order.Uint32(done[2:]) == 8
}

// search returns the first offset at which some bytes match. It reads little more
// than it passes, so that many short searches cost no more than one long one.
func (f *File) search(from, end int64, width int, match func(found []byte, offset int64) bool) (int64, bool) {
	var window []byte
	for size := int64(256); from >= 0 && from < end; size = min(2*size, 1<<20) {
		if wanted := min(size, end-from); int64(len(window)) != wanted {
			window = make([]byte, wanted)
		}
		n, _ := f.data.ReadAt(window, from)
		for i := 0; i+width <= n; i++ {
			if match(window[i:i+width], from+int64(i)) {
				return from + int64(i), true
			}
		}
		if int64(n) < size {
			break
		}
		from += int64(n - width + 1)
	}
	return end, false
}
