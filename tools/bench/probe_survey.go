//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// survey is what to select and search for in an input, and the counts to expect.
// The counts are of its first stream with events.
type survey struct {
	Rare, Common eventCount
	// Task has the most events but for the idle one.
	Task, CPU stream.Share
	TaskName  string
	// From and To enclose the middle hundredth of the time.
	From, To   string
	SpanEvents int64
}

type eventCount struct {
	Name   string
	Events int64
}

func (b *bench) survey(ctx context.Context, in input) (survey, error) {
	if known, ok := b.surveys[in]; ok {
		return known, nil
	}
	result, err := b.probe(ctx, in, request{Kind: probeSurvey})
	if err == nil {
		b.surveys[in] = result.Survey
	}
	return result.Survey, err
}

func takeSurvey(ctx context.Context, view *stream.View) (s survey, err error) {
	extent := view.Extent()
	streams, err := view.Breakdown(ctx, extent, nil)
	if err != nil {
		return s, err
	}
	isTask := func(share stream.Share) bool { return share.Number > int(model.Idle) }
	first := slices.IndexFunc(streams, func(b stream.Breakdown) bool { return len(b.Types) > 0 && slices.ContainsFunc(b.Tasks, isTask) })
	if first < 0 {
		return s, errors.New("no task has events")
	}
	all := streams[first]
	common, rare := all.Types[0], all.Types[len(all.Types)-1]
	s.Common, s.Rare = eventCount{common.Type.FullName(), common.Events}, eventCount{rare.Type.FullName(), rare.Events}

	byEvents := func(a, b stream.Share) int { return cmp.Compare(a.Events, b.Events) }
	s.Task = slices.MaxFunc(slices.DeleteFunc(all.Tasks, func(t stream.Share) bool { return !isTask(t) }), byEvents)
	s.CPU = slices.MaxFunc(all.CPUs, byEvents)
	s.TaskName = view.TaskName(all.Stream, model.PID(s.Task.Number), extent.Last)

	length := extent.Last - extent.First
	span := model.Span{First: extent.First + length/2 - length/200, Last: extent.First + length/2 + length/200}
	const decimals = 9
	s.From, s.To = string(all.Stream.Unit.Append(nil, span.First, decimals)), string(all.Stream.Unit.Append(nil, span.Last, decimals))
	if streams, err = view.Breakdown(ctx, span, nil); err != nil {
		return s, err
	}
	for _, part := range streams {
		for _, count := range part.Types {
			s.SpanEvents += count.Events
		}
	}
	return s, nil
}
