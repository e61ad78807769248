package perfetto

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const (
	// maxTypes bounds each of the numbered and the generic types. Further events share one type.
	maxTypes  = 8192
	maxFields = 128
	// commonNumbers is above every number that Perfetto has given an event of its own.
	commonNumbers = 1024
)

// typeSurvey is the ftrace events that some packets hold, and what they say of processes.
type typeSurvey struct {
	// fields holds, for each number, a bit for each of the fields from 1 to 63 that it has.
	fields map[uint32]uint64
	// dull is set for a number whose further events say nothing new.
	dull         [commonNumbers]bool
	hasTaskEvent [renameEvent + 1]bool
	generics     map[string][]model.Field
	// flags holds every bit that some event has in common_flags.
	flags int16
	// rawStates is set if some compact switch has a state of several bits.
	rawStates bool

	births  []birth
	markers map[machineTask]model.PID
}

// birth is a task_newtask.
type birth struct {
	machine     uint32
	time        model.Time
	parent, pid model.PID
	isThread    bool
}

type machineTask struct {
	machine uint32
	pid     model.PID
}

func (s *typeSurvey) noteMarker(machine uint32, pid, tgid model.PID) {
	if s.markers == nil {
		s.markers = map[machineTask]model.PID{}
	}
	s.markers[machineTask{machine, pid}] = tgid
}

func (s *typeSurvey) see(number uint32, fields uint64) {
	if s.fields == nil {
		s.fields = map[uint32]uint64{}
	}
	if old, seen := s.fields[number]; seen && fields&^old != 0 || !seen && len(s.fields) < maxTypes {
		s.fields[number] = old | fields
	}
}

func (s *typeSurvey) add(number uint32, body []byte) {
	switch number {
	case genericEvent:
		s.addGeneric(body)
		return
	case printEvent, renameEvent, newTaskEvent:
		if !s.hasTaskEvent[number] {
			s.see(number, 0)
			s.hasTaskEvent[number] = true
		}
		return
	}
	var fields uint64
	for c := (cursor{data: body}); c.next(); {
		fields |= 1 << c.number()
	}
	// A kernel gives all of a type's events the same fields, so the first in a chunk stands for them.
	if s.see(number, fields); number < commonNumbers {
		s.dull[number] = true
	}
}

func (s *typeSurvey) addGeneric(body []byte) {
	name := bytesIn(body, 1)
	if _, seen := s.generics[string(name)]; seen {
		return
	}
	var fields []model.Field
	for c := (cursor{data: body}); c.next() && len(fields) < maxFields; {
		if name, value := readGenericField(c.bytes()); c.tag == genericField {
			declared := map[model.Kind]string{model.KindText: "char[]", model.KindInt: "s64", model.KindUint: "u64"}[value.Kind()]
			fields = append(fields, model.Field{Name: string(name), Type: declared})
		}
	}
	s.seeGeneric(string(name), fields)
}

func (s *typeSurvey) seeGeneric(name string, fields []model.Field) {
	if s.generics == nil {
		s.generics = map[string][]model.Field{}
	}
	known, seen := s.generics[name]
	if !seen && len(s.generics) == maxTypes {
		return
	}
	for _, field := range fields {
		if len(known) < maxFields && !slices.ContainsFunc(known, func(f model.Field) bool { return f.Name == field.Name }) {
			known = append(known, field)
		}
	}
	s.generics[name] = known
}

func (s *typeSurvey) merge(other *typeSurvey) {
	s.flags, s.rawStates = s.flags|other.flags, s.rawStates || other.rawStates
	for _, number := range slices.Sorted(maps.Keys(other.fields)) {
		s.see(number, other.fields[number])
	}
	for _, name := range slices.Sorted(maps.Keys(other.generics)) {
		s.seeGeneric(name, other.generics[name])
	}
}

// typeTable is the event types of one machine's ftrace stream.
type typeTable struct {
	all      []*model.EventType
	kinds    []typeKind
	common   [commonNumbers]stream.TypeIndex
	rare     map[uint32]stream.TypeIndex
	generics map[string]stream.TypeIndex
	// hasFlags is false if a writer has filled common_flags with nothing.
	hasFlags bool
}

