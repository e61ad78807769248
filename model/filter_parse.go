package model

import (
	"errors"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

// maxFilterDepth limits how deep parentheses nest. Nothing else makes a
// filter's tree deeper, so it bounds every recursion over one.
const maxFilterDepth = 100

// maxFilterBytes has room for a list of 40,000 tasks.
const maxFilterBytes = 1 << 20

// filterParser reads this grammar by recursive descent:
//
//	or   = and { "||" and }
//	and  = term { "&&" term }
//	term = { "!" } ( "(" or ")" | name operator value )
type filterParser struct {
	// tokens are those not yet read. They always end with End.
	tokens []filtersyntax.Token
	depth  int
	filter *Filter
	// named holds the members of filter.fields.
	named map[string]bool
}

func (p *filterParser) next() filtersyntax.Token {
	token := p.tokens[0]
	if token.Kind != filtersyntax.End {
		p.tokens = p.tokens[1:]
	}
	return token
}

func (p *filterParser) accept(kind filtersyntax.Kind) bool {
	if p.tokens[0].Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *filterParser) parse() (err error) {
	if p.accept(filtersyntax.End) {
		return nil
	}
	if p.filter.root, err = p.or(); err != nil {
		return err
	}
	if !p.accept(filtersyntax.End) {
		return notAJoin(p.next())
	}
	return nil
}

func (p *filterParser) or() (*filterNode, error) { return p.chain(filtersyntax.Or, p.and) }

func (p *filterParser) and() (*filterNode, error) { return p.chain(filtersyntax.And, p.term) }

func (p *filterParser) chain(join filtersyntax.Kind, operand func() (*filterNode, error)) (*filterNode, error) {
	var terms []*filterNode
	for {
		term, err := operand()
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
		if !p.accept(join) {
			return newFilterChain(terms, join == filtersyntax.Or), nil
		}
	}
}

func (p *filterParser) term() (node *filterNode, err error) {
	negated := false
	for p.accept(filtersyntax.Not) {
		negated = !negated
	}
	if first := p.next(); first.Kind == filtersyntax.Open {
		node, err = p.group(first)
	} else {
		node, err = p.comparison(first)
	}
	if err != nil {
		return nil, err
	}
	node.negated = node.negated != negated
	return node, nil
}

func (p *filterParser) group(open filtersyntax.Token) (*filterNode, error) {
	if p.depth++; p.depth > maxFilterDepth {
		return nil, filterErrorAt(open, "parentheses nest more than %d deep", maxFilterDepth)
	}
	node, err := p.or()
	if err != nil {
		return nil, err
	}
	p.depth--
	switch last := p.next(); last.Kind {
	case filtersyntax.Close:
		return node, nil
	case filtersyntax.End:
		return nil, filterErrorAt(open, "this ( is never closed")
	default:
		return nil, notAJoin(last)
	}
}

func (p *filterParser) comparison(name filtersyntax.Token) (*filterNode, error) {
	if name.Kind != filtersyntax.Word || !filtersyntax.IsName(name.Text) {
		return nil, notAName(name)
	}
	sign, value := p.next(), p.next()
	operator, known := filterOperatorOf(sign)
	if !known {
		return nil, notAnOperator(name, sign)
	}
	if !value.IsValue() {
		return nil, notAValue(sign, value)
	}
	number, err := parseFilterNumber(value.Text)
	if value.Kind == filtersyntax.Word && err != nil && !errors.Is(err, errNotANumber) {
		return nil, filterErrorAt(value, "%s %v; put it in quotes if it is text", value.Text, err)
	}
	c := &filterComparison{operator: operator, text: value.Text, number: number, isNumber: err == nil, hasText: err != nil}
	if !c.isNumber {
		c.fraction, c.isFraction = parseFilterFraction(value.Text)
	}
	c.subject, c.field = p.subject(name.Text)
	switch {
	case operator.isPattern() && len(c.text) > filtersyntax.MaxPattern:
		return nil, filterErrorAt(value, "%v", filtersyntax.ErrLongPattern)
	case operator.needsNumbers() && c.subject.isText():
		return nil, filterErrorAt(sign, "%s is text: compare it with ==, !=, ~ or !~", name.Text)
	case !c.isNumber && (operator == opBits || operator.needsNumbers() && c.subject.isNumber()):
		return nil, filterErrorAt(value, "%s needs a whole number, not %q", sign.Text, value.Text)
	case !c.isNumber && !c.isFraction && operator.needsNumbers():
		return nil, filterErrorAt(value, "%s needs a number, not %q", sign.Text, value.Text)
	case c.subject.isNumber() && !operator.isPattern() && !c.isNumber:
		return nil, notANumber(name, value)
	}
	return newFilterLeaf(c), nil
}

// subject resolves a name, and notes its use in the filter.
func (p *filterParser) subject(name string) (subject filterSubject, field string) {
	switch name {
	case filtersyntax.Event:
		return subjectEvent, ""
	case filtersyntax.Stream:
		return subjectStream, ""
	case filtersyntax.CPU:
		return subjectCPU, ""
	case filtersyntax.PID:
		return subjectPID, ""
	case filtersyntax.Comm:
		p.filter.usesComm = true
		return subjectComm, ""
	}
	field = strings.TrimPrefix(name, filtersyntax.FieldPrefix)
	if !p.named[field] {
		p.named[field], p.filter.fields = true, append(p.filter.fields, field)
	}
	return subjectField, field
}

func filterOperatorOf(token filtersyntax.Token) (operator filterOperator, known bool) {
	if token.Kind == filtersyntax.Operator {
		for i, sign := range [...]string{
			opEqual: "==", opNotEqual: "!=", opMatch: "~", opNotMatch: "!~",
			opLess: "<", opAtMost: "<=", opGreater: ">", opAtLeast: ">=", opBits: "&",
		} {
			if sign == token.Text {
				return filterOperator(i), true
			}
		}
	}
	return 0, false
}
