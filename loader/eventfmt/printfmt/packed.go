package printfmt

import (
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// Printk makes the text of trace_printk calls, which record the address of
// their format and their arguments packed one after another.
type Printk struct {
	kernel *Kernel
	// rendersPointers says that a "%p" which shows what it points to is recorded as text.
	rendersPointers bool

	once sync.Once
	// formats is not changed once it is filled.
	formats map[uint64]*packedFormat
}

type packedFormat struct {
	source string

	once   sync.Once
	pieces []printf.Piece
	tail   string
}

// NewPrintk returns the trace_printk formats of a kernel. Kernels since 4.16
// render pointers: they record the text of a conversion such as "%pI4".
func NewPrintk(kernel *Kernel, rendersPointers bool) *Printk {
	return &Printk{kernel: kernel, rendersPointers: rendersPointers}
}

func (p *Printk) load() {
	p.formats = map[uint64]*packedFormat{}
	for address, source := range p.kernel.Strings.All() {
		p.formats[address] = &packedFormat{source: source}
	}
}

// Append appends the text of the format at the given address.
func (p *Printk) Append(dst []byte, address uint64, packed []byte) []byte {
	p.once.Do(p.load)
	format := p.formats[address]
	if format == nil {
		return append(printf.AppendHex(append(dst, "(NO FORMAT FOUND at "...), address, 0), ')')
	}
	format.once.Do(func() {
		var err error
		if format.pieces, format.tail, err = printf.Parse(format.source, p.kernel.Machine); err != nil {
			format.tail = format.source
		}
	})
	args := arguments{machine: p.kernel.Machine, data: packed}
	for i := range format.pieces {
		piece := &format.pieces[i]
		dst = p.appendConversion(append(dst, piece.Literal...), &piece.Spec, &args)
	}
	return append(dst, format.tail...)
}

func (p *Printk) appendConversion(dst []byte, spec *printf.Spec, args *arguments) []byte {
	if spec.StarWidth || spec.StarPrecision {
		current := *spec
		if spec.StarWidth {
			current.SetWidth(args.number(ctype.Int()))
		}
		if spec.StarPrecision {
			current.SetPrecision(args.number(ctype.Int()))
		}
		spec = &current
	}
	switch {
	case spec.Verb == 's':
		return spec.Fit(append(dst, args.text()...), len(dst))
	case spec.Verb != 'p':
		return spec.AppendNumber(dst, args.number(spec.Type))
	case spec.Dereferences() && (p.rendersPointers || args.startsWithText()):
		return append(dst, args.text()...)
	}
	return spec.AppendPointer(dst, args.number(spec.Type), p.kernel.Symbols)
}

// arguments reads packed arguments. Those past the end are zero or empty.
type arguments struct {
	machine ctype.Machine
	data    []byte
	at      int
}

// number reads a number, which is aligned to its size but to no more than 4.
func (a *arguments) number(t ctype.Type) uint64 {
	alignment := min(t.Size, 4)
	start := min((a.at+alignment-1)&^(alignment-1), len(a.data))
	a.at = min(start+t.Size, len(a.data))
	return a.machine.Load(a.data[start:], t)
}

func (a *arguments) text() []byte {
	text := field.CString(a.data[a.at:])
	a.at = min(a.at+len(text)+1, len(a.data))
	return text
}

// startsWithText tells rendered text from a pointer, for a kernel whose version
// does not. A kernel address has a byte above ASCII.
func (a *arguments) startsWithText() bool {
	text := field.CString(a.data[a.at:])
	for _, b := range text {
		if b < ' ' || b > '~' {
			return false
		}
	}
	return len(text) > 0
}
