package printfmt

import (
	"bytes"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// Namer appends what an event's text calls the value of one field, or nothing.
type Namer func(dst, payload []byte) []byte

// CompileNames returns, for each of a format's fields, its namer, or nil if the text shows it only
// as a number. Where several conversions name a field, the first counts, with any that adjoin it as "+" does "R".
func CompileNames(source string, fields []field.Field, kernel *Kernel) []Namer {
	namers, words := make([]Namer, len(fields)), make([][]step, len(fields))
	c, adjoining := compiler{kernel: kernel, fields: fields, forNames: true}, -1
	// The conversions before one that cannot be compiled still name their fields.
	_, _ = c.eachConversion(source, func(piece *printf.Piece, compiled step, argument *operand) {
		before := adjoining
		if adjoining = -1; len(c.inputs) != 1 || !c.inputs[0].IsNumber() || c.err != nil {
			return
		}
		i := 0
		for &fields[i].Layout != c.inputs[0] {
			i++
		}
		switch isWords := piece.Spec.Verb == 's' || piece.Spec.Verb == 'c'; {
		case isWords && (namers[i] == nil || before == i && piece.Literal == ""):
			words[i], adjoining = append(words[i], compiled), i
			namers[i] = wordsNamer(words[i])
		case namers[i] == nil && piece.Spec.ShowsSymbol() && argument.field == c.inputs[0]:
			namers[i] = kernel.SymbolNamer(c.inputs[0])
		}
	})
	return namers
}

func wordsNamer(steps []step) Namer {
	return func(dst, payload []byte) []byte {
		start := len(dst)
		for i := range steps {
			s := &steps[i]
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

// SymbolNamer names an address by the symbol that holds it.
func (k *Kernel) SymbolNamer(layout *field.Layout) Namer {
	word := k.Word()
	return func(dst, payload []byte) []byte {
		name, _, _ := k.Symbols.Find(word.Wrap(uint64(layout.Int(payload))))
		return append(dst, name...)
	}
}
