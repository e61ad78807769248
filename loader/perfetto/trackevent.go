package perfetto

import (
	"math"
	"strconv"

	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// maxExtraCounters is well above what Perfetto reads of one event.
const maxExtraCounters = 16

// trackScratch is the parts of the track event that is being read. Its buffers are used again.
type trackScratch struct {
	event trackevent.Event
	args  argsWriter

	kind, uuid           uint64
	hasTrack, hasOldTime bool
	legacy               []byte
	annotations          [][]byte

	numbers, counterTracks, counterValues, doubleTracks []uint64
	doubleValues, label, name                           []byte
}

var typesOfTrackEvents = [...]stream.TypeIndex{1: trackevent.Begin, 2: trackevent.End, 3: trackevent.Instant, 4: trackevent.Counter}

func (r *resolver) addTrackEvent(s *sequence, p *packet) {
	e := &r.event
	*e = trackevent.Event{Category: e.Category[:0], Track: e.Track[:0], Flows: e.Flows[:0], EndingFlows: e.EndingFlows[:0]}
	r.readTrackEvent(s, p.data)
	switch {
	case p.hasTime:
		e.Time = s.timeOf(p)
	case r.hasOldTime:
		e.Time = s.machine.clocks.toPrimary(monotonicClock, e.Time)
	default:
		r.skipped.Add(1)
		return
	}
	t, o := r.trackOf(s)
	if e.Type = trackevent.Other; r.kind > 0 && r.kind < uint64(len(typesOfTrackEvents)) {
		e.Type = typesOfTrackEvents[r.kind]
	}
	e.PID, e.Track = o.pid, append(e.Track, o.label...)
	if r.legacy != nil {
		r.applyLegacy(s, o)
	}
	r.add(s, &s.machine.trackEvents, trackevent.NoCPU, e.Time, func(b *rowstore.Batch) {
		r.addExtraCounters(s, b)
		switch e.Args = r.args.finish(); {
		case e.Phase == 'M':
		case e.Phase == 'C':
			r.addLegacyCounters(s, o, b)
		case e.Type == trackevent.Counter:
			if t != nil && t.name != "" {
				r.name = append(r.name[:0], t.name...)
				e.Name = r.name
			}
			e.Number = s.count(r.uuid, t, e.Number)
			e.AddTo(b, r.order)
		default:
			e.AddTo(b, r.order)
		}
	})
}

func (r *resolver) readTrackEvent(s *sequence, data []byte) {
	e := &r.event
	r.kind, r.hasTrack, r.hasOldTime, r.legacy, r.annotations = 0, false, false, nil, r.annotations[:0]
	r.counterTracks, r.counterValues, r.doubleTracks, r.doubleValues = r.counterTracks[:0], r.counterValues[:0], r.doubleTracks[:0], r.doubleValues[:0]
	r.args.start(s)
	for c := (cursor{data: data}); c.next(); {
		switch c.tag {
		case 9<<3 | varint:
			r.kind = c.value
		case 10<<3 | varint:
			e.Name = s.text(namesTable, c.value)
		case 23<<3 | bytesOf:
			e.Name = c.bytes()
		case 3<<3 | varint, 3<<3 | bytesOf:
			r.numbers = c.appendNumbers(r.numbers[:0])
			for _, id := range r.numbers {
				e.Category = appendCategory(e.Category, s.text(categoriesTable, id))
			}
		case 22<<3 | bytesOf:
			e.Category = appendCategory(e.Category, c.bytes())
		case 11<<3 | varint:
			r.uuid, r.hasTrack = c.value, true
		case 30<<3 | varint:
			e.Number = model.IntValue(int64(c.value))
		case 44<<3 | fixed64:
			e.Number = model.FloatValue(math.Float64frombits(c.value))
		case 31<<3 | varint, 31<<3 | bytesOf:
			r.counterTracks = c.appendNumbers(r.counterTracks)
		case 12<<3 | varint, 12<<3 | bytesOf:
			r.counterValues = c.appendNumbers(r.counterValues)
		case 45<<3 | varint, 45<<3 | bytesOf:
			r.doubleTracks = c.appendNumbers(r.doubleTracks)
		case 46<<3 | fixed64, 46<<3 | bytesOf:
			r.doubleValues = append(r.doubleValues, c.bytes()...)
		case 47<<3 | fixed64, 47<<3 | bytesOf:
			e.Flows = append(e.Flows, c.bytes()[:len(c.bytes())&^7]...)
		case 48<<3 | fixed64, 48<<3 | bytesOf:
			e.EndingFlows = append(e.EndingFlows, c.bytes()[:len(c.bytes())&^7]...)
		case 36<<3 | varint, 36<<3 | bytesOf:
			e.Flows = r.appendOldFlows(e.Flows, &c)
		case 42<<3 | varint, 42<<3 | bytesOf:
			e.EndingFlows = r.appendOldFlows(e.EndingFlows, &c)
		case 4<<3 | bytesOf:
			r.annotations = append(r.annotations, c.bytes())
			r.args.addAnnotation(c.bytes())
		case 5<<3 | bytesOf:
			r.args.addLocation("posted_from", s.entry(locationsTable, numberIn(c.bytes(), 1)))
		case 33<<3 | bytesOf:
			r.args.addLocation("source", c.bytes())
		case 34<<3 | varint:
			r.args.addLocation("source", s.entry(locationsTable, c.value))
		case 21<<3 | bytesOf:
			r.args.addText("message", s.text(logBodiesTable, numberIn(c.bytes(), 2)))
		case 6<<3 | bytesOf:
			r.legacy = c.bytes()
		case 1<<3 | varint:
			s.microseconds, s.usesDeltas = s.microseconds+model.Time(c.value), true
			e.Time, r.hasOldTime = s.microseconds*1000, s.thread != nil
		case 16<<3 | varint:
			e.Time, r.hasOldTime = model.Time(c.value)*1000, true
		}
	}
}

func appendCategory(dst, category []byte) []byte {
	if len(dst) >= trackevent.MaxText {
		return dst
	}
	if len(dst) > 0 {
		dst = append(dst, ',')
	}
	return append(dst, trackevent.Clip(category)...)
}

func (r *resolver) appendOldFlows(dst []byte, c *cursor) []byte {
	r.numbers = c.appendNumbers(r.numbers[:0])
	for _, id := range r.numbers {
		dst = order.AppendUint64(dst, id)
	}
	return dst
}

// trackOf returns the event's track, which is nil if it has no descriptor, and its owner.
func (r *resolver) trackOf(s *sequence) (*track, owner) {
	// Chrome writes the track 0 on the legacy events that their phase and id put on one.
	if index, isAsync := trackevent.TypeOfPhase(byte(numberIn(r.legacy, 2))); r.uuid == 0 && r.legacy != nil && (isAsync || index >= trackevent.Counter) {
		r.hasTrack = false
	}
	if !r.hasTrack {
		if r.uuid = s.track; !s.hasTrack && s.thread != nil {
			return nil, *s.thread
		}
	}
	if t := s.machine.tracks.byUUID[r.uuid]; t != nil {
		return t, t.owner
	}
	return nil, unknownOwner(r.uuid)
}

// count applies a counter's descriptor to a value.
func (s *sequence) count(uuid uint64, t *track, value model.Value) model.Value {
	if value.Kind() == model.KindNone {
		value = model.IntValue(0)
	}
	if t == nil || t.counter == nil || t.counter.multiplier == 1 && !t.counter.incremental {
		return value
	}
	level := value.Float() * float64(t.counter.multiplier)
	if t.counter.incremental {
		if s.counters == nil {
			s.counters = map[uint64]float64{}
		}
		level += s.counters[uuid]
		s.counters[uuid] = level
	}
	if value.Kind() == model.KindInt && math.Abs(level) < 1<<53 {
		return model.IntValue(int64(level))
	}
	return model.FloatValue(level)
}

// addExtraCounters adds the counters that ride on an event. A thread's own time is on
// nearly every event of Chrome's, and goes among its arguments.
func (r *resolver) addExtraCounters(s *sequence, b *rowstore.Batch) {
	add := func(uuid uint64, value model.Value) {
		t, o := s.machine.tracks.byUUID[uuid], unknownOwner(0)
		if value = s.count(uuid, t, value); t == nil {
			t, o = &track{}, unknownOwner(uuid)
		} else if o = t.owner; t.counter != nil && t.counter.builtin != "" {
			r.args.addNumber(t.counter.builtin, value)
			return
		}
		r.name, r.label = append(r.name[:0], t.name...), append(r.label[:0], o.label...)
		counter := trackevent.Event{Type: trackevent.Counter, Time: r.event.Time, PID: o.pid, Number: value, Name: r.name, Track: r.label}
		counter.AddTo(b, r.order)
	}
	tracks, doubles := r.counterTracks, r.doubleTracks
	if len(tracks) == 0 {
		tracks = s.counterTracks
	}
	if len(doubles) == 0 {
		doubles = s.doubleTracks
	}
	for i := range min(len(tracks), len(r.counterValues), maxExtraCounters) {
		add(tracks[i], model.IntValue(int64(r.counterValues[i])))
	}
	for i := range min(len(doubles), len(r.doubleValues)/8, maxExtraCounters) {
		add(doubles[i], model.FloatValue(math.Float64frombits(order.Uint64(r.doubleValues[8*i:]))))
	}
}

// applyLegacy applies a LegacyEvent, which holds what the JSON format would.
func (r *resolver) applyLegacy(s *sequence, o owner) {
	const globalScope, processScope = 1, 2
	const flowIn, flowOut = 1, 2
	e := &r.event
	var id, scope, bound, direction uint64
	var async trackevent.AsyncID
	var hasID, isLocal, isGlobal bool
	for c := (cursor{data: r.legacy}); c.next(); {
		switch c.tag {
		case 1<<3 | varint:
			e.Name = s.text(namesTable, c.value)
		case 2<<3 | varint:
			e.Phase = byte(c.value)
		case 3<<3 | varint:
			e.Number = model.IntValue(int64(c.value) * 1000)
		case 6<<3 | varint, 10<<3 | varint, 11<<3 | varint:
			id, hasID, isLocal, isGlobal = c.value, true, c.number() == 10, c.number() == 11
		case 7<<3 | bytesOf:
			async.Scope = c.bytes()
		case 8<<3 | varint:
			bound = c.value
		case 13<<3 | varint:
			direction = c.value
		case 14<<3 | varint:
			scope = c.value
		}
	}
	if pid, tid := model.PID(numberIn(r.legacy, 18)), int64(int32(numberIn(r.legacy, 19))); tid > 0 {
		if pid == 0 {
			pid = o.process
		}
		o = s.machine.tracks.threadOwner(pid, tid)
	} else if pid != 0 {
		o = processOwner(pid)
	}
	if direction&flowOut != 0 {
		e.Flows = order.AppendUint64(e.Flows, bound)
	} else if direction&flowIn != 0 {
		e.EndingFlows = order.AppendUint64(e.EndingFlows, bound)
	}
	index, isAsync := trackevent.TypeOfPhase(e.Phase)
	if r.kind == 0 {
		e.Type = index
	}
	switch {
	case isAsync && hasID && !r.hasTrack:
		r.name = strconv.AppendUint(append(r.name[:0], "0x"...), id, 16)
		if async.ID = r.name; isLocal || !isGlobal && trackevent.IsProcessLocal(e.Phase) {
			r.label = trackevent.AppendPID(r.label[:0], o.process)
			async.Process = r.label
		}
		if e.PID, e.Track = max(o.process, model.NoPID), async.AppendTrack(e.Track[:0], e); isGlobal || e.PID == model.Idle {
			e.PID = model.NoPID
		}
		return
	case e.Type == trackevent.Complete:
		e.Number = model.IntValue(max(e.Number.Int(), 0))
	case e.Type == trackevent.Instant && scope == globalScope:
		o = unknownOwner(0)
	case e.Type == trackevent.Instant && scope == processScope:
		o = processOwner(o.process)
	case e.Type == trackevent.FlowEnd:
		e.EndingFlows = order.AppendUint64(e.EndingFlows, id)
	case e.Type == trackevent.FlowStart || e.Type == trackevent.FlowStep:
		e.Flows = order.AppendUint64(e.Flows, id)
	}
	e.PID, e.Track = o.pid, append(e.Track[:0], o.label...)
}

// addLegacyCounters adds a counter for each number among the annotations.
func (r *resolver) addLegacyCounters(s *sequence, o owner, b *rowstore.Batch) {
	pid := trackevent.AppendPID(nil, o.process)
	for _, annotation := range r.annotations[:min(len(r.annotations), maxExtraCounters)] {
		if value := annotationNumber(annotation); value.Kind() != model.KindNone {
			r.name = append(append(append(r.name[:0], trackevent.Clip(r.event.Name)...), ' '), trackevent.Clip(annotationName(s, annotation))...)
			r.label = trackevent.AppendCounterTrack(r.label[:0], r.name, pid)
			counter := trackevent.Event{Type: trackevent.Counter, Time: r.event.Time, PID: processOwner(o.process).pid, Number: value, Name: r.name, Track: r.label}
			counter.AddTo(b, r.order)
		}
	}
}
