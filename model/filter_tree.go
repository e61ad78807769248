package model

// filterNode is a comparison, or a flat chain of terms joined by one operator.
// No node changes after parsing, so bound filters share those they keep.
type filterNode struct {
	// comparison is nil in a chain.
	comparison *filterComparison
	// fieldIndex is where Bind found a subjectField in the type's fields.
	fieldIndex int
	// names is the type's decoder, if the comparison is to be made by name too.
	names NameDecoder
	terms []*filterNode
	// decisive is the result of a term that settles the chain: true for "||",
	// false for "&&".
	decisive bool
	negated  bool
}

// newFilterLeaf writes "!=" and "!~" on a built-in, which no event lacks, as
// the negation of "==" and "~". That makes "event != x" reject both of an
// event's names, and lets chains of "!=" become sets.
func newFilterLeaf(c *filterComparison) *filterNode {
	leaf := &filterNode{comparison: c}
	if c.subject != subjectField {
		switch c.operator {
		case opNotEqual:
			c.operator, leaf.negated = opEqual, true
		case opNotMatch:
			c.operator, leaf.negated = opMatch, true
		}
	}
	return leaf
}

// newFilterChain joins terms. It gathers "a == 1 || a == 2", and likewise
// "!(a == 1) && !(a == 2)", into one look-up in a set, so that picking a
// thousand tasks costs no more than picking two.
func newFilterChain(terms []*filterNode, decisive bool) *filterNode {
	type name struct {
		subject filterSubject
		field   string
	}
	sets := map[name]*filterComparison{}
	kept := terms[:0]
	for _, term := range terms {
		if c := term.comparison; c != nil && c.operator == opEqual && !c.isFraction && term.negated != decisive {
			key := name{c.subject, c.field}
			if set := sets[key]; set != nil {
				set.admit(c)
				continue
			}
			sets[key] = c
		}
		kept = append(kept, term)
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return &filterNode{terms: kept, decisive: decisive}
}

// filterFolder returns the leaf that replaces a leaf, or else nil and the
// result of its comparison, before any negation.
type filterFolder func(leaf *filterNode) (rest *filterNode, holds bool)

// fold returns what is left of n once the known comparisons are taken out, or
// else nil and the result.
func (n *filterNode) fold(folder filterFolder) (rest *filterNode, passes bool) {
	if n.comparison != nil {
		rest, holds := folder(n)
		return rest, holds != n.negated
	}
	var terms []*filterNode
	for _, term := range n.terms {
		if rest, passes := term.fold(folder); rest != nil {
			terms = append(terms, rest)
		} else if passes == n.decisive {
			return nil, n.decisive != n.negated
		}
	}
	switch {
	case len(terms) == 0:
		return nil, n.decisive == n.negated
	case len(terms) == 1 && !n.negated:
		return terms[0], false
	default:
		return &filterNode{terms: terms, decisive: n.decisive, negated: n.negated}, false
	}
}

// passes evaluates a bound tree, in which only fields and the task are left.
func (n *filterNode) passes(e *Event, comm string) bool {
	c := n.comparison
	switch {
	case c == nil:
		for _, term := range n.terms {
			if term.passes(e, comm) == n.decisive {
				return n.decisive != n.negated
			}
		}
		return n.decisive == n.negated
	case c.subject == subjectField:
		value := e.Type.Decoder.Value(e.Payload, n.fieldIndex)
		if n.names != nil {
			return c.holdsForNamed(&value, n.names, e.Payload, n.fieldIndex) != n.negated
		}
		return c.holdsForValue(&value) != n.negated
	case c.subject == subjectPID:
		return c.holdsForNumber(KindInt, uint64(e.PID)) != n.negated
	default:
		return holdsForText(c, comm) != n.negated
	}
}
