// Package eventfmt decodes ftrace events by the formats that the traced kernel
// published. Start with [NewKernel] and [Kernel.Parse].
//
// A [Format] gets its fields from package field and its text from package
// printfmt, which compiles the C that package cexpr parses.
// docs/event-text.md says what is evaluated.
package eventfmt

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/btf"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/printfmt"
	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

// KernelConfig describes a traced machine.
type KernelConfig struct {
	BigEndian bool
	// LongSize is the size of the kernel's long: 4 or 8.
	LongSize int
	// Release is the kernel's version, alone or within the output of uname.
	// It may be empty.
	Release string
	// Kallsyms returns the symbol table. It is called at most once, when a
	// symbol is first needed. It may be nil or return nil.
	Kallsyms func() []byte
	// Printk returns the table of printk formats and strings, likewise.
	Printk func() []byte
	// BTF returns the kernel's type information, likewise. It names the arguments of traced functions.
	BTF func() []byte
	// Fault is told, from any goroutine, of a format that proves to be damaged or
	// over a limit when it is first used. It may be nil.
	Fault func(error)
}

// Kernel is what the formats of one traced machine share.
type Kernel struct {
	target    printfmt.Kernel
	printk    *printfmt.Printk
	version   version
	fault     func(error)
	functions func() *btf.Functions
}

// NewKernel returns the kernel that cfg describes. It reads no table yet.
func NewKernel(cfg KernelConfig) *Kernel {
	machine := ctype.Machine{BigEndian: cfg.BigEndian, LongSize: 8}
	if cfg.LongSize == 4 {
		machine.LongSize = 4
	}
	k := &Kernel{
		target:  printfmt.Kernel{Machine: machine, Symbols: symbols.NewTable(cfg.Kallsyms), Strings: symbols.NewStrings(cfg.Printk)},
		version: parseVersion(cfg.Release),
		fault:   cfg.Fault,
	}
	k.functions = sync.OnceValue(func() *btf.Functions {
		if cfg.BTF == nil {
			return btf.Parse(nil)
		}
		return btf.Parse(cfg.BTF())
	})
	k.printk = printfmt.NewPrintk(&k.target, k.version.known() && !k.version.before(4, 16))
	return k
}

// version is a kernel's first two numbers. One that is not known comes after all others.
type version struct {
	major, minor int
}

func parseVersion(release string) version {
	for word := range strings.FieldsSeq(release) {
		var v version
		if _, err := fmt.Sscanf(word, "%d.%d", &v.major, &v.minor); err == nil {
			return v
		}
	}
	return version{major: math.MaxInt}
}

func (v version) known() bool { return v.major != math.MaxInt }

func (v version) before(major, minor int) bool {
	return v.major < major || v.major == major && v.minor < minor
}
