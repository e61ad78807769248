package stream

import (
	"bytes"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// matcher is a view's selections, compiled for one stream.
type matcher struct {
	span model.Span
	// types is indexed by TypeIndex. Nil passes every type.
	types  []bool
	losses bool
	// pidSets are sorted, and each must hold the event's task.
	pidSets [][]model.PID
	texts   [][]byte
}

// newMatcher returns nil if every event of the stream passes.
func newMatcher(s *Stream, selections []model.Selection) *matcher {
	m := &matcher{span: selectedSpan(selections), losses: true}
	for _, selection := range selections {
		if len(selection.Events) > 0 {
			m.limitTypes(s, selection.Events)
		}
		if len(selection.PIDs) > 0 {
			m.pidSets, m.losses = append(m.pidSets, slices.Sorted(slices.Values(selection.PIDs))), false
		}
		if selection.Text != "" {
			m.texts, m.losses = append(m.texts, []byte(selection.Text)), false
		}
	}
	if m.span == model.AllTime() && m.types == nil && m.losses {
		return nil
	}
	return m
}

func selectedSpan(selections []model.Selection) model.Span {
	span := model.AllTime()
	for _, selection := range selections {
		if selection.Span != nil {
			span = model.Span{First: max(span.First, selection.Span.First), Last: min(span.Last, selection.Span.Last)}
		}
	}
	return span
}

func (m *matcher) limitTypes(s *Stream, patterns []string) {
	if m.types == nil {
		m.types = slices.Repeat([]bool{true}, len(s.Types))
	}
	for i, eventType := range s.Types {
		m.types[i] = m.types[i] && slices.ContainsFunc(patterns, eventType.Matches)
	}
	m.losses = m.losses && slices.ContainsFunc(patterns, model.Loss(0, 0, 0).Type.Matches)
}

func (m *matcher) passesType(index TypeIndex) bool {
	if index == lossIndex {
		return m.losses
	}
	return m.types == nil || m.types[index]
}

func (m *matcher) passesTask(pid model.PID) bool {
	for _, pids := range m.pidSets {
		if _, found := slices.BinarySearch(pids, pid); !found {
			return false
		}
	}
	return true
}

// couldMatch reports whether a block with these contents may hold a match.
func (m *matcher) couldMatch(c *contents) bool {
	return m.span.Overlaps(c.times) && slices.ContainsFunc(c.types, m.passesType) &&
		(c.manyTasks || slices.ContainsFunc(c.pids, m.passesTask))
}

// hide marks the rows that do not pass. text is scratch space, and is returned.
func (m *matcher) hide(b *Block, s *Stream, text []byte) []byte {
	b.hidden = slices.Grow(b.hidden[:0], b.len())[:b.len()]
	for i, index := range b.types {
		passes := m.span.Contains(b.times[i]) && m.passesType(index) && m.passesTask(b.pids[i])
		if passes && len(m.texts) > 0 {
			text = s.Types[index].Decoder.AppendText(text[:0], b.payload(i))
			for _, wanted := range m.texts {
				passes = passes && bytes.Contains(text, wanted)
			}
		}
		b.hidden[i] = !passes
	}
	return text
}
