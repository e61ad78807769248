// Package cfi reads the call frame information of 64-bit little-endian programs,
// which tells for each instruction how to find the caller's registers. The format
// is that of DWARF 5, section 6.4, and of the Linux Standard Base for .eh_frame.
package cfi

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
)

// Table is one .eh_frame or .debug_frame section. It is safe for concurrent use.
type Table struct {
	functions []function
}

// function is a frame description entry.
type function struct {
	start, end   uint64
	common       *common
	instructions reader
}

// common is a common information entry, which many functions share.
type common struct {
	codeFactor   uint64
	dataFactor   int64
	returnColumn uint64
	// encoding is that of the functions' addresses.
	encoding byte
	// augmented is set if a function has extra data, led by its size.
	augmented, signal bool
	instructions      reader
}

// ParseEHFrame reads a section that is linked at an address. It leaves out the entries that it cannot read.
func ParseEHFrame(section []byte, address uint64) *Table {
	return parse(reader{rest: section, address: address}, true)
}

// ParseDebugFrame is [ParseEHFrame] for a .debug_frame section.
func ParseDebugFrame(section []byte) *Table { return parse(reader{rest: section}, false) }

// entry reads the next one up to its id, which for a function leads to its common entry.
func (r *reader) entry(eh bool) (body reader, id uint64, isCommon bool) {
	size, idSize := r.unsigned(4), 4
	if size == math.MaxUint32 {
		if size = r.unsigned(8); !eh {
			idSize = 8
		}
	}
	body = r.part(size)
	id = body.unsigned(idSize)
	if eh {
		return body, id, id == 0
	}
	return body, id, id == math.MaxUint64>>(64-8*idSize)
}

func parse(section reader, eh bool) *Table {
	t, commons := &Table{}, map[uint64]*common{}
	for r := section; len(r.rest) > 0; {
		body, offset, isCommon := r.entry(eh)
		if isCommon || body.failed {
			continue
		}
		if eh {
			offset = body.address - 4 - offset - section.address
		}
		c, seen := commons[offset]
		if !seen {
			at := section
			at.part(offset)
			c = parseCommon(at, eh)
			commons[offset] = c
		}
		if c == nil {
			continue
		}
		start, size := body.pointer(c.encoding), body.pointer(c.encoding&formatMask)
		if c.augmented {
			body.part(body.uleb())
		}
		// The linker gives address 0 to the functions that it dropped.
		if !body.failed && start != 0 && size != 0 {
			t.functions = append(t.functions, function{start, start + size, c, body})
		}
	}
	slices.SortFunc(t.functions, func(a, b function) int { return cmp.Compare(a.start, b.start) })
	return t
}

// parseCommon returns nil for an entry that it does not understand.
func parseCommon(at reader, eh bool) *common {
	r, _, isCommon := at.entry(eh)
	version, augmentation := r.unsigned(1), r.shortText()
	if version >= 4 && (r.unsigned(1) != 8 || r.unsigned(1) != 0) {
		return nil
	}
	c := &common{codeFactor: r.uleb(), dataFactor: r.sleb()}
	if version == 1 {
		c.returnColumn = r.unsigned(1)
	} else {
		c.returnColumn = r.uleb()
	}
	var data reader
	if augmentation, c.augmented = strings.CutPrefix(augmentation, "z"); c.augmented {
		data = r.part(r.uleb())
	}
	for _, letter := range augmentation {
		switch letter {
		case 'R':
			c.encoding = byte(data.unsigned(1))
		case 'L':
			data.unsigned(1)
		case 'P':
			data.pointer(byte(data.unsigned(1)) & formatMask)
		case 'S':
			c.signal = true
		case 'B', 'G': // Arm's signing key and tagged stack, which change no address here.
		default:
			return nil
		}
	}
	if !isCommon || r.failed || data.failed || c.returnColumn >= Columns {
		return nil
	}
	c.instructions = r
	return c
}

// Row returns the rules that hold at an address, or nil if there are none.
func (t *Table) Row(address uint64) *Row {
	i := sort.Search(len(t.functions), func(i int) bool { return t.functions[i].start > address }) - 1
	if i < 0 || address >= t.functions[i].end {
		return nil
	}
	return t.functions[i].rowAt(address)
}
