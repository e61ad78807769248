package script_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/tracefin/tracefin/plugins/script"
)

var hugeOperations = []string{
	"[0] * 1000000000", "1000000000 * 'x'", "b'x' * (1 << 29)", "d = {1: (0,)}; d[1] *= 1000000000",
	"s = 'x'\nwhile True: s += s", "s = [0] * 20000; s += s + s", "s = (0,)\nwhile True: s = s + s", "s = []; s += range(1 << 30)",
	"list(range(1 << 30))", "tuple(range(1 << 30))", "sorted(iterable=range(1 << 30))", "reversed(range(1 << 30))", "set(range(1 << 30))",
	"enumerate(range(1 << 30))", "zip(range(1 << 30))", "max(range(1 << 30))", "all(range(1, 1 << 30))", "len(*range(1 << 30))",
	"list(('x' * 99999).codepoints())", "[].extend(range(1 << 30))", "set().update(range(1 << 30))", "getattr([], 'extend')(range(1 << 30))",
	"s = 'x' * 9999; s.join([''] * 9999)", "s = 'x' * 9999; s.replace('', s)", "s = 'x' * 9999; ('{0}' * 9999).format(s)",
	"s = 'x' * 9999; ('%(s)s' * 9999) % {'s': s}", "s = ['%s']; s[0] %= (['x' * 9999] * 9999,)", "(',' * 99999).split(',')",
	"int('9' * 99999)", "str([[[0] * 999] * 999] * 999)", "print(sep='x' * 9999, *range(9999))", "fail({1: ['x' * 9999] * 9999})",
}

func TestAHugeOperationIsRefusedBeforeItIsMade(t *testing.T) {
	for _, source := range hugeOperations {
		assert.ErrorContains(t, faultOf(t, script.LoadSmall(save(t, source), io.Discard)), "one operation would take more than 512 KiB", source)
	}
}

// expressions each leave a result in x, or fail.
var expressions = []string{
	"x = [1 + 2 * 3 % 4, 7.5 % 2, -7 % 3, 2 * 'ab', [1] * -1, (1,) + (2,), 1.5 * 2, (1 << 70) * 3, b'a' * 2, 6 | 1]",
	"a = [1]; b = a; a += (2, 3); a *= 2; x = [a, b]", "a = (1,); b = a; a += a; x = [a, b]", "a = [1]; a += a; x = a",
	"calls = []\ndef k():\n  calls.append(1)\n  return 0\nd = {0: 17}; d[k()] %= 5; d[k()] *= 3; d[k()] += d[0]; x = [d, calls]",
	"x = '%d %s %r' % (1, 'a', 'b') + '%(a)s' % {'a': [1]}", "x = '%s'; x %= 5",
	"x = {k: [v * k for v in range(3) if v] for k in range(3)} | {9: 'abc'[::-1]}",
	"f = ', '.join; x = [f(['a', 'b']), str(f), type(f), getattr('a b', 'split')(), getattr('', 'no', 3), str(list)]",
	"x = [1]; x.append(x); x = str(x)", "x = [max(*[1, 2]), sorted([2, 1], key=lambda n: -n), zip('ab'.elems(), range(1 << 30)), dict(a=1).items(), zip()]",
	"def f(a, b=1 + 1, *rest, **named): return [a, b, rest, named]\nx = f(1, c=4 * 2, *[2, 3])",
	"x = 1 + 'a'", "x = 'a' + [1]", "x = [1]; x += 1", "x = None % 2", "x = 1 % 0", "x = [] * []", "x = ''.join([1])", "x = list(1)", "x = {}.split",
}

func TestGuardsChangeNoResult(t *testing.T) {
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	for _, source := range expressions {
		source += "\nfail(repr(x))"
		_, want := starlark.ExecFileOptions(options, &starlark.Thread{}, "mine.star", source, nil)
		require.Error(t, want)
		assert.ErrorContains(t, faultOf(t, script.Load(save(t, source))), ": "+want.Error(), source)
	}
}
