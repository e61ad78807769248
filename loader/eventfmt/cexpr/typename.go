package cexpr

import (
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// maxTypeName bounds a name that each variable of a declaration gets a copy of.
const maxTypeName = 256

func isQualifier(t token) bool {
	return t.is("const") || t.is("volatile") || t.is("static") || t.is("extern") || t.is("register")
}

func isBasicType(t token) bool {
	return t.is("unsigned") || t.is("signed") || t.is("char") || t.is("short") || t.is("int") || t.is("long") || t.is("void")
}

func isTag(t token) bool { return t.is("struct") || t.is("union") || t.is("enum") }

func isTypeof(t token) bool { return t.is("typeof") || t.is("__typeof__") || t.is("__typeof") }

func isTypeKeyword(t token) bool {
	return isQualifier(t) || isBasicType(t) || isTag(t) || isTypeof(t)
}

// startsType reports whether the token at the given distance is known to start a type.
func (p *parser) startsType(ahead int) bool {
	t := p.peek(ahead)
	if t.kind != nameToken {
		return false
	}
	anyMachine := ctype.Machine{LongSize: 8}
	return isTypeKeyword(t) || strings.HasSuffix(t.text, "_t") || anyMachine.Named(t.text).Known()
}

// startsCast reports whether the parenthesis that comes next opens a cast.
func (p *parser) startsCast() bool {
	if p.startsType(1) {
		return true
	}
	if p.peek(1).kind != nameToken {
		return false
	}
	ahead := 2
	for p.peek(ahead).is("*") {
		ahead++
	}
	if !p.peek(ahead).is(")") {
		return false
	}
	after := p.peek(ahead + 1)
	startsOperand := after.kind != markToken && after.kind != endToken || after.is("(") || after.is("~") || after.is("!")
	return ahead > 2 || startsOperand
}

func (p *parser) typeInParentheses() *Node {
	p.expect("(")
	node := p.pointers(p.baseType())
	p.expect(")")
	return node
}

// baseType parses a type up to its stars, and drops the qualifiers.
func (p *parser) baseType() *Node {
	defer p.ascend(p.descend())
	node := newNode(Type, "")
	var words []string
	for {
		switch t := p.peek(0); {
		case isQualifier(t):
			p.next()
		case p.accept("__attribute__"):
			p.skipBalanced("(", ")")
		case isTypeof(t):
			words = append(words, p.next().text)
			if p.startsType(1) {
				node.Args = []*Node{p.typeInParentheses()}
				continue
			}
			p.expect("(")
			node.Args = []*Node{p.expression()}
			p.expect(")")
		case isTag(t):
			words = append(words, p.next().text)
			if p.peek(0).kind == nameToken {
				words = append(words, p.next().text)
			}
			p.skipBalanced("{", "}")
		case isBasicType(t), t.kind == nameToken && len(words) == 0:
			words = append(words, p.next().text)
		default:
			if node.Text = strings.Join(words, " "); len(node.Text) > maxTypeName {
				return p.fail(limit.Over("a type's name", maxTypeName, "bytes"))
			}
			return node
		}
	}
}

// pointers returns base with the stars that follow.
func (p *parser) pointers(base *Node) *Node {
	stars := 0
	for p.peek(0).is("*") || isQualifier(p.peek(0)) {
		if p.next().is("*") {
			stars++
		}
	}
	return newNode(Type, base.Text+strings.Repeat(" *", stars), base.Args...)
}

// skipBalanced skips a bracketed group, if one comes next.
func (p *parser) skipBalanced(opener, closer string) {
	if !p.accept(opener) {
		return
	}
	for depth := 1; depth > 0 && !p.done(); {
		if t := p.next(); t.is(opener) {
			depth++
		} else if t.is(closer) {
			depth--
		}
	}
}
