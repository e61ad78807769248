package model

import (
	"fmt"
	"strings"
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
	// LacksPreemption is a task's state that is "R" for "R+" too.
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
		if !ok || len(f.fields) == 0 {
			continue
		}
		if rest, _ := f.root.fold(foldEvent(t)); rest != nil {
			if sentence := rest.unanswered(t, partial); sentence != "" {
				return sentence
			}
		}
	}
	return ""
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
	case lack == LacksPreemption && c.tellsPreemption():
		return fmt.Sprintf("the text of %s shows R+ as R in the field %q", t.Name, c.field)
	}
	return ""
}

// tellsPreemption reports whether the comparison holds of only one of the states R and R+.
func (c *filterComparison) tellsPreemption() bool {
	const preempted = 0x100
	return c.holdsForNumber(KindInt, 0) != c.holdsForNumber(KindInt, preempted) || holdsForText(c, "R") != holdsForText(c, "R+")
}
