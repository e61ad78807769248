package cfi

import "encoding/binary"

// Columns is the number of registers that are followed. It holds the general ones of x86-64 and arm64.
const Columns = 33

// Registers holds values by DWARF's numbers. In the zero value none is known.
type Registers struct {
	values [Columns]uint64
	known  uint64
}

// Get reports false if the register's value is not known.
func (r *Registers) Get(column uint64) (uint64, bool) {
	return r.values[column%Columns], column < Columns && r.known&(1<<column) != 0
}

// Set gives a register a value, or else makes it unknown.
func (r *Registers) Set(column uint64, value uint64, known bool) {
	if r.values[column], r.known = value, r.known&^(1<<column); known {
		r.known |= 1 << column
	}
}

// Stack is a copy of the top of a stack.
type Stack struct {
	// Address is that of the first byte.
	Address uint64
	Bytes   []byte
}

// Word reports false for an address outside the copy.
func (s *Stack) Word(address uint64) (uint64, bool) {
	if at := address - s.Address; len(s.Bytes) >= 8 && at <= uint64(len(s.Bytes)-8) {
		return binary.LittleEndian.Uint64(s.Bytes[at:]), true
	}
	return 0, false
}

// Row is the rules for one address.
type Row struct {
	// Signal is set for the frame of a signal, whose caller was interrupted and made no call.
	Signal bool

	cfa          rule
	changed      []rule
	returnColumn int
}

// Step turns a function's registers into its caller's, and returns the address to
// return to. It reports false at the outermost frame, and if something is not known.
func (row *Row) Step(registers *Registers, stackColumn uint64, stack *Stack) (returnAddress uint64, ok bool) {
	before := *registers
	cfa, ok := row.cfa.value(&before, stack, nil)
	if !ok {
		return 0, false
	}
	registers.Set(stackColumn, cfa, true)
	for i := range row.changed {
		r := &row.changed[i]
		// Compilers leave a rule in place after the register was popped, and its slot is then above the top.
		if r.kind == savedAtOffset && cfa+uint64(r.offset) < stack.Address {
			continue
		}
		value, known := r.value(&before, stack, []uint64{cfa})
		registers.Set(uint64(r.column), value, known)
	}
	return registers.Get(uint64(row.returnColumn))
}

// value takes the CFA as a list, which is empty for the CFA's own rule.
func (r *rule) value(registers *Registers, stack *Stack, cfa []uint64) (uint64, bool) {
	switch r.kind {
	case savedAtOffset:
		return stack.Word(cfa[0] + uint64(r.offset))
	case isOffset:
		return cfa[0] + uint64(r.offset), true
	case inRegister:
		value, known := registers.Get(r.source)
		return value + uint64(r.offset), known
	case isExpression:
		return evaluate(r.expression, registers, stack, cfa)
	case savedAtExpression:
		if address, known := evaluate(r.expression, registers, stack, cfa); known {
			return stack.Word(address)
		}
	}
	return 0, false
}
