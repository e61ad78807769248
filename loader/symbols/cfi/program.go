package cfi

// ruleKind says where a register's value in the caller is. The CFA is the
// stack pointer as it was in the caller.
type ruleKind uint8

const (
	unchanged ruleKind = iota
	undefined
	savedAtOffset     // in memory, at the CFA plus the offset
	isOffset          // the CFA plus the offset
	inRegister        // the source register plus the offset
	savedAtExpression // in memory, at what the expression yields
	isExpression
)

type rule struct {
	kind       ruleKind
	column     uint8
	source     uint64
	offset     int64
	expression []byte
}

type rules struct {
	cfa     rule
	columns [Columns]rule
}

// The instructions. The first three have their operand in the low six bits.
const (
	opAdvance          = 0x40
	opOffset           = 0x80
	opRestore          = 0xc0
	opNop              = 0x00
	opSetLocation      = 0x01
	opAdvance1         = 0x02
	opAdvance2         = 0x03
	opAdvance4         = 0x04
	opOffsetExtended   = 0x05
	opRestoreExtended  = 0x06
	opUndefined        = 0x07
	opSameValue        = 0x08
	opRegister         = 0x09
	opRemember         = 0x0a
	opRecall           = 0x0b
	opCFA              = 0x0c
	opCFARegister      = 0x0d
	opCFAOffset        = 0x0e
	opCFAExpression    = 0x0f
	opExpression       = 0x10
	opOffsetSigned     = 0x11
	opCFASigned        = 0x12
	opCFAOffsetSigned  = 0x13
	opValueOffset      = 0x14
	opValueSigned      = 0x15
	opValueExpression  = 0x16
	opNegateSigningPC  = 0x2c
	opNegateSigning    = 0x2d
	opArgumentsSize    = 0x2e
	opOffsetNegative   = 0x2f
	maxRemembered      = 64
	maxInstructionSize = 1 << 20
)

// program runs a function's instructions.
type program struct {
	*common
	rules
	initial    rules
	remembered []rules
	location   uint64
}

func (f *function) rowAt(address uint64) *Row {
	p := program{common: f.common, location: f.start}
	if !p.run(f.common.instructions, address) {
		return nil
	}
	if p.initial = p.rules; !p.run(f.instructions, address) {
		return nil
	}
	row := &Row{Signal: p.signal, cfa: p.cfa, returnColumn: int(p.returnColumn)}
	for column, r := range p.columns {
		if r.column = uint8(column); r.kind != unchanged {
			row.changed = append(row.changed, r)
		}
	}
	return row
}

// run stops at the first instruction that is for later addresses. It reports false for a fault.
func (p *program) run(r reader, address uint64) bool {
	if len(r.rest) > maxInstructionSize {
		return false
	}
	for len(r.rest) > 0 && p.location <= address {
		switch op := r.unsigned(1); op & 0xc0 {
		case opAdvance:
			p.location += op & 0x3f * p.codeFactor
		case opOffset:
			p.set(op&0x3f, rule{kind: savedAtOffset, offset: int64(r.uleb()) * p.dataFactor})
		case opRestore:
			p.restore(op & 0x3f)
		default:
			p.execute(op, &r)
		}
	}
	return !r.failed
}

// set ignores vector and floating-point registers.
func (p *program) set(column uint64, r rule) {
	if column < Columns {
		p.columns[column] = r
	}
}

func (p *program) restore(column uint64) { p.set(column, p.initial.columns[column%Columns]) }

func (p *program) execute(op uint64, r *reader) {
	switch op {
	case opNop, opNegateSigning, opNegateSigningPC:
	case opArgumentsSize:
		r.uleb()
	case opSetLocation:
		p.location = r.pointer(p.encoding)
	case opAdvance1, opAdvance2, opAdvance4:
		p.location += r.unsigned(1<<(op-opAdvance1)) * p.codeFactor
	case opRemember:
		if p.remembered = append(p.remembered, p.rules); len(p.remembered) > maxRemembered {
			r.fail()
		}
	case opRecall:
		if last := len(p.remembered) - 1; last >= 0 {
			p.rules, p.remembered = p.remembered[last], p.remembered[:last]
		} else {
			r.fail()
		}
	case opCFA:
		p.cfa = rule{kind: inRegister, source: r.uleb(), offset: int64(r.uleb())}
	case opCFASigned:
		p.cfa = rule{kind: inRegister, source: r.uleb(), offset: r.sleb() * p.dataFactor}
	case opCFARegister:
		p.cfa.kind, p.cfa.source = inRegister, r.uleb()
	case opCFAOffset:
		p.cfa.offset = int64(r.uleb())
	case opCFAOffsetSigned:
		p.cfa.offset = r.sleb() * p.dataFactor
	case opCFAExpression:
		p.cfa.kind, p.cfa.expression = isExpression, r.part(r.uleb()).rest
	case opRestoreExtended:
		p.restore(r.uleb())
	default:
		column := r.uleb()
		p.set(column, p.readRule(op, r))
	}
}

func (p *program) readRule(op uint64, r *reader) rule {
	switch op {
	case opSameValue:
	case opUndefined:
		return rule{kind: undefined}
	case opRegister:
		return rule{kind: inRegister, source: r.uleb()}
	case opOffsetExtended:
		return rule{kind: savedAtOffset, offset: int64(r.uleb()) * p.dataFactor}
	case opOffsetNegative:
		return rule{kind: savedAtOffset, offset: -int64(r.uleb()) * p.dataFactor}
	case opOffsetSigned:
		return rule{kind: savedAtOffset, offset: r.sleb() * p.dataFactor}
	case opValueOffset:
		return rule{kind: isOffset, offset: int64(r.uleb()) * p.dataFactor}
	case opValueSigned:
		return rule{kind: isOffset, offset: r.sleb() * p.dataFactor}
	case opExpression:
		return rule{kind: savedAtExpression, expression: r.part(r.uleb()).rest}
	case opValueExpression:
		return rule{kind: isExpression, expression: r.part(r.uleb()).rest}
	default:
		r.fail()
	}
	return rule{}
}
