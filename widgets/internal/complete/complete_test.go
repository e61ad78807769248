package complete_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/complete"
)

// fieldList is a decoder that can only list its fields.
type fieldList struct {
	model.Decoder
	fields []model.Field
}

func (l fieldList) Fields() []model.Field { return l.fields }

func eventType(system, name string, fields ...string) *model.EventType {
	var list fieldList
	for _, field := range fields {
		list.fields = append(list.fields, model.Field{Name: field, Type: "int"})
	}
	return &model.EventType{System: system, Name: name, Decoder: list}
}

func vocabulary() complete.Vocabulary {
	return complete.Vocabulary{
		Types: []*model.EventType{
			eventType("sched", "sched_switch", "next_comm", "next_pid"),
			eventType("sched", "sched_waking", "pid", "target_cpu"),
			eventType("sched", "sched_waking", "pid", "target_cpu"),
			eventType("power", "cpu_idle", "cpu", "pid"),
			eventType("irq", "irq_entry", "irq", "pid", "no name"),
		},
		Streams: []string{"top", "irqs"},
		Tasks:   []string{"bash", "sshd", "sh", "sh", "Wéb [1]\n"},
		CPUs:    []int{0, 1, 21},
	}
}

// at completes where the text has a caret.
func at(marked string, v complete.Vocabulary) complete.Completion {
	before, after, _ := strings.Cut(marked, "^")
	return complete.At(before+after, utf8.RuneCountInString(before), v)
}

func TestOptions(t *testing.T) {
	const builtIns = "event cpu common_pid common_comm common_tgid stream tgid "
	const everyName = builtIns + "next_comm next_pid pid target_cpu fields.cpu irq"
	for _, test := range []struct{ text, replaced, options string }{
		{`^`, ``, everyName},
		{`!(^`, ``, everyName},
		{`cpu == 1 &&^`, ``, everyName},
		{`cpu == 1 and ^`, ``, everyName},
		{`cpu == 1 | ^`, ``, everyName},
		{`pi^`, `pi`, "pid common_pid next_pid"},
		{`CPU^`, `CPU`, "cpu target_cpu fields.cpu"},
		{`ne^xt_x == 1`, `next_x`, "next_comm next_pid"},
		{`fields.p^`, `fields.p`, "fields.pid"},
		{`zz^`, `zz`, ""},

		{`event == sched_switch && ^`, ``, builtIns + "next_comm next_pid"},
		{`^ && event == "irq:irq_entry"`, ``, builtIns + "irq pid"},
		{`event ~ sched_* && ^`, ``, builtIns + "next_comm next_pid pid target_cpu"},
		{`!(cpu == 1) && (event == cpu_idle) && ^`, ``, builtIns + "fields.cpu pid"},
		{`event != sched_switch && ^`, ``, everyName},
		{`!(cpu == 1 || event == cpu_idle) && ^`, ``, everyName},
		{`event == absent && ^`, ``, everyName},

		{`event ^`, ``, "== != ~ !~"},
		{`pid ^`, ``, "== != < <= > >= & ~ !~"},
		{`pid =^`, `=`, "== != <= >="},
		{`pid !^`, `!`, "!= !~"},
		{`pid <^= 3`, `<=`, "< <="},

		{`event ==^`, ``, `"sched_switch" "sched_waking" "cpu_idle" "irq_entry"`},
		{`event = wak^`, `wak`, `"sched_waking"`},
		{`event == i^`, `i`, `"irq_entry" "sched_switch" "sched_waking" "cpu_idle"`},
		{`event == power:^`, `power:`, `"power:cpu_idle"`},
		{`event == "cp^x" && pid == 1`, `"cpx"`, `"cpu_idle"`},
		{`event == "cp^ && pid == 1`, `"cp`, `"cpu_idle"`},
		{`event == "cp^ && stream == "top"`, `"cp`, `"cpu_idle"`},
		{`(stream != ^)`, ``, `"top" "irqs"`},
		{`common_comm == 'sh^`, `'sh`, `"sh" "bash" "sshd"`},
		{`a == "é" || next_comm == wé^`, `wé`, `"Wéb [1]\n"`},
		{`next_comm ~ w^`, `w`, `"Wéb \\[1]\n"`},
		{`cpu > ^`, ``, "0 1 21"},
		{`target_cpu == 1^`, `1`, "1 21"},
		{`pid == ^`, ``, ""},

		{`pid == 1 ^`, ``, "&& ||"},
		{`stream == "top"^`, ``, "&& ||"},
		{`(pid == 1 ^`, ``, "&& || )"},
		{`(pid == 1)^`, ``, "&& ||"},
		{`pid == 1 &^`, `&`, "&&"},
		{`pid == 1 |^`, `|`, "||"},
	} {
		completion := at(test.text, vocabulary())
		var texts []string
		for _, option := range completion.Options {
			texts = append(texts, option.Text)
		}
		assert.Equal(t, test.options, strings.Join(texts, " "), test.text)
		runes := []rune(strings.Replace(test.text, "^", "", 1))
		assert.Equal(t, test.replaced, string(runes[completion.From:completion.To]), test.text)
	}
}

func TestDetails(t *testing.T) {
	for text, want := range map[string]complete.Option{
		`pid^`:          {Text: "pid", Detail: "int in sched_waking, cpu_idle and 1 more"},
		`target^`:       {Text: "target_cpu", Detail: "int in sched_waking"},
		`event == cpu^`: {Text: `"cpu_idle"`, Detail: "power"},
	} {
		assert.Equal(t, want, at(text, vocabulary()).Options[0], text)
	}
}

func TestLongListsKeepTheirPrefixMatches(t *testing.T) {
	var v complete.Vocabulary
	for i := range 200 {
		v.Tasks = append(v.Tasks, fmt.Sprint("kworker/", i))
	}
	v.Tasks = append(v.Tasks, "worker")
	options := at(`comm == wor^`, v).Options
	require.Len(t, options, 50)
	assert.Equal(t, []complete.Option{{Text: `"worker"`}, {Text: `"kworker/0"`}}, options[:2])
}

func TestOfferedTasksMatchThemselves(t *testing.T) {
	v := complete.Vocabulary{Tasks: []string{`a*`, `[b]`, `c\?`, "\"\xff"}}
	event := model.Loss(0, 0, 0)
	for _, start := range []string{"common_comm == ", "common_comm ~ "} {
		options := at(start+"^", v).Options
		require.Len(t, options, len(v.Tasks))
		for i, option := range options {
			filter, err := model.ParseFilter(start + option.Text)
			require.NoError(t, err)
			bound := filter.Bind("top", 0, event.Type)
			assert.True(t, bound.Passes(&event, v.Tasks[i]), filter)
			assert.False(t, bound.Passes(&event, "ab"), filter)
		}
	}
}

func TestBrokenTextGivesARangeAroundTheCursor(t *testing.T) {
	pieces := strings.Split("event|cpu|comm| | |==|=|~|!|&|&&|(|)|\"|'|\\|“|é|\xff|1", "|")
	random, v := rand.New(rand.NewPCG(1, 2)), vocabulary()
	for range 300 {
		text := ""
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		length := utf8.RuneCountInString(text)
		for cursor := -1; cursor <= length+1; cursor++ {
			c := complete.At(text, cursor, v)
			require.IsNonDecreasing(t, []int{0, c.From, min(max(cursor, 0), length), c.To, length}, "%q at %d", text, cursor)
		}
	}
}
