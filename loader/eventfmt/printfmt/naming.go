package printfmt

import (
	"bytes"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// naming is the conversions that show one number as words, or as a symbol.
type naming struct {
	field *field.Layout
	// steps are adjacent in the text, as "R" and "+" are. A symbol has none.
	steps []step
	// next is the index of the conversion that would continue the steps.
	next int
}

// noteName records a conversion that shows one numeric field by name. Of several, the first counts.
func (p *Program) noteName(index int, piece *printf.Piece, inputs []*field.Layout, argument *operand, s step) {
	if len(inputs) != 1 || !inputs[0].IsNumber() {
		return
	}
	isSymbol := piece.Spec.ShowsSymbol() && argument.field == inputs[0]
	if !isSymbol && piece.Spec.Verb != 's' && piece.Spec.Verb != 'c' {
		return
	}
	switch known := p.namingOf(inputs[0]); {
	case known == nil && isSymbol:
		p.namings = append(p.namings, naming{field: inputs[0]})
	case known == nil:
		p.namings = append(p.namings, naming{field: inputs[0], steps: []step{s}, next: index + 1})
	case known.steps != nil && known.next == index && piece.Literal == "" && !isSymbol:
		known.steps, known.next = append(known.steps, s), index+1
	}
}

func (p *Program) namingOf(layout *field.Layout) *naming {
	for i := range p.namings {
		if p.namings[i].field == layout {
			return &p.namings[i]
		}
	}
	return nil
}

// Namer returns the function that appends what the text calls a field's value, or
// nil if the text shows the field only as a number. The layout is one of those compiled with.
func (p *Program) Namer(layout *field.Layout, kernel *Kernel) func(dst, payload []byte) []byte {
	found := p.namingOf(layout)
	switch {
	case found == nil:
		return nil
	case found.steps == nil:
		return kernel.SymbolNamer(layout)
	}
	return func(dst, payload []byte) []byte {
		start := len(dst)
		for i := range found.steps {
			s := &found.steps[i]
			if n := s.value(payload); s.action == tabulated && n < uint64(len(s.table)) {
				dst = append(dst, s.table[n][:s.table[n].size()]...)
			} else {
				dst = s.text(dst, payload)
			}
		}
		// A value that the format's table lacks is printed as a number, which is no name.
		name := bytes.Trim(dst[start:], " ")
		if bytes.HasPrefix(name, []byte("0x")) {
			return dst[:start]
		}
		return append(dst[:start], name...)
	}
}

// SymbolNamer returns the function that appends the symbol that holds a field's address, if one does.
func (k *Kernel) SymbolNamer(layout *field.Layout) func(dst, payload []byte) []byte {
	word := k.Word()
	return func(dst, payload []byte) []byte {
		name, _, _ := k.Symbols.Find(word.Wrap(uint64(layout.Int(payload))))
		return append(dst, name...)
	}
}
