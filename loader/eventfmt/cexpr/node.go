// Package cexpr parses the C in which the kernel writes print formats:
// expressions, and the few statements that occur inside ({ }).
//
// It has no declarations to go by, so it tells a cast from a name in
// parentheses by what follows.
package cexpr

// Kind says what a [Node] is.
type Kind uint8

// The kinds of node. Each comment gives the use of Text, and then of Args.
const (
	Number      Kind = iota // the literal with its suffix
	Char                    // the character, unescaped
	String                  // adjacent literals, joined and unescaped
	Name                    // the identifier
	Unary                   // the operator or "sizeof"; the operand
	Binary                  // the operator; left, right
	Conditional             // ; condition, then, else
	Cast                    // ; a Type, the operand
	Member                  // the name after "->" or "."; the owner
	Index                   // ; the array, the index
	Call                    // the function; its arguments
	List                    // ; the items between braces
	Designated              // the member in ".member = value"; the value
	Type                    // the words, then " *" for each pointer; the operand of typeof, if any
	Assign                  // the operator, such as "=" or "|="; the target, the value
	Block                   // ; the statements
	Sequence                // ; statements that share the scope around them
	Declare                 // the variable; a Type, and the first value if it has one
	If                      // ; condition, then, else
	Switch                  // ; the value, then the labels and statements of the body
	Case                    // ; the value, or nothing for default
	Break
)

// Node is an expression or a statement. A node's depth is bounded, so it may
// be walked by recursion.
type Node struct {
	Kind Kind
	Text string
	Args []*Node
}

func newNode(kind Kind, text string, args ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Args: args}
}
