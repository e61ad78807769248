package tracedat

import (
	"cmp"
	"errors"
	"fmt"
)

const (
	sectionHeaderSize = 16
	sectionCompressed = 1
)

// version7Options is what the options of a version 7 file say of its layout.
type version7Options struct {
	sections map[optionID]int64
	clock    string
}

func (f *File) readVersion7(d *decoder) error {
	compression := d.cString()
	d.cString() // The compression library's version.
	next := d.int64()
	if d.err != nil {
		return d.err
	}
	var err error
	if f.codec, err = newCodec(compression); err != nil {
		return err
	}
	if f.codec != nil {
		f.compression = compression
	}
	if next == 0 {
		return errors.New("the file has no options section: its recording was not finished")
	}

	options := version7Options{sections: map[optionID]int64{}}
	for seen := map[int64]bool{}; next != 0; {
		if seen[next] {
			f.damage.Note(fmt.Errorf("the options sections form a loop at byte %d", next))
			break
		}
		seen[next] = true
		if next, err = f.readOptions7(next, &options); err != nil {
			if len(f.buffers) == 0 {
				return err
			}
			f.damage.Note(err)
		}
	}
	for i := range f.buffers {
		f.buffers[i].clock = cmp.Or(f.buffers[i].clock, options.clock)
	}
	f.readSections(options.sections)
	return nil
}

// readOptions7 reads one options section, and returns the offset of the next.
func (f *File) readOptions7(offset int64, options *version7Options) (next int64, err error) {
	d := f.section(offset, optionDone, "the options section")
	for d.err == nil && d.remaining() > 0 {
		id := optionID(d.uint16())
		data := d.bytes(int64(d.uint32()))
		option := f.decoderOf(data, "a buffer description")
		switch {
		case d.err != nil:
		case id == optionDone && len(data) == 8:
			return option.int64(), nil
		case id == optionBuffer || id == optionBufferText:
			f.damage.Note(f.readBuffer7(option, id))
		case id >= optionHeaderInfo && id <= optionCmdlines && len(data) == 8:
			options.sections[id] = option.int64()
		case id == optionTraceClock:
			options.clock = chosenClock(string(data))
		case id == optionCPUCount && len(data) == 4:
			f.CPUs = max(f.CPUs, option.cpuCount())
		default:
			f.readCommonOption(id, data)
		}
	}
	return 0, d.err
}

func (f *File) readBuffer7(option *decoder, id optionID) error {
	offset := option.int64()
	found := buffer{name: option.cString(), clock: option.cString()}
	if id == optionBuffer {
		found.pageSize = option.pageSize()
		for range option.count(20) {
			data := cpuData{option.cpuCount(), extent{option.int64(), option.int64()}}
			if data.size != 0 {
				found.cpus = append(found.cpus, data)
			}
		}
	}
	if option.err != nil {
		return option.err
	}
	if id == optionBufferText || len(found.cpus) > 0 {
		d := f.decoderAt(offset, fmt.Sprintf("buffer %q", cmp.Or(found.name, topName)))
		size, compressed := readSectionHeader(d, id)
		if d.err != nil {
			return d.err
		}
		if found.chunked = compressed && f.codec != nil; id == optionBufferText {
			found.text = &extent{d.offset, size}
		}
	}
	f.buffers = append(f.buffers, found)
	return nil
}

func (f *File) readSections(offsets map[optionID]int64) {
	for _, part := range []struct {
		id   optionID
		read func(*decoder)
	}{
		{optionHeaderInfo, f.readPageHeaders}, {optionFtraceFormats, f.readFtraceFormats},
		{optionEventFormats, f.readEventFormats}, {optionCmdlines, f.readCmdlines},
	} {
		if offset, present := offsets[part.id]; present {
			d := f.section(offset, part.id, fmt.Sprintf("the section at byte %d", offset))
			part.read(d)
			f.damage.Note(d.err)
		}
	}
	table := func(id optionID, part string) func() ([]byte, error) {
		offset, present := offsets[id]
		if !present {
			return nil
		}
		return func() ([]byte, error) {
			d := f.section(offset, id, part)
			data := d.bytes(int64(d.uint32()))
			return data, d.err
		}
	}
	f.Kallsyms, f.Printk = table(optionKallsyms, "the symbol table"), table(optionPrintk, "the printk formats")
}

// readSectionHeader checks a section's id, which is that of the option that
// points to it.
func readSectionHeader(d *decoder, want optionID) (size int64, compressed bool) {
	id, flags := optionID(d.uint16()), d.uint16()
	d.uint32() // The description, as an offset into the strings section.
	if size = d.int64(); d.err == nil && id != want {
		d.failf("found section %d where section %d belongs", id, want)
	}
	return size, flags&sectionCompressed != 0
}

// section returns a decoder of a section's contents, unpacked.
func (f *File) section(offset int64, id optionID, part string) *decoder {
	d := f.decoderAt(offset, part)
	size, compressed := readSectionHeader(d, id)
	if compressed && f.codec != nil {
		size = int64(d.uint32())
	}
	var data []byte
	if !compressed || f.codec == nil {
		data = d.bytes(size)
	} else if unpacked, packed := d.uint32(), d.bytes(size); unpacked > maxSection {
		d.failf("its %d bytes are over the limit of %d", unpacked, maxSection)
	} else if d.err == nil {
		var err error
		if data, err = f.codec.unpack(nil, packed, int(unpacked)); err != nil {
			d.failf("%w", err)
		}
	}
	contents := f.decoderOf(data, part)
	contents.err = d.err
	return contents
}
