package model

import "slices"

// BoundFilter is a [Filter] compiled for the events of one type, on one CPU of
// one stream. It is safe for concurrent use. The zero BoundFilter passes
// every event.
type BoundFilter struct {
	// root is nil if the result is constant.
	root    *filterNode
	rejects bool
}

// Bind compiles the filter for one event type of one CPU of one stream. It
// asks the type for its fields only if the result depends on one.
func (f *Filter) Bind(stream string, cpu int, t *EventType) BoundFilter {
	if f.root == nil {
		return BoundFilter{}
	}
	root, passes := f.root.fold(foldOrigin(stream, cpu, t))
	if root != nil && len(f.fields) > 0 {
		root, passes = root.fold(foldFields(t))
	}
	return BoundFilter{root: root, rejects: !passes}
}

// foldEvent settles the comparisons on event.
func foldEvent(t *EventType) filterFolder {
	fullName := t.FullName()
	return func(leaf *filterNode) (*filterNode, bool) {
		if c := leaf.comparison; c.subject == subjectEvent {
			return nil, holdsForText(c, t.Name) || holdsForText(c, fullName)
		}
		return leaf, false
	}
}

// foldOrigin settles the comparisons on event, stream and cpu.
func foldOrigin(stream string, cpu int, t *EventType) filterFolder {
	byEvent := foldEvent(t)
	return func(leaf *filterNode) (*filterNode, bool) {
		switch c := leaf.comparison; c.subject {
		case subjectStream:
			return nil, holdsForText(c, stream)
		case subjectCPU:
			return nil, c.holdsForNumber(KindInt, uint64(cpu))
		default:
			return byEvent(leaf)
		}
	}
}

// foldFields turns names into indexes, and settles the fields that t lacks.
func foldFields(t *EventType) filterFolder {
	return func(leaf *filterNode) (*filterNode, bool) {
		c := leaf.comparison
		if c.subject != subjectField {
			return leaf, false
		}
		index := slices.IndexFunc(t.Decoder.Fields(), func(field Field) bool { return field.Name == c.field })
		if index < 0 {
			return nil, false
		}
		bound := &filterNode{comparison: c, fieldIndex: index, negated: leaf.negated}
		if c.readsName() {
			bound.names, _ = t.Decoder.(NameDecoder)
		}
		return bound, false
	}
}

// Constant reports whether the result is known without looking at an event,
// and if so, what it is.
func (b BoundFilter) Constant() (passes, constant bool) {
	return b.root == nil && !b.rejects, b.root == nil
}

// Passes tests an event of the type that was bound, and allocates nothing.
// comm is the name of the event's task; it is read only if [Filter.UsesComm].
func (b BoundFilter) Passes(e *Event, comm string) bool {
	if b.root == nil {
		return !b.rejects
	}
	return b.root.passes(e, comm)
}
