package perfdata

import (
	"cmp"
	"fmt"
	"os"

	kallsyms "github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/loader/symbols"
)

const coreName = symbols.KernelName

// kernelImage is what the file says of the kernel's code.
type kernelImage struct {
	// space holds the kernel, its modules and BPF programs.
	space addressSpace
	// buildID is set if the kernel's own mapping has one.
	buildID string
	// modules holds their paths, by their names in brackets.
	modules map[string]string
	// anchor is a symbol whose address tells where the kernel was loaded.
	anchor        string
	anchorAddress uint64
	// savedSymbols is the path of the symbol table that a folder may hold.
	savedSymbols string
}

func (f *File) kernelBuildID() string { return cmp.Or(f.kernel.buildID, f.buildIDs[coreName]) }

// carriedKallsyms returns the kernel's symbols if they came with the recording. Only an old perf puts them in the file.
func (f *File) carriedKallsyms() []byte {
	if text := f.readTable(f.tracing.Kallsyms); len(text) > 0 {
		return text
	}
	return readSymbols(f.kernel.savedSymbols)
}

// cachedKallsyms returns the symbols that perf saved by build id under the user's home, or nil.
func (f *File) cachedKallsyms() []byte {
	if f.kernelBuildID() == "" {
		return nil
	}
	return f.kernel.relocate(readSymbols(symbols.SavedKallsyms(f.kernelBuildID())))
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
	then := kallsyms.NewTable(func() []byte { return text }).Address(k.anchor)
	if then == 0 || k.anchorAddress == 0 {
		return nil
	}
	for line := range kallsyms.Lines(text) {
		if line.Address >= then && !line.InModule {
			moved = fmt.Appendf(moved, "%x %c %s\n", line.Address-then+k.anchorAddress, line.Kind, line.Name)
		}
	}
	return moved
}
