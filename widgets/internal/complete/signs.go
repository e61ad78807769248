package complete

import "github.com/tracefin/tracefin/internal/filtersyntax"

func operators(p place) []Option {
	var m menu
	m.add("==", "is")
	m.add("!=", "is not")
	if p.name != filtersyntax.Event && p.name != filtersyntax.Comm && p.name != filtersyntax.Stream {
		m.add("<", "is less than")
		m.add("<=", "is at most")
		m.add(">", "is more than")
		m.add(">=", "is at least")
		m.add("&", "has any of these bits")
	}
	m.add("~", "matches a pattern with * ? [a-z]")
	m.add("!~", "does not match a pattern")
	return m.options(p.typed)
}

func joins(p place) []Option {
	var m menu
	m.add("&&", "and")
	m.add("||", "or")
	if p.depth > 0 {
		m.add(")", "ends the group")
	}
	return m.options(p.typed)
}