// typeKind is what decoding does to an event's payload.
type typeKind struct {
	// symbol is the number of the field that may hold a kernel symbol's id, or 0.
	symbol uint64
	marker *vendorMarker
}

// newTypeTable takes the GenericEventDescriptors by their numbers.
func newTypeTable(seen *typeSurvey, descriptors map[uint32][]byte, release string) *typeTable {
	t := &typeTable{
		rare: map[uint32]stream.TypeIndex{}, generics: map[string]stream.TypeIndex{},
		hasFlags: seen.flags&(irqsOffFlag|hardIRQFlag|softIRQFlag) != 0,
	}
	t.add("", "ftrace_other", &eventDecoder{}, typeKind{}) // The zero index is for whatever has no other.
	numbers := slices.Collect(maps.Keys(seen.fields))
	if slices.ContainsFunc(numbers, func(n uint32) bool { return vendorMarkers[n] != nil }) {
		numbers = append(numbers, printEvent)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		index := t.addNumbered(number, seen.fields[number], descriptors[number], statesOf(release, seen.rawStates))
		if number < commonNumbers {
			t.common[number] = index
		} else {
			t.rare[number] = index
		}
	}
	for _, name := range slices.Sorted(maps.Keys(seen.generics)) {
		t.generics[name] = t.add(systemOf(name), cmp.Or(name, "generic"), &genericDecoder{seen.generics[name]}, typeKind{})
	}
	return t
}

func (t *typeTable) add(system, name string, decoder model.Decoder, kind typeKind) stream.TypeIndex {
	t.all, t.kinds = append(t.all, &model.EventType{System: system, Name: name, Decoder: decoder}), append(t.kinds, kind)
	return stream.TypeIndex(len(t.all) - 1)
}

func (t *typeTable) addNumbered(number uint32, fields uint64, descriptor []byte, states taskStates) stream.TypeIndex {
	known, isKnown := knownEvents[number]
	switch {
	case number == switchEvent:
		return t.add(known.system, known.name, switchDecoder{states}, typeKind{})
	case number == wakingEvent || number == wakeupEvent || number == wakeupNewEvent:
		return t.add(known.system, known.name, wakeupDecoder{}, typeKind{})
	case isKnown:
		d, kind := newKnownDecoder(known), typeKind{}
		if i := slices.Index(d.kinds, symbolKind); i >= 0 {
			kind.symbol = uint64(d.numbers[i])
		}
		return t.add(known.system, known.name, d, kind)
	}
	if message := bytesIn(descriptor, 2); len(bytesIn(message, 1)) > 0 {
		name := string(bytesIn(message, 1))
		return t.add(cmp.Or(string(bytesIn(descriptor, 3)), systemOf(name)), name, newDescribedDecoder(message), typeKind{})
	}
	d := &eventDecoder{}
	for field := range uint32(64) {
		if fields>>field&1 != 0 {
			d.add(fmt.Sprintf("f%d", field), field, "any")
		}
	}
	return t.add("", fmt.Sprintf("ftrace_%d", number), d, typeKind{marker: vendorMarkers[number]})
}

// describedKinds holds the kind for each of FieldDescriptorProto's types that needs one.
var describedKinds = map[uint64]string{1: "float", 2: "float", 3: "l", 4: "u", 5: "i", 6: "u", 7: "u", 9: "s", 12: "s", 13: "u", 15: "i", 16: "l"}

// newDescribedDecoder takes a DescriptorProto.
func newDescribedDecoder(message []byte) *eventDecoder {
	d := &eventDecoder{}
	for c := (cursor{data: message}); c.next() && len(d.fields) < maxFields; {
		if field := c.bytes(); c.tag == 2<<3|bytesOf {
			d.add(string(bytesIn(field, 1)), uint32(numberIn(field, 3)), cmp.Or(describedKinds[numberIn(field, 5)], "any"))
		}
	}
	return d
}

func systemOf(name string) string {
	for _, entry := range systemsByPrefix {
		if strings.HasPrefix(name, entry[0]) {
			return entry[1]
		}
	}
	return ""
}

func (t *typeTable) index(number uint32) stream.TypeIndex {
	if number < commonNumbers {
		return t.common[number]
	}
	return t.rare[number]
}

func (t *typeTable) genericIndex(body []byte) stream.TypeIndex {
	return t.generics[string(bytesIn(body, 1))]
}
