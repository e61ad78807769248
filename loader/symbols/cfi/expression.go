package cfi

// The operations that compilers, linkers and hand-written assembly use in frames' rules.
const (
	exprDeref     = 0x06
	exprConst1u   = 0x08
	exprConst8s   = 0x0f
	exprConstu    = 0x10
	exprConsts    = 0x11
	exprDup       = 0x12
	exprDrop      = 0x13
	exprAnd       = 0x1a
	exprMinus     = 0x1c
	exprMul       = 0x1e
	exprOr        = 0x21
	exprPlus      = 0x22
	exprPlusConst = 0x23
	exprShl       = 0x24
	exprShr       = 0x25
	exprGe        = 0x2a
	exprLit0      = 0x30
	exprLit31     = 0x4f
	exprBreg0     = 0x70
	exprBreg31    = 0x8f
	exprBregx     = 0x92

	maxExpression = 256
)

// evaluate runs an expression on a stack that starts with some values.
func evaluate(expression []byte, registers *Registers, memory *Stack, initial []uint64) (uint64, bool) {
	r, stack := reader{rest: expression}, append(make([]uint64, 0, 8), initial...)
	if len(expression) > maxExpression {
		return 0, false
	}
	pop := func() (top uint64) {
		if len(stack) == 0 {
			r.fail()
			return 0
		}
		top, stack = stack[len(stack)-1], stack[:len(stack)-1]
		return top
	}
	for len(r.rest) > 0 {
		value, known := uint64(0), true
		switch op := r.unsigned(1); {
		case exprLit0 <= op && op <= exprLit31:
			value = op - exprLit0
		case exprBreg0 <= op && op <= exprBreg31:
			value, known = registers.Get(op - exprBreg0)
			value += uint64(r.sleb())
		case op == exprBregx:
			value, known = registers.Get(r.uleb())
			value += uint64(r.sleb())
		case exprConst1u <= op && op <= exprConst8s && op%2 == 0:
			value = r.unsigned(1 << ((op - exprConst1u) / 2))
		case exprConst1u <= op && op <= exprConst8s:
			value = uint64(r.signed(1 << ((op - exprConst1u) / 2)))
		case op == exprConstu:
			value = r.uleb()
		case op == exprConsts:
			value = uint64(r.sleb())
		case op == exprDeref:
			value, known = memory.Word(pop())
		case op == exprPlusConst:
			value = pop() + r.uleb()
		case op == exprDup:
			value = pop()
			stack = append(stack, value)
		case op == exprDrop:
			pop()
			continue
		default:
			right := pop()
			value, known = binaryOperation(op, pop(), right)
		}
		if !known {
			return 0, false
		}
		stack = append(stack, value)
	}
	result := pop()
	return result, !r.failed
}

func binaryOperation(op, left, right uint64) (result uint64, known bool) {
	switch op {
	case exprAnd:
		return left & right, true
	case exprOr:
		return left | right, true
	case exprPlus:
		return left + right, true
	case exprMinus:
		return left - right, true
	case exprMul:
		return left * right, true
	case exprShl:
		return left << right, true
	case exprShr:
		return left >> right, true
	case exprGe:
		if int64(left) >= int64(right) {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}
