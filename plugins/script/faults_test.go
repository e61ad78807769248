package script_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/plugins/script"
)

const spin = "def spin(*_):\n  while True:\n    pass\n"

var faults = []struct{ text, want string }{
	{"x = 1\ndef (", "2: not an identifier"},
	{"x = 1\n# a\x00\nfail()", "2: a script is text, and cannot hold a zero byte"},
	{"\nopen('/etc/passwd')", "2: undefined: open"},
	{"\nload('other.star', 'x')", "2: a script cannot load other files"},
	{"x = " + strings.Repeat("(", 5000), "1: excessive nesting"},
	{"\nx = 1" + strings.Repeat("+1", 5000), "2: a statement may not nest or chain more than 2000 deep"},
	{"\nx = " + strings.Repeat("9", 20001), "2: a number may not have more than 20000 digits"},
	{"first = 1\nfrist\nsecond", "2: undefined: frist (did you mean first?)"},
	{"\nfail('on purpose')", "2: fail: on purpose"},
	{"on('mark', 3)", "1: on: for parameter function: got int, want callable"},
	{"on(3, len)", "1: on: for parameter events: got int, want string"},
	{"\non('mark', len)", "2: len: value of type event has no len"},
	{"\ndef f():\n  pass\non('mark', f)", "2: function f accepts no arguments (1 given)"},
	{"def inner(e):\n  return 1 // e.value\ndef f(e):\n  inner(e)\non('mark', f)", "2: floored division by zero"},
	{"on('mark', lambda e: e.valeu)", "1: mark has no field valeu, only: value (did you mean .value?)"},
	{"on('mark', lambda e: e.pid)", "1: mark has no field pid, only: value; the running task's is common_pid"},
	{"on('mark', lambda e: e['x'])", `1: key "x" not in event`},
	{"on('mark', lambda e: fold('mark'))", "1: fold: call it at the top level"},
	{"on('mark', lambda e: stream.replay('*', len))", "1: replay: call it from a table, a command or an on_end handler"},
	{"on_end(lambda end: stream.replay('*',\n  lambda e: e.nothing))", "2: sched_switch has no field nothing"},
	{"on_end(lambda end: stream.replay('*', str, cpus=['a']))", "1: replay: for parameter cpus"},

	{"\ndecorate('*', lambda e: 3)", "2: lambda returned int, want a string, a decoration or None"},
	{"decorate('*', lambda e: decoration(color='red'))", `1: decoration: for parameter "color": got "red", want a colour`},
	{"derive('*', 'x', lambda e: [])", "1: lambda returned list, want a 64-bit int"},
	{"derive('*', 'x', lambda e: 1 << 64)", "1: lambda returned int, want a 64-bit int"},
	{"derive('*', 'two words', len)", `1: derive: a filter could not name a field "two words"`},
	{"table('t', lambda: [])", "1: lambda returned list, want a grid"},
	{"table('t', lambda: grid(['a'], [[1], [1, 2]]))", "1: grid: row 2 has 2 cells for 1 columns"},
	{"table('t', lambda: grid(['a'], [[{}]]))", "1: grid: row 1: a cell cannot hold a dict"},
	{"table('t', lambda: grid(['a'], ['a']))", "1: grid: row 1: got string, want list"},
	{"table('t', lambda: grid(['a'], [row([1], open=\n  lambda: 1 // 0)]))", "2: floored division by zero"},
	{"command('c', lambda t: ['a', 1])", "1: lambda returned int, want a string, a grid, a place or a list of them"},
	{"lane('l', pid=1, cpu=1)", "1: lane: give a pid or a cpu, not both"},
	{"lane('l', show='always')", `1: lane: show is "always"`},
	{"declare_table('wait', {})", `1: declare_table: table "wait": another table has that name`},
	{"declare_table('t', {})\ndeclare_table('t', {})", `2: declare_table: table "t": another table has that name`},
	{"declare_table('mark', {})", `1: declare_table: table "mark": an event has that name`},
	{"declare_table('a b', {})", `1: declare_table: table "a b": a name has up to 64`},
	{"declare_table('t', {'dur': 'int'})", `1: declare_table: table "t": it has a column dur already`},
	{"declare_table('t', {'n': 'number'})", "1: declare_table: columns maps names to"},
	{"declare_table('t', {'c%d' % i: 'int' for i in range(31)})", `1: declare_table: table "t": it has more than 30 columns`},
	{"declare_table('t', {'n': 'int'}).add(1, n='x')", "1: add: for column n: got string, want int"},
	{"declare_table('t', {'n': 'int'}).add(1, m=1)", "1: add: t has no column m"},
	{"declare_table('t', {}).add(2, 1)", "1: add: a row cannot run from 2 to 1"},
	{"t = declare_table('t', {})\ndecorate('*', lambda e: t.add(1))", "2: add: only handlers and the top level can add a row"},
	{"stream.rows('nothing')", `1: rows: there is no table "nothing"`},
	{"stream.rows('gap', where={'x': 1})", "1: rows: gap has no column x, only: ts, dur"},
	{"stream.scan('gap', print)", "1: scan: call it from a table, a command or an on_end handler"},
	{"param('depth')", "1: param: the script needs --param depth=VALUE"},
	{"lane('l').add(1.5, 2)", "1: add: for parameter start: got float, want int"},
	{"counter('c').set(1, 'high')", "1: set: for parameter level: got string, want a number or None"},

	{"seen = []\ndecorate('*', lambda e: seen.append(e))", "2: append: cannot append to frozen list"},
	{"seen = []\ndecorate('*', seen.append)", "2: append: cannot append to frozen list"},
	{"def make():\n  seen = {}\n  return lambda e: seen.update(a=1)\nderive('*', 'x', make())", "3: update: cannot insert into frozen hash table"},
	{"def t():\n  seen = []\n  return grid(['a'], [row([1], open=lambda: seen.append(1))])\ntable('t', t)", "3: append: cannot append to frozen list"},
	{"def make():\n  seen = []\n  return row([1], open=lambda: seen.append(1))\nkept = make()\ntable('t', lambda: grid(['a'], [kept]))", "3: append: cannot append to frozen list"},
	{"decorate('*', lambda e: lane('l').add(1, 2))", "1: add: only handlers and the top level can change a lane"},
	{"c = counter('c')\ncommand('c', lambda t: c.set(1, 2))", "2: set: only handlers"},
	{"command('c', lambda t: style('s'))", "1: style: only handlers"},

	{"for i in range(99): lane('x' * 99999 + str(i))", "1: one call took more than 200,000 steps"},
	{"for i in range(99): lane('l').add(i, i, label='x' * 99999 + str(i))", "1: one call took more than 200,000 steps"},
	{"def f(e):\n  f(e)\non('mark', f)", "2: function f called recursively"},
	{spin + "spin()", "1: one call took more than 200,000 steps"},
	{spin + "on('mark', spin)", "1: one call took more than 10,000 steps"},
	{spin + "on_end(spin)", "1: one call took more than 200,000 steps"},
	{spin + "decorate('*', spin)", "1: one call took more than 10,000 steps"},
	{spin + "derive('*', 'x', spin)", "1: one call took more than 10,000 steps"},
	{spin + "table('t', spin)", "1: one call took more than 200,000 steps"},
	{spin + "command('c', lambda t: stream.replay('mark', spin))", "1: one call took more than 10,000 steps"},
	{"def f(end):\n  while True: stream.replay('mark', str)\non_end(f)", "2: one call took more than 200,000 steps"},
	{"l = lane('l')\nfor i in range(1000): l.add(i, i + 1)\ndecorate('*', lambda e: str(l.over()))", "3: one call took more than 10,000 steps"},

	{"kept = []\nwhile True: kept.append({})", "2: its values take more than 1.0 MiB"},
	{"kept = {}\non('*', lambda e: kept.update([(e.time, str(e.time) * 5000)]))", "2: its values take more than 1.0 MiB"},
	{"def t():\n  kept = set()\n  for _ in range(99999): kept.add(str(len(kept)) * 100)\ntable('t', t)", "3: its values take more than 1.0 MiB"},
	{"def t():\n  kept = []\n  for i in range(150): stream.replay('*', kept.append)\ntable('t', t)", "3: its values take more than 1.0 MiB"},
	{"x = [{} for i in range(99999)]", "1: its values take more than 1.0 MiB"},
	{"decorate('*', lambda e: ['x' * 99999 for i in range(99)])", "1: its values take more than 1.0 MiB"},
	{"big, kept = [0] * 9999, []\nfor i in range(99): kept.append(big[:])", "2: its values take more than 1.0 MiB"},
	{"n = 3\nwhile True: n *= n", "2: a product may not have more than 65,536 bits"},
	{"t = (1, 1)\nfor i in range(60): t = (t, t)", "1: its values take more than 1.0 MiB"},
}

