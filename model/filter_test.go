package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// cannedFields is a decoder whose values do not depend on the payload.
type cannedFields struct {
	model.Decoder
	fields []model.Field
	values []model.Value
}

func (c *cannedFields) Fields() []model.Field                 { return c.fields }
func (c *cannedFields) Value(_ []byte, field int) model.Value { return c.values[field] }

func (c *cannedFields) add(name string, value model.Value) {
	c.fields, c.values = append(c.fields, model.Field{Name: name}), append(c.values, value)
}

func filterSample() *model.Event {
	var c cannedFields
	c.add("next_prio", model.IntValue(120))
	c.add("ret", model.IntValue(-2))
	c.add("least", model.IntValue(math.MinInt64))
	c.add("most", model.UintValue(math.MaxUint64))
	c.add("ip", model.AddressValue(0xffffffffc0001000))
	c.add("comm", model.TextValue([]byte("kworker/0:1")))
	c.add("digits", model.TextValue([]byte("007")))
	c.add("odd", model.TextValue([]byte("a \"b\"\t*\\\xff")))
	c.add("args", model.ArrayValue([]byte{1, 0xff, 9}, model.Element{Kind: model.KindInt, Size: 1}))
	c.add("empty", model.ArrayValue(nil, model.Element{Kind: model.KindInt, Size: 1}))
	c.add("cut", model.Value{})
	c.add("cpu", model.IntValue(7))
	c.add("event", model.TextValue([]byte("own")))
	return &model.Event{CPU: 2, PID: 812, Type: &model.EventType{System: "sched", Name: "sched_switch", Decoder: &c}}
}

func bindFilter(tb testing.TB, text string, e *model.Event) model.BoundFilter {
	tb.Helper()
	filter, err := model.ParseFilter(text)
	require.NoError(tb, err, text)
	return filter.Bind("top", e.CPU, e.Type)
}

func TestFilterResults(t *testing.T) {
	event := filterSample()
	for want, texts := range map[bool][]string{
		true: {
			``, " \n",
			`next_prio==120`, `next_prio == 0x78`, `next_prio == 0170`, `next_prio == 0b1111000`, `next_prio == +120`,
			`next_prio <= 120`, `next_prio >= 120`, `next_prio & 8`, `next_prio == "120"`, `next_prio ~ 1?0`,
			`ret == -2`, `ret<-1`, `ret < 0xFFFFFFFFFFFFFFFF`, `ret & 0x8000000000000000`, `ret != 0xfffffffffffffffe`,
			`least == -9223372036854775808`, `least ~ -9*808`, `most == 18446744073709551615`, `most > -1`,
			`ip > 0x7fffffffffffffff`, `ip ~ 0xffffffffc*`,
			`comm == kworker/0:1`, `comm == 'kworker/0:1'`, `comm!=bash`, `comm ~ k*`, `comm ~ [!a-j]w*`, `comm !~ k`,
			`digits == 007`, `digits != 7`, `odd == "a \"b\"\t*\\\xff"`, `odd ~ 'a "b"?\**'`, `comm != ""`,
			`args == -1`, `args > 8`, `args != 1`, `args == 5 || args == 9`, `!(args == 5)`,
			`!(absent == 1)`, `!cut == 1`, `!!ret < 0`,
			`event == sched_switch`, `event == sched:sched_switch`, `event ~ sched_*`, `event ~ sched:*`, `event != sched`,
			`cpu == 2`, `fields.cpu == 7`, `fields.event == own`, `fields.ret == -2`,
			`common_pid == 812`, `common_comm == bash`, `stream == top`, `stream !~ i*`,
			`cpu == 2 || cpu == 3 && cpu == 4`, `cpu != 1 && cpu != 3`, `(ret<0)&&!(ret>0)`,
		},
		false: {
			`next_prio < 120`, `next_prio > 120`, `next_prio & 7`, `most == -1`, `most < 0`, `ret > -0`,
			`next_prio == high`, `next_prio != high`, `next_prio == 1_20`, `digits < 8`, `digits & 7`,
			`comm == k*`, `comm ~ K*`, `args == 255`, `empty != 1`,
			`absent == 1`, `absent != 1`, `absent !~ x`, `cut != 1`, `cut ~ *`,
			`event != sched_switch`, `event != sched:sched_switch`, `event !~ sched:*`, `event == own`, `cpu == 7`,
			`(cpu == 2 || cpu == 3) && cpu == 4`, `cpu != 1 && cpu != 2`, `!cpu == 2 && cpu == 3`,
		},
	} {
		for _, text := range texts {
			bound := bindFilter(t, text, event)
			assert.Equal(t, want, bound.Passes(event, "bash"), text)
			assert.Zero(t, testing.AllocsPerRun(10, func() { bound.Passes(event, "bash") }), text)
		}
	}
}

