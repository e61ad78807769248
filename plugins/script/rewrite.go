package script

import (
	"fmt"
	"reflect"

	"go.starlark.net/syntax"
)

// Starlark counts steps, but one step can ask for any amount of memory, and the
// interpreter has no hook for that. So a script is rewritten before it is compiled,
// to pass whatever can make a large value through one of the [guards]:
//
//	x + y         x + $plus(y)
//	x[a:b]        $made(x[a:b])
//	x.join        $method(x.join)
//	f(*x)         f(*$spread(x))
//	[x for …]     $built($building(), [$item(x) for …])
//
// No script can spell those names.

// maxNesting keeps the compiler, which recurses, off a chain such as 1+1+1+….
const maxNesting = 2000

func rewrite(file *syntax.File) error {
	w := rewriter{at: syntax.MakePosition(&file.Path, 1, 1)}
	w.walk(reflect.ValueOf(file.Stmts), 0)
	return w.err
}

// rewriter holds its first error.
type rewriter struct {
	// at is the place of the latest name, which is near enough for an error.
	at  syntax.Position
	err error
}

// walk rewrites all below a part of the tree, and then that. [syntax.Walk] cannot replace nodes.
func (w *rewriter) walk(part reflect.Value, depth int) {
	switch {
	case w.err != nil:
	case part.Kind() == reflect.Slice:
		for i := range part.Len() {
			w.walk(part.Index(i), depth)
		}
	case part.CanInterface():
		node, isNode := part.Interface().(syntax.Node)
		if !isNode || reflect.ValueOf(node).IsNil() {
			return
		}
		if name, isName := node.(*syntax.Ident); isName {
			w.at = name.NamePos
		}
		if depth > maxNesting {
			w.err = errorAt(w.at, fmt.Sprintf("a statement may not nest or chain more than %d deep", maxNesting))
		}
		fields := reflect.ValueOf(node).Elem()
		for i := range fields.NumField() {
			if field := fields.Field(i); field.Kind() == reflect.Slice || field.Kind() == reflect.Interface {
				w.walk(field, depth+1)
			}
		}
		if replacement := guarded(node); replacement != nil {
			part.Set(reflect.ValueOf(replacement))
		}
	}
}

// guarded changes a node in place, or returns what is to stand for it.
func guarded(node syntax.Node) syntax.Expr {
	switch node := node.(type) {
	case *syntax.BinaryExpr:
		if guardOperand(&node.Op, node.OpPos, &node.Y); node.Op == syntax.PIPE {
			return callOf("$made", node.OpPos, node)
		}
	case *syntax.AssignStmt:
		guardOperand(&node.Op, node.OpPos, &node.RHS)
	case *syntax.SliceExpr:
		return callOf("$made", node.Lbrack, node)
	case *syntax.DotExpr:
		if methodCosts[node.Name.Name] != nil {
			return callOf("$method", node.Dot, node)
		}
	case *syntax.CallExpr:
		for _, arg := range node.Args {
			if spread, ok := arg.(*syntax.UnaryExpr); ok && spread.Op == syntax.STAR {
				spread.X = callOf("$spread", spread.OpPos, spread.X)
			}
		}
	case *syntax.Comprehension:
		if entry, ok := node.Body.(*syntax.DictEntry); ok {
			entry.Key, entry.Value = callOf("$item", node.Lbrack, entry.Key), callOf("$item", node.Lbrack, entry.Value)
		} else {
			node.Body = callOf("$item", node.Lbrack, node.Body)
		}
		return callOf("$built", node.Lbrack, callOf("$building", node.Lbrack), node)
	}
	return nil
}

// guardOperand wraps an operator's right side in an [operand], which is then asked
// for the result. A string would format one and not ask it, so % is carried by *.
func guardOperand(op *syntax.Token, at syntax.Position, right *syntax.Expr) {
	literal, isLiteral := (*right).(*syntax.Literal)
	isNumber := isLiteral && (literal.Token == syntax.INT || literal.Token == syntax.FLOAT)
	switch {
	case *op == syntax.PLUS && !isNumber:
		*right = callOf("$plus", at, *right)
	case *op == syntax.PLUS_EQ && !isNumber:
		*right = callOf("$extend", at, *right)
	case *op == syntax.STAR || *op == syntax.STAR_EQ:
		*right = callOf("$times", at, *right)
	case *op == syntax.PERCENT:
		*op, *right = syntax.STAR, callOf("$percent", at, *right)
	case *op == syntax.PERCENT_EQ:
		*op, *right = syntax.STAR_EQ, callOf("$percent", at, *right)
	}
}

func callOf(guard string, at syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: guard}, Lparen: at, Args: args, Rparen: at}
}
