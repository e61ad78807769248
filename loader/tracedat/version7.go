package tracedat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
)

// version7 reads the options of a version 7 file, and what they point to.
type version7 struct {
	*File
	// pointers holds where the options say that each header section lies.
	pointers map[container.OptionID]int64
	clock    string
	// visited holds the offsets of the options and buffer sections that have been read.
	visited map[int64]bool
	// walked is the sections that can be found without the options.
	walked []container.Section
}

func (f *File) readVersion7(d *container.Decoder) error {
	compression := d.CString()
	d.CString() // The compression library's version.
	first := d.Int64()
	if d.Err != nil {
		return d.Err
	}
	var err error
	if f.Codec, err = container.NewCodec(compression); err != nil {
		return err
	}
	if f.Codec != nil {
		f.Compression = compression
	}
	v := &version7{File: f, pointers: map[container.OptionID]int64{}, visited: map[int64]bool{}}
	broken := v.followOptions(first)
	if errors.Is(broken, limit.ErrOver) {
		return broken
	}
	v.walked = salvage.WalkSections(f.File, d.Offset, broken != nil)
	f.Faults.Note(broken)
	found := salvage.Sections{File: f.File, Walked: v.walked, Visited: v.visited, ReadOptions: v.readOptions}
	if err := found.FindLost(broken != nil); err != nil {
		return err
	}
	if broken != nil && len(f.Buffers) == 0 {
		return broken
	}
	for i := range f.Buffers {
		f.Buffers[i].Clock = cmp.Or(f.Buffers[i].Clock, v.clock)
	}
	v.readHeaders()
	return nil
}

// followOptions reads the chain of options sections.
func (v *version7) followOptions(next int64) error {
	if next == 0 {
		return fmt.Errorf("the file has no options section: %w", container.ErrUnfinished)
	}
	for seen := map[int64]bool{}; next != 0; {
		if seen[next] {
			return fmt.Errorf("the options sections form a loop at byte %d", next)
		}
		if seen[next] = true; len(seen) > container.MaxSections {
			return limit.Over("the chain of options", container.MaxSections, "sections")
		}
		s, err := v.ExpectSection(next, container.OptionDone, "the options section")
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
func (v *version7) readOptions(s container.Section) (next int64, err error) {
	v.visited[s.Offset], v.Landmarks = true, append(v.Landmarks, s.Offset)
	d, err := v.Contents(s, "the options section")
	if s.Flags&container.SectionCompressed != 0 {
		v.optionBytes += d.Remaining()
	}
	for err == nil && d.Err == nil {
		id := container.OptionID(d.Uint16())
		data := v.optionData(d)
		option := v.DecoderOf(data, "an option").From(s.Offset)
		switch {
		case d.Err != nil:
		case id == container.OptionDone && len(data) == 8:
			return option.Int64(), nil
		case id == container.OptionBuffer || id == container.OptionBufferText:
			err = v.readBuffer(option, id)
		case id >= container.OptionHeaderInfo && id <= container.OptionCmdlines && len(data) == 8:
			v.pointers[id] = option.Int64()
		case id == container.OptionTraceClock:
			v.clock = chosenClock(string(data))
		case id == container.OptionCPUCount && len(data) == 4:
			v.CPUs = max(v.CPUs, option.CPUCount())
			v.Faults.Note(option.Err)
		default:
			v.readCommonOption(id, data)
		}
	}
	return 0, cmp.Or(err, d.Err)
}

// readBuffer reads a buffer's description. One that is damaged is left for scanning to replace.
func (v *version7) readBuffer(option *container.Decoder, id container.OptionID) error {
	option.Part = "a buffer description"
	offset := option.Int64()
	found := container.Buffer{Name: option.CString(), Clock: option.CString()}
	if id == container.OptionBuffer {
		found.PageSize = option.PageSize()
		for range option.Count(20) {
			data := container.CPUData{Number: option.CPUCount(), Extent: container.Extent{Offset: option.Int64(), Size: option.Int64()}}
			if data.Size != 0 {
				found.CPUs = append(found.CPUs, data)
			}
		}
	}
	if option.Err != nil {
		v.Faults.Note(option.Err)
		return nil
	}
	s, err := v.ExpectSection(offset, id, fmt.Sprintf("buffer %q", cmp.Or(found.Name, container.TopName)))
	if err == nil {
		v.visited[offset] = true
		v.Place(&found, s)
	} else if id == container.OptionBufferText || len(found.CPUs) > 0 {
		v.Faults.Note(err)
		found.Chunked = v.Codec != nil
		if id == container.OptionBufferText {
			found.Text, found.IsAssumed = &container.Extent{Offset: s.Body(), Size: 0}, true
		}
	}
	return v.AddBuffer(found)
}
