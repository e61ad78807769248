package perfetto

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// The tables of InternedData that are used.
const (
	categoriesTable      = 1
	namesTable           = 2
	annotationNamesTable = 3
	locationsTable       = 4
	functionsTable       = 5
	framesTable          = 6
	callstacksTable      = 7
	buildIDsTable        = 16
	pathsTable           = 17
	mappingsTable        = 19
	logBodiesTable       = 20
	stringValuesTable    = 29
)

// sequence is the state of one writer's packets.
type sequence struct {
	machine *machine
	// valid is set from a reset until a loss.
	valid bool
	// lost is set until a loss has been shown, and damages counts the damage that has been.
	lost    bool
	damages int
	events  int64
	// usesDeltas is set once a time has depended on the one before.
	usesDeltas bool
	clocks     map[uint32]*ownClock
	incrementalState
}

// incrementalState is what a reset clears.
type incrementalState struct {
	// interned holds each entry's message, by table and id.
	interned []map[uint64][]byte
	cost     int

	clock                       uint32
	track                       uint64
	hasTrack                    bool
	counterTracks, doubleTracks []uint64
	counters                    map[uint64]float64
	timebase                    timebase
	// stacks, frames and mappings hold what has been worked out from the interned ones.
	stacks   map[uint64][]byte
	frames   map[uint64]uint32
	mappings map[uint64]mapping

	// An old trace gives a sequence its thread, and a time in microseconds to add to.
	thread       *owner
	microseconds model.Time
}

// ownClock is a sequence's clock, as of its last snapshot.
type ownClock struct {
	reading
	// offset leads to the clock with the id anchor.
	anchor uint32
	offset model.Time
}

func newSequence(m *machine) *sequence { return &sequence{machine: m} }

// update applies what a packet says of its sequence, and reports whether its data can be understood.
func (s *sequence) update(p *packet) bool {
	if p.dropped {
		s.valid, s.lost = false, true
	}
	if p.cleared {
		s.valid, s.incrementalState = true, incrementalState{}
	}
	if p.defaults != nil {
		s.setDefaults(p.defaults)
	}
	if p.needsState && !s.valid {
		return false
	}
	s.intern(p.interned)
	switch p.kind {
	case snapshotField:
		s.addSnapshot(p.data)
	case threadField:
		thread := s.machine.tracks.threadOwner(model.PID(numberIn(p.data, 1)), int64(numberIn(p.data, 2)))
		s.thread, s.microseconds = &thread, model.Time(numberIn(p.data, 6))
	}
	return true
}

func (s *sequence) setDefaults(defaults []byte) {
	s.clock, s.hasTrack, s.counterTracks, s.doubleTracks = uint32(numberIn(defaults, 58)), false, nil, nil
	for c := (cursor{data: bytesIn(defaults, trackEventField)}); c.next(); {
		switch c.number() {
		case 11:
			s.track, s.hasTrack = c.value, true
		case 31:
			s.counterTracks = c.appendNumbers(s.counterTracks)
		case 45:
			s.doubleTracks = c.appendNumbers(s.doubleTracks)
		}
	}
	s.timebase = readTimebase(bytesIn(bytesIn(defaults, 12), 1))
}

func (s *sequence) intern(data []byte) {
	for c := (cursor{data: data}); c.next(); {
		switch table := c.number(); table {
		case categoriesTable, namesTable, annotationNamesTable, locationsTable, functionsTable, framesTable,
			callstacksTable, buildIDsTable, pathsTable, mappingsTable, logBodiesTable, stringValuesTable:
			if s.interned == nil {
				s.interned, s.cost = make([]map[uint64][]byte, stringValuesTable+1), s.cost+4*entryCost
			}
			if s.interned[table] == nil {
				s.interned[table], s.cost = map[uint64][]byte{}, s.cost+4*entryCost
			}
			entries, id := s.interned[table], numberIn(c.bytes(), 1)
			if old, known := entries[id]; known {
				if slices.Equal(old, c.bytes()) {
					continue
				}
				s.cost, s.stacks = s.cost-len(old)-entryCost, nil
			}
			entries[id], s.cost = slices.Clone(c.bytes()), s.cost+len(c.bytes())+entryCost
		}
	}
}

func (s *sequence) entry(table uint32, id uint64) []byte {
	if s.interned == nil {
		return nil
	}
	return s.interned[table][id]
}

// text returns an interned text, or nil.
func (s *sequence) text(table uint32, id uint64) []byte { return bytesIn(s.entry(table, id), 2) }

func (s *sequence) addSnapshot(snapshot []byte) {
	readings, machine := readSnapshot(snapshot), &s.machine.clocks
	// The anchor is the primary clock, or else any that is not the sequence's, or else one of its own that has one.
	var anchor uint32
	var at model.Time
	for _, r := range readings {
		own := s.clocks[r.id]
		switch {
		case r.id == machine.primary, !isOwnClock(r.id) && anchor != machine.primary:
			anchor, at = r.id, r.nanoseconds()
		case anchor == 0 && own != nil:
			anchor, at = own.anchor, r.nanoseconds()+own.offset
		}
	}
	for _, r := range readings {
		if !isOwnClock(r.id) {
			continue
		}
		if s.clocks == nil {
			s.clocks = map[uint32]*ownClock{}
		}
		if s.clocks[r.id] = (&ownClock{reading: r, anchor: anchor}); anchor != 0 {
			s.clocks[r.id].offset = at - r.nanoseconds()
		}
	}
}

// timeOf returns a packet's time on the primary clock. It must be called once a packet.
func (s *sequence) timeOf(p *packet) model.Time {
	id, t, machine := cmp.Or(p.clock, s.clock, bootClock), model.Time(p.time), &s.machine.clocks
	own := s.clocks[id]
	if own == nil {
		return machine.toPrimary(id, t*max(machine.units[id], 1))
	}
	if own.incremental {
		own.value, s.usesDeltas = own.value+t, true
		t = own.value
	}
	return machine.toPrimary(own.anchor, t*own.unit+own.offset)
}
