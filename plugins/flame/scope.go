package flame

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// scope is one reading of one stream.
type scope struct {
	*builder
	set *tables.Set
	// times are the stream's own.
	times  model.Span
	offset model.Time
	names  *stream.Namer
	stacks *stackReader
	each   func(*hit)
	stop   func() error
	steps  int
	hit    hit

	// filter is the stream's own, or nil.
	filter  *model.Filter
	filters map[filterKey][]model.BoundFilter
	subject subject
	event   model.Event
}

func (b *builder) scopeOf(set *tables.Set) *scope {
	s := &scope{builder: b, set: set, times: model.AllTime(), names: set.Stream.Tasks.Namer(), filters: map[filterKey][]model.BoundFilter{}}
	if b.query.Offset != nil {
		s.offset = b.query.Offset(set.Stream)
	}
	for _, selection := range b.query.Selections {
		if selection.Span != nil && *selection.Span != model.AllTime() {
			own := selection.Span.Shift(-s.offset)
			s.times = model.Span{First: max(s.times.First, own.First), Last: min(s.times.Last, own.Last)}
		}
	}
	s.subject.scope, s.filter = s, b.query.Filters[set.Stream]
	s.event.Type = &model.EventType{Decoder: &s.subject}
	return s
}

func (s *scope) proceeds() bool {
	const stepsBetweenLooks = 4096
	if s.steps++; s.steps%stepsBetweenLooks == 0 && s.stop() != nil {
		s.steps--
		return false
	}
	return true
}

func (s *scope) picksTask(pid model.PID) bool {
	return !slices.ContainsFunc(s.query.Selections, func(selection model.Selection) bool {
		return len(selection.PIDs) > 0 && !slices.Contains(selection.PIDs, pid)
	})
}

// emitSpan passes on the part of a stretch that lies within the times.
func (s *scope) emitSpan(node int32, of *subject, from, to model.Time) {
	if from, to = max(from, s.times.First), min(to, s.times.Last); from < to {
		s.hit = hit{Occurrence: Occurrence{From: from, To: to, PID: of.pid, CPU: of.cpu}, node: node, weight: Weight{Value: int64(to - from)}}
		s.each(&s.hit)
	}
}

// subject is a sample, a wait or a call, as a filter sees it: an event with a few fields.
type subject struct {
	scope *scope
	event string
	time  model.Time
	pid   model.PID
	cpu   int
	comm  string
	// length is a sample's weight, or the whole length of a wait.
	length int64
	state  tables.State
}

// filterFields holds those of each kind, in the order that [subject.Value] has them.
var filterFields = map[Kind][]model.Field{
	Calls: {{Name: "pid"}, {Name: "comm"}, {Name: "tgid"}},
	CPU:   {{Name: "pid"}, {Name: "comm"}, {Name: "tgid"}, {Name: "weight"}},
	Wait:  {{Name: "pid"}, {Name: "comm"}, {Name: "tgid"}, {Name: "dur"}, {Name: "state"}},
}

func (s *subject) Fields() []model.Field          { return filterFields[s.scope.Kind] }
func (*subject) AppendText(dst, _ []byte) []byte  { return dst }
func (*subject) AppendFlags(dst, _ []byte) []byte { return dst }

func (s *subject) Value(_ []byte, field int) model.Value {
	switch s.Fields()[field].Name {
	case "pid":
		return model.IntValue(int64(s.pid))
	case "comm":
		return model.TextValue([]byte(s.comm))
	case "tgid":
		if tgid := s.scope.set.Stream.Tasks.Process(s.pid, s.time); tgid != model.NoPID {
			return model.IntValue(int64(tgid))
		}
		return model.Value{}
	case "state":
		return model.TextValue([]byte(s.state.String()))
	default:
		return model.IntValue(s.length)
	}
}

type filterKey struct {
	event string
	cpu   int
}

// picks reports whether the selections' CPUs and filters let a subject through.
func (s *scope) picks(of *subject) bool {
	filtered := s.filter != nil
	for i := range s.query.Selections {
		selection := &s.query.Selections[i]
		if len(selection.CPUs) > 0 && !slices.Contains(selection.CPUs, of.cpu) {
			return false
		}
		filtered = filtered || selection.Filter != nil
	}
	if !filtered {
		return true
	}
	s.subject, s.subject.scope = *of, s
	s.event.Time, s.event.CPU, s.event.PID = of.time.Add(s.offset), of.cpu, of.pid
	return !slices.ContainsFunc(s.filtersOf(filterKey{of.event, of.cpu}), func(f model.BoundFilter) bool { return !f.Passes(&s.event, of.comm) })
}

func (s *scope) filtersOf(key filterKey) []model.BoundFilter {
	if s.filters[key] == nil {
		for _, selection := range append([]model.Selection{{Filter: s.filter}}, s.query.Selections...) {
			if selection.Filter != nil {
				s.filters[key] = append(s.filters[key], selection.Filter.Bind(s.set.Stream.Name, key.cpu, &model.EventType{Name: key.event, Decoder: &s.subject}))
			}
		}
	}
	return s.filters[key]
}

func (b *builder) checkSelections() error {
	for _, selection := range b.query.Selections {
		if err := b.Kind.Check(selection); err != nil {
			return err
		}
	}
	return nil
}

// Check returns a [SelectionError] if a part of a selection means nothing for a kind.
func (k Kind) Check(selection model.Selection) error {
	if len(selection.Events) > 0 && k != CPU {
		return SelectionError{fmt.Errorf("a profile of kind %s is not of events", k)}
	}
	if selection.Filter == nil {
		return nil
	}
	var names []string
	for _, field := range filterFields[k] {
		names = append(names, field.Name)
	}
	for _, name := range selection.Filter.Fields() {
		if !slices.Contains(names, name) {
			return SelectionError{fmt.Errorf("a profile of kind %s has no field %s, only %s", k, name, strings.Join(names, ", "))}
		}
	}
	return nil
}
