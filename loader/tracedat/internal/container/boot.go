package container

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

// A persistent ring buffer outlives a reboot, and the kernel and its modules then lie
// at other addresses than its events hold. The recorder stores the buffer's
// last_boot_info, which gives the old places, and /proc/modules, which gives the new.

// MachineAt returns the machine as it was in the boot that one of LastBoots describes.
// What cannot be placed is left out, and so are the names of the later boot's tasks.
func (f *File) MachineAt(lastBoot string) Metadata {
	machine := f.Metadata
	if lastBoot == "" {
		return machine
	}
	kallsyms, printk := sync.OnceValue(f.OptionalTable(f.Kallsyms)), f.OptionalTable(f.Printk)
	moves := sync.OnceValue(func() moves { return newMoves(lastBoot, kallsyms(), f.Pointed(OptionModules)) })
	machine.Cmdlines, machine.Processes, machine.Mappings = nil, nil, nil
	machine.Kallsyms = func() ([]byte, error) { return moves().kallsyms(kallsyms()), nil }
	machine.Printk = func() ([]byte, error) { return moves().printk(printk()), nil }
	return machine
}

// moves holds what to add to an address of the later boot to get that of the earlier.
type moves struct {
	// by is indexed by a module's name, and by "" for the kernel.
	by map[string]uint64
	// loaded holds the modules of the later boot, in the order of their addresses.
	loaded []module
}

type module struct {
	name       string
	start, end uint64
}

func newMoves(lastBoot string, kallsyms, modules []byte) moves {
	m, now := moves{by: map[string]uint64{}}, map[string]uint64{}
	for line := range symbols.Lines(kallsyms) {
		if !line.InModule && string(line.Name) == "_text" {
			now[""] = line.Address
		}
	}
	for line := range strings.Lines(string(modules)) {
		// The name, size, use count, users, state and address.
		if words := strings.Fields(line); len(words) >= 6 {
			size, _ := strconv.ParseUint(words[1], 10, 64)
			now[words[0]], _ = strconv.ParseUint(words[5], 0, 64)
			m.loaded = append(m.loaded, module{words[0], now[words[0]], now[words[0]] + size})
		}
	}
	slices.SortFunc(m.loaded, func(a, b module) int { return cmp.Compare(a.start, b.start) })
	for line := range strings.Lines(lastBoot) {
		// Linux 6.12 to 6.14 give the distance, and later ones an address and a name.
		if distance, found := strings.CutPrefix(line, "text delta:"); found {
			if n, err := strconv.ParseInt(strings.TrimSpace(distance), 10, 64); err == nil {
				m.by[""] = uint64(-n)
			}
		} else if words := strings.Fields(line); len(words) == 2 {
			name := strings.TrimPrefix(words[1], "[kernel]")
			if then, err := strconv.ParseUint(words[0], 16, 64); err == nil && then != 0 && now[name] != 0 {
				m.by[name] = then - now[name]
			}
		}
	}
	return m
}

func (m moves) kallsyms(text []byte) (moved []byte) {
	for line := range symbols.Lines(text) {
		_, module, _ := bytes.Cut(line.Text, []byte("["))
		module, _, _ = bytes.Cut(module, []byte("]"))
		// The per-CPU variables that lead the table on x86 have offsets, which do not move.
		if by, known := m.by[string(module)]; known && line.Address >= 1<<24 {
			moved = fmt.Appendf(moved, "%x%s", line.Address+by, line.Text[bytes.IndexByte(line.Text, ' '):])
		}
	}
	return moved
}

func (m moves) printk(text []byte) (moved []byte) {
	for line := range bytes.Lines(text) {
		number, rest, _ := bytes.Cut(line, []byte(" "))
		address, err := strconv.ParseUint(string(number), 0, 64)
		if by, known := m.by[m.ownerOf(address)]; known && err == nil {
			moved = fmt.Appendf(moved, "%#x %s", address+by, rest)
		}
	}
	return moved
}

// ownerOf returns the module that holds an address, or "" for the kernel.
func (m moves) ownerOf(address uint64) string {
	after := sort.Search(len(m.loaded), func(i int) bool { return m.loaded[i].start > address })
	if after > 0 && address < m.loaded[after-1].end {
		return m.loaded[after-1].name
	}
	return ""
}
