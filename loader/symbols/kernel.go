package symbols

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// KernelName is what perf calls the kernel without its modules.
const KernelName = "[kernel.kallsyms]"

// Kernel is what a trace says of the kernel's code. Any part may be missing.
type Kernel struct {
	Release, BuildID string
	// Anchor is a symbol, and AnchorAddress where it lay, which tells how far KASLR moved the kernel.
	Anchor        string
	AnchorAddress uint64
	// Kallsyms returns the symbols that came with the trace.
	Kallsyms func() []byte
	// Modules holds the path of each module, by its name in brackets.
	Modules map[string]string
}

// kernelSymbols is a vmlinux and some kallsyms, the surest first.
type kernelSymbols struct {
	image *module
	// shift is added to an address in the trace to give the image's.
	shift    uint64
	listings []kernelListing
}

type kernelListing struct {
	shift uint64
	// tables holds the kernel under "", and each module under its name in brackets.
	tables map[string]table
	// bases holds the page that each module starts at.
	bases map[string]uint64
}

func (l *library) findKernel() *kernelSymbols {
	k, told := &kernelSymbols{}, &l.Kernel
	if told.AnchorAddress != 0 {
		found := l.findImage()
		all := l.functionsOf(found)
		if linked := addressOf(all, told.Anchor); linked != 0 {
			functions := newTable(all)
			k.image, k.shift = l.newModule(found), linked-told.AnchorAddress
			k.image.table = func() table { return functions }
		}
	}
	if told.Kallsyms != nil {
		k.add(parseListing(string(told.Kallsyms())), 0)
	}
	for _, path := range l.kernelListings() {
		all := parseListing(l.readText(path))
		switch then := addressOf(all[""], cmp.Or(told.Anchor, "_stext")); {
		case then == 0:
		case told.AnchorAddress != 0:
			k.add(all, then-told.AnchorAddress)
		// With no anchor a listing must be of the same boot, which the linker's never is.
		case !strings.HasPrefix(filepath.Base(path), "System.map") && !slices.Contains(l.savedListings(), path):
			k.add(all, 0)
		}
	}
	return k
}

func (l *library) findImage() (found files) {
	release := filepath.Base(l.Kernel.Release)
	paths := []string{KernelName, "/vmlinux", "/boot/vmlinux-" + release, "/lib/modules/" + release + "/vmlinux", "/lib/modules/" + release + "/build/vmlinux"}
	if l.Kernel.BuildID != "" {
		found.addAll(l.withBuildID(l.Kernel.BuildID, paths...))
	} else if o := cmp.Or(l.named(paths[2]), l.named(paths[1])); o != nil {
		found.add(o)
	}
	return found
}

// SavedKallsyms returns where perf keeps a kernel's symbols, as they were in the first boot that it profiled.
func SavedKallsyms(buildID string) string { return kallsymsIn(buildIDCache(), buildID) }

func kallsymsIn(cache, buildID string) string {
	return filepath.Join(cache, KernelName, buildID, "kallsyms")
}

func (l *library) savedListings() (paths []string) {
	for _, folder := range slices.Concat(l.folders, []string{buildIDCache()}) {
		if isBuildID(l.Kernel.BuildID) {
			paths = append(paths, kallsymsIn(folder, l.Kernel.BuildID))
		}
	}
	return paths
}

func (l *library) kernelListings() []string {
	paths := slices.Concat(l.savedListings(), l.listings)
	for _, folder := range l.folders {
		linked := "System.map-" + filepath.Base(l.Kernel.Release)
		for _, name := range []string{"kallsyms", "proc/kallsyms", linked, "boot/" + linked} {
			paths = append(paths, under(folder, name))
		}
	}
	return paths
}

func (k *kernelSymbols) add(all listing, shift uint64) {
	const pageMask = 4<<10 - 1
	added := kernelListing{shift, map[string]table{}, map[string]uint64{}}
	for name, functions := range all {
		// Of the names of one address, perf shows the last.
		slices.Reverse(functions)
		functions = slices.CompactFunc(functions, func(a, b symbol) bool { return a.start == b.start && a.name != "" })
		// The last function of a module has no symbol after it, and runs at least to the end of its page.
		if name != "" {
			last := slices.MaxFunc(functions, func(a, b symbol) int { return cmp.Compare(a.start, b.start) })
			functions = append(functions, symbol{start: last.start | pageMask + 1})
		}
		if t := newTable(functions); len(t) > 0 {
			added.tables[name], added.bases[name] = t, t[0].start&^pageMask
		}
	}
	if len(added.tables) > 0 {
		k.listings = append(k.listings, added)
	}
}

func (l *library) resolveKernel(frame model.Frame) []model.Symbol {
	k := l.kernel()
	if frame.Module == "" && k.image != nil {
		if found := k.image.resolveInKernel(frame.Address+k.shift, frame); found != nil {
			return found
		}
	}
	if path := l.Kernel.Modules[frame.Module]; path != "" {
		// Debug packages hold a module unpacked.
		path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path, ".xz"), ".zst"), ".gz")
		if found := l.moduleOf(model.Frame{Module: path, BuildID: frame.BuildID}).resolveInKernel(frame.Offset, frame); found != nil {
			return found
		}
	}
	covered := false
	for _, listed := range k.listings {
		found, fits := listed.find(frame, l.Kernel.AnchorAddress == 0)
		if covered = covered || fits; found != nil {
			return []model.Symbol{{Function: demangled(found.name)}}
		}
	}
	if !covered && (frame.Module != "" || k.image == nil) {
		l.noteMissing(cmp.Or(l.Kernel.Modules[frame.Module], frame.Module, KernelName))
	}
	return nil
}

// resolveInKernel allows for interrupts. A kernel stack goes on through them, so an
// address at a function's very start is far more often that than a return address.
func (m *module) resolveInKernel(address uint64, frame model.Frame) []model.Symbol {
	if m.startsFunction(address) {
		return m.resolve(address)
	}
	return m.resolve(address - callSize(frame))
}

// find also reports whether the listing has the frame's module. Each module moves
// on its own, so its symbols are used only if it lay in the same place.
func (k *kernelListing) find(frame model.Frame, unmapped bool) (found *symbol, fits bool) {
	address := frame.Address
	if frame.Module != "" {
		if base, listed := k.bases[frame.Module]; !listed || base != frame.Address-frame.Offset {
			return nil, false
		}
		return k.tables[frame.Module].find(address), true
	}
	if found = k.tables[""].find(address + k.shift); found != nil || !unmapped {
		return found, true
	}
	// A trace with no mappings does not tell that an address is a module's. The nearest start wins.
	for _, t := range k.tables {
		if s := t.find(address); s != nil && (found == nil || s.start > found.start) {
			found = s
		}
	}
	return found, true
}