func TestFilterOnLosses(t *testing.T) {
	counted, uncounted := model.Loss(0, 1, 212), model.Loss(0, 1, 0)
	bound := bindFilter(t, `event == lost_events && common_pid == -1 && count != 0`, &counted)
	assert.True(t, bound.Passes(&counted, ""))
	assert.False(t, bound.Passes(&uncounted, ""))
}

func TestFilterErrors(t *testing.T) {
	for _, test := range [][2]string{
		{`pid = 1`, `column 5: write == instead of =`},
		{`pid => 1`, `column 5: write >= instead of =>`},
		{`pid =< 1`, `column 5: write <= instead of =<`},
		{`pid <> 1`, `column 5: write != instead of <>`},
		{`comm =~ x`, `column 6: write ~ instead of =~`},
		{`a == "é" AND b == 2`, `column 10: write && instead of AND`},
		{`a == 1 & b == 2`, `column 8: write && instead of &`},
		{`(a == 1 | b == 2)`, `column 9: write || instead of |`},
		{`not a == 1`, `column 1: write ! instead of not`},
		{`a == "b\"`, `column 6: this quote is never closed`},
		{`a == “b”`, `column 6: “ is a curly quote; use a straight one (")`},
		{`!((a == 1)`, `column 2: this ( is never closed`},
		{`a == 1)`, `column 7: this ) has no ( before it`},
		{`()`, `column 2: expected a field's name, not ")"`},
		{`1 == a`, `column 1: expected a field's name, not "1"`},
		{`fields. == a`, `column 1: expected a field's name, not "fields."`},
		{`"a" == 1`, `column 1: a comparison starts with a field's name, without quotes`},
		{`a == 1 && `, `column 11: expected a field's name`},
		{`bash`, `column 5: expected an operator such as ==, < or ~ after bash`},
		{`a ==`, `column 5: expected a value after ==`},
		{`a == 1 == 2`, `column 8: expected && or ||, not "=="`},
		{`a == Web Content`, `column 10: expected && or || before "Content"; text with spaces needs quotes`},
		{`a == <idle>`, `column 6: text with < in it needs quotes, as in "<idle>"`},
		{`a & 1.5`, `column 5: & needs a whole number, not "1.5"`},
		{`a < nan`, `column 5: < needs a number, not "nan"`},
		{`event < 3`, `column 7: event is text: compare it with ==, !=, ~ or !~`},
		{`cpu == one`, `column 8: cpu is a number, and "one" is not`},
		{`common_pid == bash`, `column 15: common_pid is a number; a task's name is common_comm`},
		{`a == 09`, `column 6: 09 starts with 0 but is not octal; put it in quotes if it is text`},
		{`a == 0x10000000000000000`, `column 6: 0x10000000000000000 does not fit in 64 bits; put it in quotes if it is text`},
		{`a == -0x8000000000000001`, `column 6: -0x8000000000000001 does not fit in 64 bits; put it in quotes if it is text`},
		{strings.Repeat("!", 1<<20+1), `column 1048577: a filter may not be longer than 1 MiB`},
		{"comm ~ " + strings.Repeat("*a", 513), `column 8: a pattern may not be longer than 1024 bytes`},
		{"cpu == " + strings.Repeat("x", 5000), `column 8: cpu is a number, and "` + strings.Repeat("x", 78) + "…" + strings.Repeat("x", 92) + `" is not`},
		{strings.Repeat("(", 5000), `column 101: parentheses nest more than 100 deep`},
	} {
		_, err := model.ParseFilter(test[0])
		assert.EqualError(t, err, test[1], test[0])
	}
}

func TestFilterDescribesItself(t *testing.T) {
	const text = ` b == 1 || cpu == 1 && fields.cpu == 2 || fields.b == 3 || comm == x`
	filter, err := model.ParseFilter(text)
	require.NoError(t, err)
	assert.Equal(t, text, filter.String())
	assert.Equal(t, []string{"b", "cpu", "comm"}, filter.Fields())
	assert.False(t, filter.UsesComm())

	filter, err = model.ParseFilter(`common_comm == x`)
	require.NoError(t, err)
	assert.Empty(t, filter.Fields())
	assert.True(t, filter.UsesComm())
}

