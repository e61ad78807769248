package complete

import (
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
	"github.com/tracefin/tracefin/model"
)

// values offers what the trace holds for the name on the left.
func values(p place, v Vocabulary) []Option {
	switch {
	case p.name == filtersyntax.Event:
		return quoted(p, events(p.typed, v.Types))
	case p.name == filtersyntax.Stream:
		return quoted(p, plain(p.typed, v.Streams))
	case strings.HasSuffix(p.name, "comm"):
		return quoted(p, plain(p.typed, v.Tasks))
	case strings.HasSuffix(p.name, "cpu"):
		numbers := make([]string, len(v.CPUs))
		for i, cpu := range v.CPUs {
			numbers[i] = strconv.Itoa(cpu)
		}
		return plain(p.typed, numbers)
	default:
		return nil
	}
}

// events offers bare names, until a colon shows that the system is wanted too.
func events(typed string, types []*model.EventType) []Option {
	var m menu
	for _, t := range types {
		if strings.Contains(typed, ":") {
			m.add(t.FullName(), "")
		} else {
			m.add(t.Name, t.System)
		}
	}
	return m.options(typed)
}

func plain(typed string, words []string) []Option {
	var options []Option
	for _, word := range best(typed, words) {
		options = append(options, Option{Text: word})
	}
	return options
}

// quoted turns each option into a literal that matches it and nothing else.
func quoted(p place, options []Option) []Option {
	wildcards := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	for i, option := range options {
		if strings.Contains(p.operator, "~") {
			option.Text = wildcards.Replace(option.Text)
		}
		options[i].Text = model.QuoteFilterText(option.Text)
	}
	return options
}
