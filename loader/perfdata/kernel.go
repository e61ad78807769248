package perfdata

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

// coreName is what perf calls the kernel without its modules.
const coreName = "[kernel.kallsyms]"

// buildIDSize is the most that a build id has, and what one has if its size is not told.
const buildIDSize = 20

// kernelImage is what the file says of the kernel's code.
type kernelImage struct {
	// space holds the kernel, its modules and BPF programs.
	space   addressSpace
	buildID string
	// anchor is a symbol whose address tells where the kernel was loaded.
	anchor        string
	anchorAddress uint64
	// savedSymbols is the path of the symbol table that a folder may hold.
	savedSymbols string
}

func (k *kernelImage) readBuildID(r record) {
	const idAt, nameAt = 4, 28
	body := r.body()
	if len(body) < nameAt || r.misc&modeMask != modeKernel || string(untilZero(body[nameAt:])) != coreName {
		return
	}
	size := uint8(buildIDSize)
	if r.misc&miscBuildIDSize != 0 {
		size = body[idAt+buildIDSize]
	}
	k.setBuildID(body[idAt:], size)
}

func (k *kernelImage) setBuildID(id []byte, size uint8) {
	k.buildID = hex.EncodeToString(id[:min(size, buildIDSize)])
}

// kallsyms returns the kernel's symbols, or nil. Only an old perf puts them in
// the file; a newer one saves them by build id under the user's home.
func (f *File) kallsyms() []byte {
	if text := f.readTable(f.tracing.Kallsyms); len(text) > 0 {
		return text
	}
	if text := readSymbols(f.kernel.savedSymbols); len(text) > 0 {
		return text
	}
	cache := os.Getenv("PERF_BUILDID_DIR")
	if home, err := os.UserHomeDir(); cache == "" && err == nil {
		cache = filepath.Join(home, ".debug")
	}
	if cache == "" || f.kernel.buildID == "" {
		return nil
	}
	return f.kernel.relocate(readSymbols(filepath.Join(cache, coreName, f.kernel.buildID, "kallsyms")))
}

// readTable reads one that events can be shown without. read may be nil.
func (f *File) readTable(read func() ([]byte, error)) []byte {
	if read == nil {
		return nil
	}
	text, err := read()
	f.damage.Note(err)
	return text
}

// readSymbols returns nil if there are none to be had: addresses then stay numbers.
func readSymbols(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSection {
		return nil
	}
	text, _ := os.ReadFile(path)
	return text
}

// relocate moves symbols that may be from another boot to where the kernel was
// in this one. It drops those of modules, each of which moves on its own.
func (k *kernelImage) relocate(text []byte) (moved []byte) {
	then := symbols.NewTable(func() []byte { return text }).Address(k.anchor)
	if then == 0 || k.anchorAddress == 0 {
		return nil
	}
	for line := range symbols.Lines(text) {
		if line.Address >= then && !line.InModule {
			moved = fmt.Appendf(moved, "%x %c %s\n", line.Address-then+k.anchorAddress, line.Kind, line.Name)
		}
	}
	return moved
}
