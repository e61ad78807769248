package printfmt

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/cexpr"
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

// scope is the variables of the statement expressions being compiled.
//
// They need no storage at run time. Statements are carried out here, on
// operands: a variable holds the expression for its value, and where two paths
// meet it holds a choice between theirs.
type scope struct {
	variables []variable
	// readOnly counts the variables of the enclosing statement expressions.
	readOnly int
}

type variable struct {
	name  string
	typ   valueType
	value *operand
}

func (s *scope) find(name string) int {
	for i, v := range slices.Backward(s.variables) {
		if v.name == name {
			return i
		}
	}
	return -1
}

// blockValue compiles ({ … }), whose value is that of its last statement.
func (c *compiler) blockValue(statements []*cexpr.Node) *operand {
	if len(statements) == 0 {
		return c.fail("a statement expression is empty")
	}
	outer := c.scope
	c.readOnly = len(c.variables)
	last := len(statements) - 1
	c.run(statements[:last])
	result := c.expression(statements[last])
	c.scope = outer
	return result
}

// run carries out statements, and reports whether a break ended them.
func (c *compiler) run(statements []*cexpr.Node) bool {
	return slices.ContainsFunc(statements, c.statement)
}

// runBlock is run, with an end to the variables that the statements declare.
func (c *compiler) runBlock(statements ...*cexpr.Node) bool {
	declared := len(c.variables)
	broke := c.run(statements)
	c.variables = c.variables[:declared]
	return broke
}

func (c *compiler) statement(node *cexpr.Node) (broke bool) {
	if !c.spend(1 + len(c.variables)) {
		return true
	}
	switch node.Kind {
	case cexpr.Break:
		return true
	case cexpr.Block:
		return c.runBlock(node.Args...)
	case cexpr.Sequence:
		return c.run(node.Args)
	case cexpr.If:
		return c.ifElse(node.Args[0], node.Args[1], node.Args[2])
	case cexpr.Switch:
		c.switchCases(node.Args[0], node.Args[1:])
	case cexpr.Declare:
		c.declare(node)
	case cexpr.Assign:
		c.assign(node.Text, node.Args[0], node.Args[1])
	case cexpr.Case, cexpr.Cast:
		// A cast to void only has the compiler check types.
	default:
		if node.Kind != cexpr.Call || !strings.HasPrefix(node.Text, "__compiletime_assert") {
			c.expression(node)
		}
	}
	return false
}

func (c *compiler) declare(node *cexpr.Node) {
	v := variable{name: node.Text, typ: c.typeOf(node.Args[0]), value: constant(ctype.Int(), 0)}
	if len(node.Args) > 1 {
		v.value = c.expression(node.Args[1])
	}
	c.variables = append(c.variables, v)
	c.store(len(c.variables)-1, v.value, v.value.cost)
}

func (c *compiler) assign(operator string, target, source *cexpr.Node) {
	i := c.find(target.Text)
	if target.Kind != cexpr.Name || i < c.readOnly {
		c.fail("only a local variable can be assigned")
		return
	}
	before := c.spent
	value := c.expression(source)
	if operator != "=" {
		value = c.binary(strings.TrimSuffix(operator, "="), c.expression(target), value)
	}
	c.store(i, value, c.spent-before)
}

func (c *compiler) store(i int, value *operand, cost int) {
	stored := *c.cast(value, c.variables[i].typ)
	stored.cost = min(cost+1, maxCost)
	c.variables[i].value = &stored
}

// path returns the variables as the statements would leave them.
func (c *compiler) path(statements ...*cexpr.Node) (after []variable, broke bool) {
	before := c.variables
	c.spend(1 + len(before))
	c.variables = slices.Clone(before)
	broke = c.runBlock(statements...)
	after, c.variables = c.variables, before
	return after, broke
}

// merge returns other, with the values from taken where the condition holds.
func (c *compiler) merge(condition *operand, taken, other []variable) []variable {
	for i := range taken {
		if a, b := taken[i].value, other[i].value; a != b {
			other[i].value = c.choose(c.test(condition), a, b)
			other[i].value.cost = min(1+condition.cost+max(a.cost, b.cost), maxCost)
		}
	}
	return other
}

func (c *compiler) ifElse(condition, then, otherwise *cexpr.Node) (broke bool) {
	taken, broke := c.path(then)
	other, otherBroke := c.path(otherwise)
	if broke != otherBroke {
		c.fail("a break under a condition is not supported")
	}
	// An assertion's condition need not compile, as it changes no variable.
	if !slices.Equal(taken, other) {
		other = c.merge(c.expression(condition), taken, other)
	}
	c.variables = other
	return broke
}

func (c *compiler) switchCases(subject *cexpr.Node, body []*cexpr.Node) {
	result := slices.Clone(c.variables)
	if i := slices.IndexFunc(body, func(n *cexpr.Node) bool { return n.Kind == cexpr.Case && len(n.Args) == 0 }); i >= 0 {
		result, _ = c.path(body[i:]...)
	}
	for i, label := range body {
		if label.Kind == cexpr.Case && len(label.Args) > 0 && c.err == nil {
			taken, _ := c.path(body[i:]...)
			matches := &cexpr.Node{Kind: cexpr.Binary, Text: "==", Args: []*cexpr.Node{subject, label.Args[0]}}
			result = c.merge(c.expression(matches), taken, result)
		}
	}
	c.variables = result
}
