package container

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// A section's header: its size, and its one flag.
const (
	SectionHeaderSize = 16
	SectionCompressed = 1
)

// Section is a part of a version 7 file. Its id is that of the option that points to it.
type Section struct {
	ID    OptionID
	Flags uint16
	// Description is an offset into the strings section.
	Description  uint32
	Offset, Size int64
}

// Body returns the offset after the header.
func (s Section) Body() int64 { return s.Offset + SectionHeaderSize }

// IsBuffer reports whether the section holds events.
func (s Section) IsBuffer() bool { return s.ID == OptionBuffer || s.ID == OptionBufferText }

// ParseSection reports false for bytes that are no section's header.
func (f *File) ParseSection(header []byte, offset int64) (Section, bool) {
	const mostIDs = 1 << 8
	s := Section{
		ID: OptionID(f.Order.Uint16(header)), Flags: f.Order.Uint16(header[2:]), Description: f.Order.Uint32(header[4:]),
		Offset: offset, Size: int64(f.Order.Uint64(header[8:])),
	}
	return s, s.ID < mostIDs && s.Size >= 0 && s.Size < 1<<60 && (s.Size > 0 || s.IsBuffer())
}

// SectionAt is [File.ParseSection] for the bytes at an offset.
func (f *File) SectionAt(offset int64) (Section, bool) {
	var header [SectionHeaderSize]byte
	if n, _ := f.Data.ReadAt(header[:], offset); n < len(header) {
		return Section{}, false
	}
	return f.ParseSection(header[:], offset)
}

// ExpectSection returns the section of some id at an offset. Beside an error it
// returns one that runs to the end of the file, in case only the header is damaged.
func (f *File) ExpectSection(offset int64, id OptionID, part string) (Section, error) {
	s, sound := f.SectionAt(offset)
	if sound && s.ID == id {
		return s, nil
	}
	d := f.DecoderAt(offset, part)
	d.Has(SectionHeaderSize)
	d.Failf("found no header where section %d belongs", id)
	assumed := Section{ID: id, Offset: f.Data.Size()}
	if offset > 0 && offset < f.Data.Size()-SectionHeaderSize {
		assumed.Offset, assumed.Size = offset, f.Data.Size()-offset-SectionHeaderSize
	}
	if _, compressed := f.ChunkAt(assumed.Body()); compressed {
		assumed.Flags = SectionCompressed
	}
	return assumed, d.Err
}

// Contents returns a decoder of as much of a section as can be had, decompressed, and
// why that is not all.
func (f *File) Contents(s Section, part string) (*Decoder, error) {
	end := min(s.Body()+s.Size, f.Data.Size())
	d := newDecoder(io.NewSectionReader(f.Data, 0, end), f.Order, min(s.Body(), end), part)
	if s.Flags&SectionCompressed == 0 || f.Codec == nil {
		return d, nil
	}
	d = f.DecoderAt(s.Body(), part)
	compressed, decompressed := int64(d.Uint32()), int64(d.Uint32())
	if decompressed > MaxSection {
		d.Fail(limit.Over("its size", MaxSection, "bytes"))
	}
	d.Fail(checkTextRatio(decompressed, compressed))
	var data []byte
	if source := d.Bytes(compressed); d.Err == nil {
		var err error
		data, err = f.Codec.Decompress(nil, source, int(decompressed))
		if partial := (*partlyDecompressed)(nil); errors.As(err, &partial) {
			data = partial.start
		}
		d.Offset = s.Offset
		d.Fail(err)
	}
	return f.DecoderOf(data, part).From(s.Offset), d.Err
}

// Search returns the first offset at which some bytes match. It reads little more
// than it passes, so that many short searches cost no more than one long one.
func (f *File) Search(from, end int64, width int, match func(found []byte, offset int64) bool) (int64, bool) {
	var window []byte
	for size := int64(256); from >= 0 && from < end; size = min(2*size, 1<<20) {
		if wanted := min(size, end-from); int64(len(window)) != wanted {
			window = make([]byte, wanted)
		}
		n, _ := f.Data.ReadAt(window, from)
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

// Place puts a buffer in its section.
func (f *File) Place(b *Buffer, s Section) {
	f.Landmarks, b.Start = append(f.Landmarks, s.Offset), s.Body()
	if b.Chunked = s.Flags&SectionCompressed != 0 && f.Codec != nil; !b.Chunked && len(b.CPUs) > 0 {
		// The data tells, in case the flag is damaged.
		_, b.Chunked = f.ChunkAt(b.CPUs[0].Offset + ChunkCountSize)
	}
	if s.ID == OptionBufferText {
		b.Text = &Extent{s.Body(), s.Size}
	}
}

// SectionOf returns the contents of the section that an option points to, and false
// if it points to none.
func (f *File) SectionOf(option Option) (contents []byte, isPointer bool, err error) {
	if f.Version != "7" || len(option.Data) != 8 || option.ID <= OptionBufferText {
		return nil, false, nil
	}
	s, err := f.ExpectSection(int64(f.Order.Uint64(option.Data)), option.ID, fmt.Sprintf("section %d", option.ID))
	if err != nil && option.ID != OptionBTF && option.ID != OptionModules {
		return nil, false, nil
	} else if err != nil {
		return nil, true, err
	}
	d, err := f.Contents(s, fmt.Sprintf("section %d", option.ID))
	contents = d.Bytes(d.Remaining())
	return contents, true, cmp.Or(err, d.Err)
}

// Pointed returns the contents of the section that the first option of an id points to, or nil.
func (f *File) Pointed(id OptionID) []byte {
	for _, option := range f.Options {
		if option.ID == id {
			contents, _, err := f.SectionOf(option)
			f.Faults.Note(err)
			return contents
		}
	}
	return nil
}
