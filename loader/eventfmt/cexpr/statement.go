package cexpr

import "errors"

func (p *parser) statement() *Node {
	defer p.ascend(p.descend())
	switch {
	case p.accept(";"):
		return newNode(Sequence, "")
	case p.accept("{"):
		block := newNode(Block, "")
		for !p.done() && !p.peek(0).is("}") {
			block.Args = append(block.Args, p.statement())
		}
		p.expect("}")
		return block
	case p.accept("if"):
		node := newNode(If, "", p.condition(), p.statement(), newNode(Sequence, ""))
		if p.accept("else") {
			node.Args[2] = p.statement()
		}
		return node
	case p.accept("switch"):
		node := newNode(Switch, "", p.condition())
		if !p.peek(0).is("{") {
			return p.fail(errors.New("a switch has no braces"))
		}
		node.Args = append(node.Args, p.statement().Args...)
		return node
	case p.accept("case"):
		node := newNode(Case, "", p.binary(1))
		p.expect(":")
		return node
	case p.accept("default"):
		p.expect(":")
		return newNode(Case, "")
	case p.accept("break"):
		p.expect(";")
		return newNode(Break, "")
	case p.accept("do"):
		return p.doOnce()
	case p.peek(0).is("extern"), p.peek(0).is("__attribute__"), p.peek(0).is("_Static_assert"):
		// Assertions for the compiler have no bearing on the value.
		for !p.done() && !p.accept(";") {
			p.next()
			p.skipBalanced("(", ")")
		}
		return newNode(Sequence, "")
	case p.startsType(0), p.peek(0).kind == nameToken && p.peek(1).kind == nameToken:
		return p.declarations()
	}
	node := p.expression()
	p.expect(";")
	return node
}

func (p *parser) condition() *Node {
	p.expect("(")
	node := p.expression()
	p.expect(")")
	return node
}

// doOnce parses the rest of "do … while (0);", the only loop that is accepted.
func (p *parser) doOnce() *Node {
	body := p.statement()
	p.expect("while")
	if repeat := p.condition(); repeat.Kind != Number || repeat.Text != "0" {
		return p.fail(errors.New("loops are not supported"))
	}
	p.expect(";")
	// A switch with only a default gives break the same meaning as the loop does.
	return newNode(Switch, "", newNode(Number, "0"), newNode(Case, ""), body)
}

func (p *parser) declarations() *Node {
	base := p.baseType()
	all := newNode(Sequence, "")
	for more := true; more; more = p.accept(",") {
		declared := p.pointers(base)
		variable := newNode(Declare, p.next().text, declared)
		p.skipBalanced("[", "]")
		if p.accept("=") {
			variable.Args = append(variable.Args, p.assignment())
		}
		all.Args = append(all.Args, variable)
	}
	p.expect(";")
	return all
}
