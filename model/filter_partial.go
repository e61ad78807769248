package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

// Lack says what a trace leaves out of a field that the kernel recorded.
type Lack uint8

// The things that a field can lack.
const (
	LacksNothing Lack = iota
	// LacksField is a field that is not there at all.
	LacksField
	// LacksNumber is a field of which only the name is there, such as a symbol with no address.
	LacksNumber
	// LacksName is a field of which only the number is there.
	LacksName
	// LacksOldPreemption is a task's state in letters, which do not tell the bit that "+" was before Linux 4.14.
	LacksOldPreemption
	// LacksPreemption is likewise, and has "R" for "R+" too.
	LacksPreemption
)

// PartialDecoder is a [Decoder] of a trace that holds less than the kernel recorded, as text does.
type PartialDecoder interface {
	Decoder
	// Lacks takes the kernel's name for a field.
	Lacks(field string) Lack
}

// Unanswered returns a sentence on the first comparison that the events of some
// types hold too little to answer as their binary form would, or "".
func (f *Filter) Unanswered(types []*EventType) string {
	for _, t := range types {
		partial, ok := t.Decoder.(PartialDecoder)
		if !ok || f.root == nil {
			continue
		}
		if t.System == "" && f.root.asksSystemOf(t.Name) {
			return fmt.Sprintf("the text does not tell the system of %s", t.Name)
		}
		if rest, _ := f.root.fold(foldEvent(t)); rest != nil {
			if sentence := rest.unanswered(t, partial); sentence != "" {
				return sentence
			}
		}
	}
	return ""
}

// asksSystemOf reports whether some comparison would hold of an event if its system were the right one.
func (n *filterNode) asksSystemOf(event string) bool {
	if c := n.comparison; c != nil && c.subject == subjectEvent {
		_, name, hasSystem := strings.Cut(c.text, ":")
		return hasSystem && filtersyntax.Glob(name, event)
	}
	return slices.ContainsFunc(n.terms, func(term *filterNode) bool { return term.asksSystemOf(event) })
}

func (n *filterNode) unanswered(t *EventType, partial PartialDecoder) string {
	for _, term := range n.terms {
		if sentence := term.unanswered(t, partial); sentence != "" {
			return sentence
		}
	}
	c := n.comparison
	if c == nil || c.subject != subjectField {
		return ""
	}
	readsNumber := c.isNumber || len(c.numbers) > 0 || c.operator.isPattern() && strings.HasPrefix(c.text, "0x")
	switch lack := partial.Lacks(c.field); {
	case lack == LacksField:
		return fmt.Sprintf("the text of %s does not hold the field %q", t.Name, c.field)
	case lack == LacksNumber && readsNumber:
		return fmt.Sprintf("the text of %s holds the field %q by name only, not as a number", t.Name, c.field)
	case lack == LacksName && c.hasText && c.readsName() && !strings.HasPrefix(c.text, "0x"):
		return fmt.Sprintf("the text of %s holds the field %q as a number only, not by name", t.Name, c.field)
	case lack >= LacksOldPreemption && c.isNumber && c.number.bits >= 2*preemptedState && !c.number.negative:
		return fmt.Sprintf("the text of %s holds the field %q as letters: write \"R+\" for a preempted task", t.Name, c.field)
	case lack == LacksPreemption && c.tellsPreemption():
		return fmt.Sprintf("the text of %s shows R+ as R in the field %q", t.Name, c.field)
	}
	return ""
}

// preemptedState is "R+" since Linux 4.14.
const preemptedState = 0x100

// tellsPreemption reports whether the comparison holds of only one of the states R and R+.
func (c *filterComparison) tellsPreemption() bool {
	return c.holdsForNumber(KindInt, 0) != c.holdsForNumber(KindInt, preemptedState) || holdsForText(c, "R") != holdsForText(c, "R+")
}
