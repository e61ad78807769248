package complete

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
	"github.com/tracefin/tracefin/model"
)

// eventsInDetail is how many events a field's detail names before it counts the rest.
const eventsInDetail = 2

// names offers the built-in names and the fields of the given types.
func names(typed string, types []*model.EventType) []Option {
	var m menu
	m.add(filtersyntax.Event, "the event's name")
	m.add(filtersyntax.CPU, "the CPU that recorded it")
	m.add(filtersyntax.PID, "the running task's id")
	m.add(filtersyntax.Comm, "the running task's name")
	m.add(model.FilterCommonTGID, "the running task's process")
	m.add(filtersyntax.Stream, "the stream's name")
	prefixed := strings.HasPrefix(typed, filtersyntax.FieldPrefix)
	fields := fieldsOf(types)
	// An event's own field hides the short name.
	if !slices.ContainsFunc(fields, func(f sharedField) bool { return f.Name == model.FilterTGID }) {
		m.add(model.FilterTGID, "the running task's process")
	}
	for _, field := range fields {
		name := field.Name
		if prefixed || filtersyntax.IsBuiltIn(name) || !filtersyntax.IsName(name) {
			name = filtersyntax.FieldPrefix + name
		}
		if filtersyntax.IsName(name) {
			m.add(name, field.detail())
		}
	}
	return m.options(typed)
}

// sharedField is a field, and the names of the events that have one so called.
type sharedField struct {
	model.Field
	events []string
}

func fieldsOf(types []*model.EventType) []sharedField {
	var fields []sharedField
	positions := map[string]int{}
	// Each stream has its own copy of a type.
	seen := map[[2]string]bool{}
	for _, t := range types {
		for _, field := range t.Decoder.Fields() {
			at, known := positions[field.Name]
			if !known {
				at, positions[field.Name] = len(fields), len(fields)
				fields = append(fields, sharedField{Field: field})
			}
			if use := [2]string{t.Name, field.Name}; !seen[use] {
				seen[use], fields[at].events = true, append(fields[at].events, t.Name)
			}
		}
	}
	return fields
}

func (f sharedField) detail() string {
	detail := f.Type + " in " + strings.Join(f.events[:min(len(f.events), eventsInDetail)], ", ")
	if more := len(f.events) - eventsInDetail; more > 0 {
		detail += fmt.Sprintf(" and %d more", more)
	}
	return strings.TrimSpace(detail)
}

// namedTypes returns the types that the tokens ask for, or all of them if the
// tokens ask for none that occurs.
func namedTypes(tokens []filtersyntax.Token, types []*model.EventType) []*model.EventType {
	exact, patterns := wantedEvents(tokens)
	isWanted := func(name string) bool {
		return exact[name] || slices.ContainsFunc(patterns, func(p string) bool { return filtersyntax.Glob(p, name) })
	}
	var named []*model.EventType
	for _, t := range types {
		if isWanted(t.Name) || isWanted(t.FullName()) {
			named = append(named, t)
		}
	}
	if named == nil {
		return types
	}
	return named
}

// wantedEvents finds each "event ==" and "event ~" that is not negated.
func wantedEvents(tokens []filtersyntax.Token) (exact map[string]bool, patterns []string) {
	exact = map[string]bool{}
	// groups tells for the whole text, and each open parenthesis, whether it is negated.
	groups, negated := []bool{false}, false
	for i, token := range tokens {
		switch {
		case token.Kind == filtersyntax.Not:
			negated = !negated
			continue
		case token.Kind == filtersyntax.Open:
			groups = append(groups, negated)
		case token.Kind == filtersyntax.Close && len(groups) > 1:
			groups = groups[:len(groups)-1]
		case token.Text == filtersyntax.Event && !negated && i+2 < len(tokens) && tokens[i+2].IsValue():
			switch value := tokens[i+2].Text; tokens[i+1].Text {
			case "==":
				exact[value] = true
			case "~":
				patterns = append(patterns, value)
			}
		}
		negated = groups[len(groups)-1]
	}
	return exact, patterns
}
