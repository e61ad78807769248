package cexpr

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outline writes a tree as text(argument argument).
func outline(node *Node) string {
	if len(node.Args) == 0 {
		return node.Text
	}
	args := make([]string, len(node.Args))
	for i, arg := range node.Args {
		args[i] = outline(arg)
	}
	return node.Text + "(" + strings.Join(args, ";") + ")"
}

func TestParseList(t *testing.T) {
	for source, want := range map[string]string{
		`a - b - c`:                      "-(-(a;b);c)",
		`a | b & c == d << 1 + e * 2`:    "|(a;&(b;==(c;<<(d;+(1;*(e;2))))))",
		`a & (b | c)`:                    "&(a;|(b;c))",
		`a ? b : c ? d : e`:              "(a;b;(c;d;e))",
		`-(REC)->a[1]`:                   "-((a(REC);1))",
		`(gfp_t)-1`:                      "(gfp_t;-(1))",
		`(count) - 1`:                    "-(count;1)",
		`(mode)1`:                        "(mode;1)",
		`(const struct page * const)a`:   "(struct page *;a)",
		`sizeof(unsigned long) * 8`:      "*(sizeof(unsigned long);8)",
		`"a\x41" "\101\n"`:               "aAA\n",
		`f(a, {1, "x"}, {},)`:            "f(a;(1;x);)",
		`({ int a = 1, *b; a += 2; a;})`: "((a(int;1);b(int *));+=(a;2);a)",
	} {
		nodes, err := ParseList(source)
		require.NoError(t, err, source)
		require.Len(t, nodes, 1, source)
		assert.Equal(t, want, outline(nodes[0]), source)
	}
}

func TestParseListRejects(t *testing.T) {
	for name, source := range map[string]string{
		"open quote":       `"abc`,
		"open parenthesis": `(a`,
		"no operand":       `a +`,
		"loop":             `({ do { } while (1); 0; })`,
		"deep":             strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000),
		"long chain":       "1" + strings.Repeat("+1", 5000),
		"too long":         strings.Repeat("1,", maxTokens),
	} {
		_, err := ParseList(source)
		assert.Error(t, err, name)
	}
}
