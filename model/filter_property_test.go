package model_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// plainEvent holds what each name stands for, as it prints. It is the input of
// a slow evaluator that shares no code with the engine.
type plainEvent map[string][]plainValue

type plainValue struct {
	text     string
	isNumber bool
}

// plainFilter is a filter's text together with its meaning.
type plainFilter struct {
	text   string
	passes func(plainEvent) bool
}

func (v plainValue) compare(operator, literal string) bool {
	if operator == "~" || operator == "!~" {
		matches, err := path.Match(strings.ReplaceAll(literal, "[!", "[^"), v.text)
		return err == nil && matches == (operator == "~")
	}
	if !v.isNumber {
		return operator == "==" && v.text == literal || operator == "!=" && v.text != literal
	}
	left, _ := new(big.Int).SetString(v.text, 0)
	right, ok := new(big.Int).SetString(literal, 0)
	if !ok {
		return false
	}
	order := left.Cmp(right)
	return map[string]bool{
		"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
		"&": new(big.Int).And(left, right).Sign() != 0,
	}[operator]
}

type filterDice struct{ *rand.Rand }

func pickOne[T any](d filterDice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d filterDice) comparison(names []string) plainFilter {
	name := pickOne(d, names...)
	operator := pickOne(d, "==", "==", "==", "!=", "!=", "~", "!~")
	literal := pickOne(d, "0", "1", "2", "-1", "02", "0x1", "0xffffffffffffffff", "-9223372036854775808", "9223372036854775808")
	isText := name == "event" || name == "stream" || name == "common_comm"
	switch {
	case strings.Contains(operator, "~"):
		literal = pickOne(d, "*", "a*", "*b", "?", "*[!a]", "[0-1]*", "s:*", "*a*b", "-?")
	case !isText && d.IntN(3) == 0:
		operator = pickOne(d, "<", "<=", ">", ">=", "&")
	case name != "cpu" && name != "common_pid" && d.IntN(2) == 0:
		literal = pickOne(d, "a", "ab", "b", "s:a")
	}
	space, quote := pickOne(d, "", " "), pickOne(d, "", `"`, `'`)
	return plainFilter{name + space + operator + space + quote + literal + quote, func(e plainEvent) bool {
		holds := func(v plainValue) bool { return v.compare(operator, literal) }
		if name == "event" && operator[0] == '!' {
			return holds(e[name][0]) && holds(e[name][1])
		}
		return slices.ContainsFunc(e[name], holds)
	}}
}

func (d filterDice) term(names []string, depth int) plainFilter {
	switch roll := d.IntN(5); {
	case roll == 0:
		inner := d.term(names, depth)
		return plainFilter{"!" + inner.text, func(e plainEvent) bool { return !inner.passes(e) }}
	case roll == 1 && depth > 0:
		inner := d.expression(names, depth-1)
		return plainFilter{"(" + inner.text + ")", inner.passes}
	default:
		return d.comparison(names)
	}
}

func (d filterDice) expression(names []string, depth int) plainFilter {
	conjunction := func() plainFilter {
		all := d.term(names, depth)
		for d.IntN(3) == 0 {
			a, b := all, d.term(names, depth)
			all = plainFilter{a.text + " && " + b.text, func(e plainEvent) bool { return a.passes(e) && b.passes(e) }}
		}
		return all
	}
	either := conjunction()
	for d.IntN(2) == 0 {
		a, b := either, conjunction()
		either = plainFilter{a.text + "||" + b.text, func(e plainEvent) bool { return a.passes(e) || b.passes(e) }}
	}
	return either
}

func (d filterDice) value() (model.Value, []plainValue) {
	bits := pickOne[uint64](d, 0, 1, 2, math.MaxUint64, 1<<63)
	value := pickOne(d, model.Value{}, model.IntValue(int64(bits)), model.UintValue(bits), model.AddressValue(bits),
		model.TextValue([]byte(pickOne(d, "", "a", "ab", "1", "02"))),
		model.ArrayValue([]byte{2, 0xff, 0}[:d.IntN(4)], model.Element{Kind: pickOne(d, model.KindInt, model.KindUint), Size: 1}))
	var plain []plainValue
	for i := range value.Len() {
		plain = append(plain, plainValue{value.Index(i).String(), true})
	}
	if value.Kind() != model.KindNone && value.Kind() != model.KindArray {
		plain = append(plain, plainValue{value.String(), value.Kind() != model.KindText})
	}
	return value, plain
}

func (d filterDice) event() (*model.Event, plainEvent) {
	var fields cannedFields
	name := pickOne(d, "a", "ab", "b")
	event := &model.Event{
		CPU: d.IntN(4) - 1, PID: model.PID(d.IntN(4) - 1),
		Type: &model.EventType{System: "s", Name: name, Decoder: &fields},
	}
	plain := plainEvent{
		"event":       {{text: name}, {text: "s:" + name}},
		"stream":      {{text: pickOne(d, "a", "b", "1")}},
		"common_comm": {{text: pickOne(d, "", "ab", "2")}},
		"cpu":         {{big.NewInt(int64(event.CPU)).String(), true}},
		"common_pid":  {{big.NewInt(int64(event.PID)).String(), true}},
	}
	for _, i := range d.Perm(3)[d.IntN(2):] {
		field := []string{"x", "y", "fields.cpu"}[i]
		var value model.Value
		value, plain[field] = d.value()
		fields.add(strings.TrimPrefix(field, "fields."), value)
	}
	return event, plain
}

func TestFilterAgreesWithPlainEvaluator(t *testing.T) {
	d := filterDice{rand.New(rand.NewPCG(1, 2))}
	names := []string{"event", "stream", "common_comm", "cpu", "common_pid", "x", "y", "fields.cpu"}
	results := map[bool]int{}
	for range 3000 {
		// Few names in one filter make the chains that become sets likely.
		want := d.expression([]string{pickOne(d, names...), pickOne(d, names...), pickOne(d, names...)}[d.IntN(3):], 3)
		filter, err := model.ParseFilter(want.text)
		require.NoError(t, err, want.text)
		for range 10 {
			event, plain := d.event()
			got := filter.Bind(plain["stream"][0].text, event.CPU, event.Type).Passes(event, plain["common_comm"][0].text)
			require.Equal(t, want.passes(plain), got, "%s on %v", want.text, plain)
			results[got]++
		}
	}
	require.Greater(t, min(results[true], results[false]), 10_000)
}
