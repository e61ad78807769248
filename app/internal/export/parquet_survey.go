package export

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var errSampled = errors.New("enough rows were sampled")

// surveyor learns the types of the events' fields: text formats declare none, and a
// trace.dat declares a thousand events that it does not hold.
type surveyor struct {
	*table
	byName map[string]*eventStruct
	// sole holds the only type of each name, or nil where streams have different ones.
	sole map[string]*model.EventType
}

func (j *Job) survey(ctx context.Context, progress stream.Progress) (*table, error) {
	s := &surveyor{
		table:  &table{common: j.commonColumns(), kinds: map[*model.EventType]*eventKind{}},
		byName: map[string]*eventStruct{}, sole: map[string]*model.EventType{},
	}
	for _, one := range j.Selected.Streams() {
		for _, t := range one.Types {
			if other, found := s.sole[t.FullName()]; found && other != t {
				s.sole[t.FullName()] = nil
			} else {
				s.sole[t.FullName()] = t
			}
		}
	}
	// A sample settles the common types, and the next can then skip the blocks that hold no others.
	err := errSampled
	for rows, settled := int64(1024), -1; errors.Is(err, errSampled); rows *= 4 {
		if now := s.countSettled(); now > settled {
			settled, err = now, s.pass(ctx, j.Selected, rows, nil)
		} else {
			err = s.pass(ctx, j.Selected, math.MaxInt64, progress)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.byName)) {
		s.events = append(s.events, s.byName[name])
	}
	return s.table, err
}

// pass reads the rows of the types that are not settled, up to a number.
func (s *surveyor) pass(ctx context.Context, view *stream.View, rows int64, progress stream.Progress) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_ = view.Visit(ctx, func(_ *stream.Stream, eventType *model.EventType) stream.Visitor {
		if s.isSettled(eventType) {
			return nil
		}
		var kind *eventKind
		return func(row *stream.Row) {
			if kind == nil {
				if kind = s.kindOf(eventType); s.fields > mostFields {
					fail(errTooWide)
				}
			}
			for i, position := range kind.positions {
				if position >= 0 {
					kind.event.fields[i].shape.admit(eventType.Decoder.Value(row.Payload, position))
				}
			}
			if rows--; rows == 0 {
				fail(errSampled)
			}
		}
	}, progress)
	if s.fields > mostFields {
		return errTooWide
	}
	return context.Cause(ctx)
}

func (s *surveyor) countSettled() (n int) {
	for t := range s.kinds {
		if s.isSettled(t) {
			n++
		}
	}
	return n
}

// isSettled reports whether no further row can change a type's columns. A field
// with a fixed layout always has one kind of value.
func (s *surveyor) isSettled(t *model.EventType) bool {
	_, isFixed := t.Decoder.(model.PlaceDecoder)
	kind := s.kinds[t]
	return isFixed && kind != nil && s.sole[t.FullName()] == t &&
		!slices.ContainsFunc(kind.event.fields, func(c *fieldColumn) bool { return c.shape&^hasArray == 0 })
}

func (s *surveyor) kindOf(eventType *model.EventType) *eventKind {
	if s.kinds[eventType] != nil {
		return s.kinds[eventType]
	}
	event := cmp.Or(s.byName[eventType.FullName()], &eventStruct{system: eventType.System, name: eventType.Name})
	kind := &eventKind{event: event, decoder: eventType.Decoder, positions: slices.Repeat([]int{-1}, len(event.fields))}
	known := map[string]int{}
	for i, c := range slices.Backward(event.fields) {
		known[c.name] = i
	}
	for position, field := range eventType.Decoder.Fields() {
		if i, found := known[field.Name]; found && kind.positions[i] < 0 {
			kind.positions[i] = position
		} else {
			event.fields = append(event.fields, &fieldColumn{event: event, index: len(event.fields), name: field.Name})
			kind.positions = append(kind.positions, position)
			s.fields++
		}
	}
	kind.places = make([]model.Place, len(kind.positions))
	for i, position := range kind.positions {
		if places, ok := eventType.Decoder.(model.PlaceDecoder); ok && position >= 0 {
			kind.places[i] = places.Place(position)
		}
	}
	s.byName[eventType.FullName()], s.kinds[eventType] = event, kind
	return kind
}