func TestFilterFoldsToConstants(t *testing.T) {
	// Asking this type for its fields would panic.
	undecodable := &model.Event{Type: &model.EventType{Name: "print"}}
	for _, test := range []struct {
		text             string
		event            *model.Event
		passes, constant bool
	}{
		{`a == 1 && event == other`, undecodable, false, true},
		{`a == 1 || stream == top`, undecodable, true, true},
		{`a == 1 && cpu == 1 || common_pid == 1`, undecodable, false, false},
		{`absent != 1 && ret == 1`, filterSample(), false, true},
		{`!(absent == 1) || ret == 1`, filterSample(), true, true},
		{`cpu == 2 && ret == -2`, filterSample(), false, false},
	} {
		passes, constant := bindFilter(t, test.text, test.event).Constant()
		assert.Equal(t, []bool{test.passes, test.constant}, []bool{passes, constant}, test.text)
	}
}

func filterChain(format, join string, length int) string {
	terms := make([]string, length)
	for i := range terms {
		terms[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(terms, join)
}

func TestFilterLongChains(t *testing.T) {
	const length = 10_000
	event := filterSample()
	for text, want := range map[string]bool{
		filterChain("common_pid == %d", " || ", length):                   true,
		filterChain("common_pid != %d", " && ", length):                   false,
		filterChain("(cpu == 2 && ret > %d)", " || ", length):             false,
		strings.Repeat("!", length+1) + "ret == -2":                       false,
		strings.Repeat("(", 100) + "ret == -2" + strings.Repeat(")", 100): true,
	} {
		assert.Equal(t, want, bindFilter(t, text, event).Passes(event, ""), text[:40])
	}
}

func checkFilterQuoting(t *testing.T, text string) {
	t.Helper()
	event, quoted := filterSample(), model.QuoteFilterText(text)
	require.Equal(t, model.Printable(quoted), quoted)
	bound := bindFilter(t, "common_comm == "+quoted, event)
	require.True(t, bound.Passes(event, text), quoted)
	require.False(t, bound.Passes(event, text+"x"), quoted)
}

func TestQuoteFilterText(t *testing.T) {
	assert.Equal(t, `"é \"a\\n\n\xff"`, model.QuoteFilterText("é \"a\\n\n\xff"))
	pieces := []string{`\`, `"`, `'`, "x", "n", "4", "1", "\n", "\r", "\x00", "\xc3", "\xa9", "\u202e", "\ufffd", "“", " "}
	random := rand.New(rand.NewPCG(3, 4))
	for b := range 256 {
		checkFilterQuoting(t, string([]byte{byte(b)}))
	}
	for range 1000 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkFilterQuoting(t, text)
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(`event ~ sched_* && !(ret < -1 || comm == "a\x41") || args & 0x10`)
	f.Add(`fields.cpu == 7 || fields.cpu == '8' || common_comm !~ [!a-z]\**`)
	f.Add(`(a = “b” and`)
	f.Fuzz(func(t *testing.T, text string) {
		checkFilterQuoting(t, text)
		filter, err := model.ParseFilter(text)
		if err != nil {
			var located *model.FilterError
			require.ErrorAs(t, err, &located)
			require.True(t, slices.IsSorted([]int{1, located.Column, utf8.RuneCountInString(text) + 1}), err)
			return
		}
		// A blank filter, or one at the limit of depth, cannot be negated.
		if negation, err := model.ParseFilter("!(" + text + ")"); err == nil {
			e := filterSample()
			require.NotEqual(t, filter.Bind("top", 2, e.Type).Passes(e, "sh"), negation.Bind("top", 2, e.Type).Passes(e, "sh"))
		}
	})
}

func BenchmarkFilter(b *testing.B) {
	event := filterSample()
	for _, test := range [][2]string{
		{"number", `next_prio < 100`},
		{"pattern", `comm ~ "*work*"`},
		{"mixed", `event == sched_switch && (next_prio < 100 || comm == bash)`},
		{"5000 tasks", filterChain("common_pid == %d", " || ", 5000)},
	} {
		filter, err := model.ParseFilter(test[1])
		require.NoError(b, err)
		bound := filter.Bind("top", 2, event.Type)
		b.Run("Parse/"+test[0], func(b *testing.B) {
			for b.Loop() {
				_, _ = model.ParseFilter(test[1])
			}
		})
		b.Run("Bind/"+test[0], func(b *testing.B) {
			for b.Loop() {
				filter.Bind("top", 2, event.Type)
			}
		})
		b.Run("Passes/"+test[0], func(b *testing.B) {
			for b.Loop() {
				bound.Passes(event, "")
			}
		})
	}
}
