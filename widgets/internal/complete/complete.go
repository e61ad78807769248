// Package complete suggests what may come next in a filter that is being
// typed. Start with [At].
package complete

import (
	"strings"

	"github.com/tracefin/tracefin/model"
)

// maxOptions is more than anyone scrolls through before typing another letter.
const maxOptions = 50

// Vocabulary is what a trace offers to a filter. Its lists may hold duplicates.
type Vocabulary struct {
	// Types holds the types that occur, the most frequent first.
	Types   []*model.EventType
	Streams []string
	Tasks   []string
	CPUs    []int
}

// Completion is the choices for one place in a text.
type Completion struct {
	// From and To are the runes that an option replaces. To is not included.
	From, To int
	// Options holds those that start with what is typed, then those that contain it.
	Options []Option
}

// Option is one choice. Both of its strings are safe to show.
type Option struct {
	// Text is what to insert. It has no spaces around it.
	Text string
	// Detail explains it, such as a field's type and events.
	Detail string
}

// At returns the choices at a cursor, counted in runes. The text may be
// incomplete or wrong.
func At(text string, cursor int, v Vocabulary) Completion {
	place := locate(text, cursor)
	completion := Completion{From: place.from, To: place.to}
	switch place.slot {
	case nameSlot:
		completion.Options = names(place.typed, namedTypes(place.others, v.Types))
	case operatorSlot:
		completion.Options = operators(place)
	case valueSlot:
		completion.Options = values(place, v)
	case joinSlot:
		completion.Options = joins(place)
	}
	return completion
}

// best returns the first distinct words that start with typed, then those
// that contain it, in either case.
func best(typed string, words []string) []string {
	typed = strings.ToLower(typed)
	var chosen []string
	seen := map[string]bool{}
	for _, fits := range []func(word, typed string) bool{strings.HasPrefix, strings.Contains} {
		for _, word := range words {
			if len(chosen) == maxOptions {
				return chosen
			}
			if fits(strings.ToLower(word), typed) && !seen[word] {
				seen[word], chosen = true, append(chosen, word)
			}
		}
	}
	return chosen
}

// menu is options in their order of preference.
type menu struct {
	words   []string
	details map[string]string
}

// add keeps the first detail of a word that is added twice.
func (m *menu) add(word, detail string) {
	if m.details == nil {
		m.details = map[string]string{}
	}
	if _, known := m.details[word]; !known {
		m.words, m.details[word] = append(m.words, word), detail
	}
}

func (m *menu) options(typed string) []Option {
	var options []Option
	for _, word := range best(typed, m.words) {
		options = append(options, Option{Text: word, Detail: model.Printable(m.details[word])})
	}
	return options
}
