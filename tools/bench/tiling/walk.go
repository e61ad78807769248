// Package tiling makes a large Perfetto trace of a real one, and has the floor that
// loading it is measured against.
package tiling

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

var errWire = errors.New("it is not a sound Perfetto trace")

// shape says which of a message's fields hold messages or packed numbers, and which hold times.
type shape struct {
	inner  map[protowire.Number]*shape
	packed bool
	// time is the number of the field with a time, or 0.
	time protowire.Number
	// deltas is set for packed times that each add to the one before.
	deltas bool
	// others is the shape of the inner messages that are not listed, or nil to leave them.
	others *shape
	// byNumber is inner, for speed.
	byNumber [128]*shape
}

func message(s shape) *shape {
	for number, inner := range s.inner {
		s.byNumber[number] = inner
	}
	return &s
}

func (s *shape) of(number protowire.Number) *shape {
	if int(number) < len(s.byNumber) && s.byNumber[number] != nil {
		return s.byNumber[number]
	}
	return s.others
}

type fields = map[protowire.Number]*shape

var (
	flat, numbers, deltas = &shape{}, &shape{packed: true}, &shape{packed: true, deltas: true}

	compactShape = message(shape{inner: fields{
		1: deltas, 2: numbers, 3: numbers, 4: numbers, 6: numbers, 7: deltas, 8: numbers, 9: numbers, 10: numbers, 11: numbers, 12: numbers,
	}})
	bundleShape   = message(shape{inner: fields{2: {time: 1, others: flat}, 4: compactShape}})
	snapshotShape = message(shape{inner: fields{1: {time: 2}}})
	packetShape   = message(shape{time: 8, inner: fields{1: bundleShape, 2: {others: flat}, 6: snapshotShape, 11: flat, 12: {others: flat}, 60: flat, 66: flat}})
)
