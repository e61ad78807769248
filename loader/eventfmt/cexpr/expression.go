package cexpr

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// maxDepth bounds the nesting of the source, and with it the depth of a tree.
const maxDepth = 600

// ParseList parses expressions that are separated by commas.
func ParseList(source string) ([]*Node, error) {
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	var list []*Node
	for !p.done() {
		list = append(list, p.assignment())
		if !p.done() {
			p.expect(",")
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return list, nil
}

// parser descends recursively. The first error empties its input, so every
// caller winds down without a check of its own.
type parser struct {
	tokens []token
	depth  int
	err    error
}

func (p *parser) done() bool { return len(p.tokens) == 0 }

func (p *parser) fail(err error) *Node {
	if p.err == nil {
		p.err = err
	}
	p.tokens = nil
	return &Node{}
}

func (p *parser) peek(ahead int) token {
	if ahead >= len(p.tokens) {
		return token{}
	}
	return p.tokens[ahead]
}

func (p *parser) next() token {
	first := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return first
}

// is reports whether the token is the given mark or keyword.
func (t token) is(text string) bool {
	return t.text == text && (t.kind == markToken || t.kind == nameToken)
}

func (p *parser) accept(text string) bool {
	found := p.peek(0).is(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(fmt.Errorf("expected %q before %q", text, p.peek(0).text))
	}
}

// descend counts one more level and returns the depth for ascend to restore.
func (p *parser) descend() int {
	p.depth++
	if p.depth > maxDepth {
		p.fail(limit.Over("the nesting", maxDepth, "levels"))
	}
	return p.depth - 1
}

func (p *parser) ascend(depth int) { p.depth = depth }

func (p *parser) expression() *Node {
	defer p.ascend(p.depth)
	node := p.assignment()
	for p.accept(",") {
		p.descend()
		node = newNode(Binary, ",", node, p.assignment())
	}
	return node
}

func (p *parser) assignment() *Node {
	defer p.ascend(p.descend())
	node := p.binary(1)
	if p.accept("?") {
		then := node
		if !p.peek(0).is(":") {
			then = p.expression()
		}
		p.expect(":")
		return newNode(Conditional, "", node, then, p.assignment())
	}
	if mark := p.peek(0); mark.kind == markToken && isAssignment(mark.text) {
		p.next()
		return newNode(Assign, mark.text, node, p.assignment())
	}
	return node
}

func precedence(t token) int {
	if t.kind != markToken {
		return 0
	}
	switch t.text {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (p *parser) binary(lowest int) *Node {
	defer p.ascend(p.depth)
	node := p.unary()
	for precedence(p.peek(0)) >= lowest {
		p.descend()
		operator := p.next()
		node = newNode(Binary, operator.text, node, p.binary(precedence(operator)+1))
	}
	return node
}

func (p *parser) unary() *Node {
	defer p.ascend(p.descend())
	first := p.peek(0)
	switch {
	case first.kind == markToken && len(first.text) == 1 && strings.ContainsAny(first.text, "+-~!*&"):
		p.next()
		return newNode(Unary, first.text, p.unary())
	case p.accept("sizeof"):
		if p.peek(0).is("(") && p.startsType(1) {
			return newNode(Unary, "sizeof", p.typeInParentheses())
		}
		return newNode(Unary, "sizeof", p.unary())
	case first.is("(") && p.startsCast():
		return newNode(Cast, "", p.typeInParentheses(), p.unary())
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(node *Node) *Node {
	defer p.ascend(p.depth)
	for {
		switch {
		case p.accept("->"), p.accept("."):
			node = newNode(Member, p.next().text, node)
		case p.accept("["):
			node = newNode(Index, "", node, p.expression())
			p.expect("]")
		default:
			return node
		}
		p.descend()
	}
}

func (p *parser) primary() *Node {
	first := p.next()
	switch {
	case first.kind == numberToken:
		return newNode(Number, first.text)
	case first.kind == charToken && len(first.text) == 1:
		return newNode(Char, first.text)
	case first.kind == stringToken:
		parts := []string{first.text}
		for p.peek(0).kind == stringToken {
			parts = append(parts, p.next().text)
		}
		return newNode(String, strings.Join(parts, ""))
	case first.kind == nameToken && p.accept("("):
		return newNode(Call, first.text, p.items(")")...)
	case first.kind == nameToken:
		return newNode(Name, first.text)
	case first.is("{"):
		return newNode(List, "", p.items("}")...)
	case first.is("("):
		var node *Node
		if p.peek(0).is("{") {
			node = p.statement()
		} else {
			node = p.expression()
		}
		p.expect(")")
		return node
	}
	return p.fail(fmt.Errorf("unexpected %q", first.text))
}

// items parses arguments or initialisers, up to and including the closing mark.
func (p *parser) items(closer string) []*Node {
	var list []*Node
	for !p.done() && !p.peek(0).is(closer) {
		switch {
		case isTypeKeyword(p.peek(0)):
			// Compiler built-ins take types as arguments.
			list = append(list, p.pointers(p.baseType()))
		case p.accept("."):
			member := p.next().text
			p.expect("=")
			list = append(list, newNode(Designated, member, p.assignment()))
		default:
			list = append(list, p.assignment())
		}
		if !p.accept(",") {
			break
		}
	}
	p.expect(closer)
	return list
}
