// Package eventfmt decodes ftrace events from the formats that the traced
// kernel published. Start with [NewKernel] and [Kernel.Parse].
package eventfmt

// KernelConfig describes a traced machine.
type KernelConfig struct {
	BigEndian bool
	// LongSize is the size of the kernel's long: 4 or 8.
	LongSize int
	// Release is the kernel's version as uname gives it, or empty.
	Release string
	// Kallsyms returns the symbol table. It is called at most once, when a
	// symbol is first needed. It may be nil or return nil.
	Kallsyms func() []byte
	// Printk returns the table of printk formats and strings, likewise.
	Printk func() []byte
}

// Kernel is what the formats of one traced machine share.
type Kernel struct {
	config KernelConfig
}

// NewKernel returns the kernel that cfg describes. It reads no table yet.
func NewKernel(cfg KernelConfig) *Kernel {
	return &Kernel{config: cfg}
}
