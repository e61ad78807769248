package tracedat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

var errUnfinished = errors.New("the recording was not finished")

// version7 reads the options of a version 7 file, and what they point to.
type version7 struct {
	*File
	// pointers holds where the options say that each header section lies.
	pointers map[optionID]int64
	clock    string
	// visited holds the offsets of the options and buffer sections that have been read.
	visited map[int64]bool
	// walked is the sections that can be found without the options.
	walked []section
}

func (f *File) readVersion7(d *decoder) error {
	compression := d.cString()
	d.cString() // The compression library's version.
	first := d.int64()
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
	v := &version7{File: f, pointers: map[optionID]int64{}, visited: map[int64]bool{}}
	broken := v.followOptions(first)
	if errors.Is(broken, limit.ErrOver) {
		return broken
	}
	v.walked = f.walkSections(d.offset, broken != nil)
	f.damage.Note(broken)
	if err := v.findLost(broken != nil); err != nil {
		return err
	}
	if broken != nil && len(f.buffers) == 0 {
		return broken
	}
	for i := range f.buffers {
		f.buffers[i].clock = cmp.Or(f.buffers[i].clock, v.clock)
	}
	v.readHeaders()
	return nil
}

// followOptions reads the chain of options sections.
func (v *version7) followOptions(next int64) error {
	if next == 0 {
		return fmt.Errorf("the file has no options section: %w", errUnfinished)
	}
	for seen := map[int64]bool{}; next != 0; {
		if seen[next] {
			return fmt.Errorf("the options sections form a loop at byte %d", next)
		}
		if seen[next] = true; len(seen) > maxSections {
			return limit.Over("the chain of options", maxSections, "sections")
		}
		s, err := v.expectSection(next, optionDone, "the options section")
		if err == nil {
			next, err = v.readOptions(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readOptions reads one options section, and returns the offset of the next.
func (v *version7) readOptions(s section) (next int64, err error) {
	v.visited[s.offset], v.landmarks = true, append(v.landmarks, s.offset)
	d, err := v.contents(s, "the options section")
	if s.flags&sectionCompressed != 0 {
		v.optionBytes += d.remaining()
	}
	for err == nil && d.err == nil {
		id := optionID(d.uint16())
		data := v.optionData(d)
		option := v.decoderOf(data, "an option").from(s.offset)
		switch {
		case d.err != nil:
		case id == optionDone && len(data) == 8:
			return option.int64(), nil
		case id == optionBuffer || id == optionBufferText:
			err = v.readBuffer(option, id)
		case id >= optionHeaderInfo && id <= optionCmdlines && len(data) == 8:
			v.pointers[id] = option.int64()
		case id == optionTraceClock:
			v.clock = chosenClock(string(data))
		case id == optionCPUCount && len(data) == 4:
			v.CPUs = max(v.CPUs, option.cpuCount())
			v.damage.Note(option.err)
		default:
			v.readCommonOption(id, data)
		}
	}
	return 0, cmp.Or(err, d.err)
}

// readBuffer reads a buffer's description. One that is damaged is left for scanning to replace.
func (v *version7) readBuffer(option *decoder, id optionID) error {
	option.part = "a buffer description"
	offset := option.int64()
	found := buffer{name: option.cString(), clock: option.cString()}
	if id == optionBuffer {
		found.pageSize = option.pageSize()
		for range option.count(20) {
			data := cpuData{number: option.cpuCount(), extent: extent{option.int64(), option.int64()}}
			if data.size != 0 {
				found.cpus = append(found.cpus, data)
			}
		}
	}
	if option.err != nil {
		v.damage.Note(option.err)
		return nil
	}
	s, err := v.expectSection(offset, id, fmt.Sprintf("buffer %q", cmp.Or(found.name, topName)))
	if err == nil {
		v.visited[offset] = true
		v.place(&found, s)
	} else if id == optionBufferText || len(found.cpus) > 0 {
		v.damage.Note(err)
		found.chunked = v.codec != nil
		if id == optionBufferText {
			found.text, found.isAssumed = &extent{s.body(), 0}, true
		}
	}
	return v.addBuffer(found)
}

// place puts a buffer in its section.
func (v *version7) place(b *buffer, s section) {
	v.landmarks, b.start = append(v.landmarks, s.offset), s.body()
	if b.chunked = s.flags&sectionCompressed != 0 && v.codec != nil; !b.chunked && len(b.cpus) > 0 {
		// The data tells, in case the flag is damaged.
		_, b.chunked = v.chunkAt(b.cpus[0].offset + chunkCountSize)
	}
	if s.id == optionBufferText {
		b.text = &extent{s.body(), s.size}
	}
}
