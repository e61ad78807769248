package stream

import (
	"bytes"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// matcher is the conditions on one stream's rows, all of which must hold.
type matcher struct {
	span model.Span
	// types is indexed by TypeIndex. Nil passes every type.
	types  []bool
	losses bool
	// pidSets are sorted, and each must hold the event's task.
	pidSets [][]model.PID
	// followed tasks must each be running at the event, or get the CPU by it.
	followed []model.PID
	filters  []*model.Filter
	texts    [][]byte
	searches []*search
	// derive, if set, gives the filters more fields.
	derive Deriver
}

// search is the condition of [View.Find]. With no text it is asked about none.
type search struct {
	text   Formatter
	match  func([]byte) bool
	offset model.Time
}

// clone returns a matcher to add conditions to. Nil is the one with none.
func (m *matcher) clone() *matcher {
	if m == nil {
		return &matcher{span: model.AllTime(), losses: true}
	}
	more := *m
	return &more
}

func (m *matcher) finding(find *search) *matcher {
	more := m.clone()
	more.searches = append(slices.Clip(more.searches), find)
	return more
}

func (m *matcher) following(pid model.PID) *matcher {
	more := m.clone()
	more.followed, more.losses = append(slices.Clip(more.followed), pid), false
	return more
}

func (m *matcher) and(s *Stream, selection model.Selection) *matcher {
	more := m.clone()
	if span := selection.Span; span != nil {
		more.span = model.Span{First: max(more.span.First, span.First), Last: min(more.span.Last, span.Last)}
	}
	if len(selection.Events) > 0 {
		more.limitTypes(s, selection.Events)
	}
	if len(selection.PIDs) > 0 {
		more.pidSets, more.losses = append(slices.Clip(more.pidSets), slices.Sorted(slices.Values(selection.PIDs))), false
	}
	if selection.Text != "" {
		more.texts, more.losses = append(slices.Clip(more.texts), []byte(selection.Text)), false
	}
	if selection.Filter != nil {
		more.filters = append(slices.Clip(more.filters), selection.Filter)
	}
	if more.span == model.AllTime() && more.types == nil && more.losses && len(more.filters)+len(more.searches) == 0 {
		return nil
	}
	return more
}

func (m *matcher) limitTypes(s *Stream, patterns []string) {
	types := make([]bool, len(s.Types))
	for i, eventType := range s.Types {
		types[i] = (m.types == nil || m.types[i]) && slices.ContainsFunc(patterns, eventType.Matches)
	}
	m.types, m.losses = types, m.losses && slices.ContainsFunc(patterns, lossType().Matches)
}

func (m *matcher) onlyLimitsTypes() bool {
	return m.types != nil && m.span == model.AllTime() && len(m.pidSets)+len(m.followed)+len(m.filters)+len(m.texts)+len(m.searches) == 0
}

func lossType() *model.EventType { return model.Loss(0, 0, 0).Type }

func (m *matcher) passesTask(pid model.PID) bool {
	for _, pids := range m.pidSets {
		if _, found := slices.BinarySearch(pids, pid); !found {
			return false
		}
	}
	return true
}

// verdict is what is left to check of the events of one type on one lane.
type verdict struct {
	rejected bool
	filters  []model.BoundFilter
	// derived is the type that the filters are bound to, if it has derived fields.
	derived *model.EventType
}

// judge takes the row that the events will be put in to be checked.
func (m *matcher) judge(lane Lane, index TypeIndex, row *Row) verdict {
	eventType, passes := lossType(), m.losses
	if index != LossType {
		eventType, passes = lane.Stream.Types[index], m.types == nil || m.types[index]
	}
	var left verdict
	if passes {
		if fields := m.derivedFields(lane.Stream, eventType); len(fields) > 0 {
			eventType = withDerived(eventType, fields, row)
			left.derived = eventType
		}
	}
	for _, filter := range m.filters {
		if !passes {
			break
		}
		bound := filter.Bind(lane.Stream.Name, lane.CPU, eventType)
		if result, constant := bound.Constant(); constant {
			passes = result
		} else {
			left.filters = append(left.filters, bound)
		}
	}
	left.rejected = !passes
	return left
}

// couldMatch reports whether a block with these contents may hold a match.
func (m *matcher) couldMatch(lane Lane, c *contents) bool {
	lacks := func(pid model.PID) bool { return !slices.Contains(c.pids, pid) }
	hasTasks := c.manyTasks || slices.ContainsFunc(c.pids, m.passesTask) && !slices.ContainsFunc(m.followed, lacks)
	return m.span.Overlaps(c.times) && hasTasks &&
		slices.ContainsFunc(c.types, func(index TypeIndex) bool { return !m.judge(lane, index, nil).rejected })
}

// rowFilter is the space that one goroutine matches a block's rows in.
type rowFilter struct {
	text []byte
	row  Row
	// event is the row's, with derived fields.
	event model.Event
	// verdicts holds those of the block's types, found through a guess by the low
	// bits of the type.
	verdicts []typeVerdict
	guesses  [256]uint16
	names    nameCache
}

type typeVerdict struct {
	index TypeIndex
	verdict
}

func (s *rowFilter) verdictOf(m *matcher, lane Lane, index TypeIndex) *verdict {
	guess := &s.guesses[uint8(index)]
	if int(*guess) >= len(s.verdicts) || s.verdicts[*guess].index != index {
		at := slices.IndexFunc(s.verdicts, func(known typeVerdict) bool { return known.index == index })
		if at < 0 {
			at, s.verdicts = len(s.verdicts), append(s.verdicts, typeVerdict{index, m.judge(lane, index, &s.row)})
		}
		*guess = uint16(at)
	}
	return &s.verdicts[*guess].verdict
}

// hide marks the rows that do not pass.
func (s *rowFilter) hide(m *matcher, b *Block, lane Lane) {
	usesNames := len(m.searches) > 0 || m.derive != nil || slices.ContainsFunc(m.filters, (*model.Filter).UsesComm)
	if s.verdicts = s.verdicts[:0]; usesNames {
		s.names = nameCache{}
	}
	b.hidden = slices.Grow(b.hidden[:0], b.Len())[:b.Len()]
	if m.onlyLimitsTypes() {
		for i, index := range b.types {
			b.hidden[i] = index == LossType && !m.losses || index != LossType && !m.types[index]
		}
		return
	}
	targets := b.switchTargets()
	for i, index := range b.types {
		left := s.verdictOf(m, lane, index)
		passes := !left.rejected && m.span.Contains(b.times[i]) && m.passesTask(b.pids[i])
		for _, pid := range m.followed {
			passes = passes && (b.pids[i] == pid || targets[i] == pid)
		}
		if passes && len(left.filters)+len(m.texts)+len(m.searches) > 0 {
			s.row.Event, s.row.Stream, s.row.Comm, s.row.recorded = b.event(i, lane), lane.Stream, "", b.times[i]
			s.row.block, s.row.origin = b.number, b.origin(i)
			if usesNames && index != LossType {
				s.row.Comm = s.names.name(lane.Stream.Tasks, s.row.PID, s.row.Time)
			}
			passes = s.passesRow(m, left)
		}
		b.hidden[i] = !passes
	}
}

func (s *rowFilter) passesRow(m *matcher, left *verdict) bool {
	row, event := &s.row, &s.row.Event
	if left.derived != nil {
		s.event, event = row.Event, &s.event
		event.Type = left.derived
	}
	for _, filter := range left.filters {
		if !filter.Passes(event, row.Comm) {
			return false
		}
	}
	if len(m.texts) > 0 {
		s.text = row.Type.Decoder.AppendText(s.text[:0], row.Payload)
	}
	for _, wanted := range m.texts {
		if !bytes.Contains(s.text, wanted) {
			return false
		}
	}
	for _, find := range m.searches {
		if row.Time, s.text = row.recorded.Add(find.offset), s.text[:0]; find.text != nil {
			s.text = find.text(s.text, row)
		}
		if !find.match(s.text) {
			return false
		}
	}
	return true
}