func TestEveryFaultNamesItsFileAndLine(t *testing.T) {
	for _, fault := range faults {
		assert.ErrorContains(t, faultOf(t, script.LoadSmall(save(t, fault.text), io.Discard)), "mine.star:"+fault.want, fault.text)
	}
}

func TestTheUsualLimits(t *testing.T) {
	assert.ErrorContains(t, faultOf(t, script.Load(save(t, spin+"on('mark', spin)"))), "mine.star:1: one call took more than 1,000,000 steps")
	const endless = "def outer():\n  def inner(e):\n    return inner\n  return inner\nf = outer()"
	assert.ErrorContains(t, faultOf(t, script.Load(save(t, endless))), "mine.star:2: its values nest too deeply, or an inner function refers to itself")
	shared := "t = (1, 1)\nfor i in range(14): t = (t, t)\nt = ('x' * 64, t)\nlong = 'x' * 1000000\nkept = [long] * 1000"
	assert.NoError(t, faultOf(t, script.Load(save(t, shared))), "a long text counts once")
}

func TestEachCallHasItsOwnSteps(t *testing.T) {
	const source = "def work(e):\n  for i in range(1000): pass\non('*', work)\ndecorate('*', work)\ncommand('c', lambda t: stream.replay('*', work))"
	assert.NoError(t, faultOf(t, script.LoadSmall(save(t, source), io.Discard)))
}

type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(text []byte) (int, error) {
	c()
	return len(text), nil
}

func TestCancellingIsNoFault(t *testing.T) {
	for _, work := range []string{"spin()", "[stream.replay('*', str), fail()]"} {
		ctx, cancel := context.WithCancel(t.Context())
		result, _ := host(t, script.LoadSmall(save(t, spin+"table('t', lambda: print() or "+work+")"), cancelOnWrite(cancel)))
		_, err := result.Tables[0].Build(ctx)
		require.ErrorIs(t, err, context.Canceled)
		assert.NoError(t, result.Err())
	}
}
