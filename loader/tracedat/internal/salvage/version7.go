package salvage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// Sections is what has been read of a version 7 file.
type Sections struct {
	*container.File
	// Walked is the sections that can be found without the options.
	Walked []container.Section
	// Visited holds the offsets of the options and buffer sections that have been read.
	Visited map[int64]bool
	// ReadOptions reads one options section, and returns the offset of the next.
	ReadOptions func(container.Section) (next int64, err error)
}

// FindLost takes in the sections that the chain of options did not lead to. trace-cmd
// describes a buffer after its data, so a file that ends early has lost that.
func (v *Sections) FindLost(chainIsBroken bool) error {
	isLost := func(s container.Section) bool { return s.IsBuffer() && !v.Visited[s.Offset] }
	if chainIsBroken || slices.ContainsFunc(v.Walked, isLost) {
		for _, s := range v.Walked {
			if s.ID != container.OptionDone || v.Visited[s.Offset] {
				continue
			}
			_, err := v.ReadOptions(s)
			if errors.Is(err, limit.ErrOver) {
				return err
			}
			v.Faults.Note(err)
		}
	}
	var names *lostNames
	for i, s := range v.Walked {
		isLast := i == len(v.Walked)-1
		// Damage to a size can send the walk into the data, where anything may look like a header.
		if !isLast || !v.isData(s.Offset) {
			v.Landmarks = append(v.Landmarks, s.Offset)
		}
		// A recorder fills in the size when it has written the data.
		if !isLost(s) || s.Size == 0 && !isLast {
			continue
		}
		if names == nil {
			names = v.newLostNames()
			v.Buffers = slices.DeleteFunc(v.Buffers, func(b container.Buffer) bool { return b.IsAssumed && s.ID == container.OptionBufferText })
		}
		if err := v.addLost(s, names); err != nil {
			return err
		}
	}
	if !chainIsBroken && len(v.Buffers) == 0 && !slices.ContainsFunc(v.Walked, func(s container.Section) bool { return s.ID == container.OptionStrings }) {
		v.Faults.Note(fmt.Errorf("the file ends at byte %d with no buffer: %w", v.Data.Size(), container.ErrUnfinished))
	}
	return nil
}

// isData reports whether a buffer's description covers an offset.
func (v *Sections) isData(offset int64) bool {
	return slices.ContainsFunc(v.Buffers, func(b container.Buffer) bool {
		return slices.ContainsFunc(b.CPUs, func(cpu container.CPUData) bool { return cpu.Offset <= offset && offset < cpu.End() })
	})
}

func (v *Sections) addLost(s container.Section, names *lostNames) error {
	found := container.Buffer{PageSize: v.PageSize, IsLost: true, IsCut: s.Size == 0 || s.Body()+s.Size > v.Data.Size()}
	if len(v.Buffers) > 0 {
		found.Clock = v.Buffers[0].Clock
	} else if v.Clocks.Multiplier != 0 {
		found.Clock = "tsc2nsec" // The option that lists the clocks can be out of date.
	}
	name, sure := names.of(s)
	found.Name = name
	v.Place(&found, s)
	fault := fmt.Sprintf("stream %s: the data at byte %d has lost its description", cmp.Or(name, container.TopName), s.Offset)
	if s.Size == 0 {
		fault += ", as " + container.ErrUnfinished.Error()
	}
	if !sure {
		fault += "; its name is made up"
	}
	v.Faults.Note(errors.New(fault))
	return v.AddBuffer(found)
}

// lostNames names the buffers that have no description.
type lostNames struct {
	descriptions []byte
	// recorded holds the buffers that the statistics credit with events, in the file's order.
	recorded []string
	taken    map[string]bool
	// first is the offset of the file's first buffer.
	first int64
}

func (v *Sections) newLostNames() *lostNames {
	n := &lostNames{taken: map[string]bool{}, first: v.Walked[slices.IndexFunc(v.Walked, container.Section.IsBuffer)].Offset}
	for _, b := range v.Buffers {
		n.taken[b.Name] = !b.IsAssumed
	}
	for _, stats := range container.ParseStats(v.Stats) {
		if len(stats.CPUs) > 0 {
			n.recorded = append(n.recorded, stats.Name)
		}
	}
	for _, s := range v.Walked {
		if s.ID != container.OptionStrings {
			continue
		}
		d, err := v.Contents(s, "the strings")
		if n.descriptions = append(n.descriptions, d.Bytes(d.Remaining())...); err != nil || len(n.descriptions) > container.MaxTable {
			break
		}
	}
	return n
}

// of asks the section's description, then the statistics, and then takes the first
// buffer for the top one.
func (n *lostNames) of(s container.Section) (name string, sure bool) {
	rest := n.descriptions[min(int64(s.Description), int64(len(n.descriptions))):]
	description, _, _ := bytes.Cut(rest[:min(len(rest), container.MaxName)], []byte{0})
	for len(n.recorded) > 0 && n.taken[n.recorded[0]] {
		n.recorded = n.recorded[1:]
	}
	words := strings.SplitN(string(description)+" ", " ", 3)
	switch sure = true; {
	case len(words) == 3 && words[0] == "buffer":
		name = strings.TrimSuffix(words[2], " ")
	case len(n.recorded) > 0 && s.ID == container.OptionBuffer:
		name = n.recorded[0]
	case s.Offset != n.first || n.taken[""]:
		name, sure = MadeUpName(len(n.taken)), false
	}
	n.taken[name] = true
	return name, sure
}

// MadeUpName names a buffer whose own name is lost.
func MadeUpName(position int) string { return fmt.Sprintf("instance-%d", position) }

// WalkSections lists the sections by stepping over each, which needs no option. With
// search set, it goes on from the next options after a header that is damaged.
func WalkSections(f *container.File, at int64, search bool) (all []container.Section) {
	for from := at; len(all) < container.MaxSections; {
		s, sound := f.SectionAt(at)
		if sound {
			all, at, from = append(all, s), s.Body()+s.Size, s.Body()
			if s.IsBuffer() {
				from = at
			}
			continue
		}
		if !search || at == f.Data.Size() {
			break
		}
		if at, sound = f.Search(from, f.Data.Size(), container.SectionHeaderSize, func(header []byte, offset int64) bool { return startsOptions(f, header, offset) }); !sound {
			break
		}
	}
	return all
}

// startsOptions tells an options section by its header and by the option that ends it.
func startsOptions(f *container.File, header []byte, offset int64) bool {
	const doneSize = container.OptionHeaderSize + 8
	if header[0] != 0 || header[1] != 0 {
		return false
	}
	s, sound := f.ParseSection(header, offset)
	if !sound || s.Flags > container.SectionCompressed || s.Size < doneSize || s.Size > container.MaxTable {
		return false
	}
	if s.Flags == container.SectionCompressed {
		head, sound := f.ChunkAt(s.Body())
		return sound && head.Length() == s.Size
	}
	var done [container.OptionHeaderSize]byte
	n, _ := f.Data.ReadAt(done[:], s.Body()+s.Size-doneSize)
	return n == len(done) && container.OptionID(f.Order.Uint16(done[:])) == container.OptionDone && f.Order.Uint32(done[2:]) == 8
}
