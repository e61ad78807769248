package tracedat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// findLost takes in the sections that the chain of options did not lead to. trace-cmd
// describes a buffer after its data, so a file that ends early has lost that.
func (v *version7) findLost(chainIsBroken bool) error {
	isLost := func(s section) bool { return s.isBuffer() && !v.visited[s.offset] }
	if chainIsBroken || slices.ContainsFunc(v.walked, isLost) {
		for _, s := range v.walked {
			if s.id != optionDone || v.visited[s.offset] {
				continue
			}
			_, err := v.readOptions(s)
			if errors.Is(err, limit.ErrOver) {
				return err
			}
			v.damage.Note(err)
		}
	}
	var names *lostNames
	for i, s := range v.walked {
		isLast := i == len(v.walked)-1
		// Damage to a size can send the walk into the data, where anything may look like a header.
		if !isLast || !v.isData(s.offset) {
			v.landmarks = append(v.landmarks, s.offset)
		}
		// A recorder fills in the size when it has written the data.
		if !isLost(s) || s.size == 0 && !isLast {
			continue
		}
		if names == nil {
			names = v.newLostNames()
			v.buffers = slices.DeleteFunc(v.buffers, func(b buffer) bool { return b.isAssumed && s.id == optionBufferText })
		}
		if err := v.addLost(s, names); err != nil {
			return err
		}
	}
	if !chainIsBroken && len(v.buffers) == 0 && !slices.ContainsFunc(v.walked, func(s section) bool { return s.id == optionStrings }) {
		v.damage.Note(fmt.Errorf("the file ends at byte %d with no buffer: %w", v.data.Size(), errUnfinished))
	}
	return nil
}

// isData reports whether a buffer's description covers an offset.
func (v *version7) isData(offset int64) bool {
	return slices.ContainsFunc(v.buffers, func(b buffer) bool {
		return slices.ContainsFunc(b.cpus, func(cpu cpuData) bool { return cpu.offset <= offset && offset < cpu.end() })
	})
}

func (v *version7) addLost(s section, names *lostNames) error {
	found := buffer{pageSize: v.PageSize, isLost: true, isCut: s.size == 0 || s.body()+s.size > v.data.Size()}
	if len(v.buffers) > 0 {
		found.clock = v.buffers[0].clock
	} else if v.clocks.multiplier != 0 {
		found.clock = "tsc2nsec" // The option that lists the clocks can be out of date.
	}
	name, sure := names.of(s)
	found.name = name
	v.place(&found, s)
	fault := fmt.Sprintf("stream %s: the data at byte %d has lost its description", cmp.Or(name, topName), s.offset)
	if s.size == 0 {
		fault += ", as " + errUnfinished.Error()
	}
	if !sure {
		fault += "; its name is made up"
	}
	v.damage.Note(errors.New(fault))
	return v.addBuffer(found)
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

func (v *version7) newLostNames() *lostNames {
	n := &lostNames{taken: map[string]bool{}, first: v.walked[slices.IndexFunc(v.walked, section.isBuffer)].offset}
	for _, b := range v.buffers {
		n.taken[b.name] = !b.isAssumed
	}
	for _, stats := range parseStats(v.stats) {
		if len(stats.cpus) > 0 {
			n.recorded = append(n.recorded, stats.name)
		}
	}
	for _, s := range v.walked {
		if s.id != optionStrings {
			continue
		}
		d, err := v.contents(s, "the strings")
		if n.descriptions = append(n.descriptions, d.bytes(d.remaining())...); err != nil || len(n.descriptions) > maxTable {
			break
		}
	}
	return n
}

// of asks the section's description, then the statistics, and then takes the first
// buffer for the top one.
func (n *lostNames) of(s section) (name string, sure bool) {
	rest := n.descriptions[min(int64(s.description), int64(len(n.descriptions))):]
	description, _, _ := bytes.Cut(rest[:min(len(rest), maxName)], []byte{0})
	for len(n.recorded) > 0 && n.taken[n.recorded[0]] {
		n.recorded = n.recorded[1:]
	}
	words := strings.SplitN(string(description)+" ", " ", 3)
	switch sure = true; {
	case len(words) == 3 && words[0] == "buffer":
		name = strings.TrimSuffix(words[2], " ")
	case len(n.recorded) > 0 && s.id == optionBuffer:
		name = n.recorded[0]
	case s.offset != n.first || n.taken[""]:
		name, sure = madeUpName(len(n.taken)), false
	}
	n.taken[name] = true
	return name, sure
}

func madeUpName(position int) string { return fmt.Sprintf("instance-%d", position) }
