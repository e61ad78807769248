//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// answering is the times of some questions about a trace that has been analysed.
type answering struct {
	// WorstWait and WholeLife are each one why. LookUp is the slowest of many.
	WorstWait, WholeLife, LookUp, Findings duration
	// Found is the number of findings.
	Found int64
}

// wholeTables returns the first set with waits, and fails unless they reach into the last tenth of its stream.
func wholeTables(view *stream.View, sets []*tables.Set) (*tables.Set, error) {
	at := slices.IndexFunc(sets, func(set *tables.Set) bool { return set.Tables[tables.Waits].Len() > 0 })
	if at < 0 {
		return nil, errors.New("the trace has no wakeups")
	}
	set, last := sets[at], model.MinTime
	for _, series := range set.Tables[tables.Waits].All() {
		last = max(last, series.Whole().End)
	}
	if extent := view.Only(set.Stream).Extent(); set.Filling || set.Span.Last < extent.Last || last < extent.Last-(extent.Last-extent.First)/10 {
		return nil, errors.New("the tables end before the trace does")
	}
	return set, set.Err()
}

// measureAnswering fails if an answer is wrong.
func measureAnswering(ctx context.Context, view *stream.View, sets []*tables.Set, wholeLife bool) (a answering, err error) {
	set, err := wholeTables(view, sets)
	if err != nil {
		return a, err
	}
	waits := set.Tables[tables.Waits]
	worst, _, err := table.Top(ctx, waits, 1, table.Greatest(waits, table.Dur))
	if err != nil {
		return a, err
	}
	wait := tables.WaitOf(worst[0])
	if a.WorstWait, err = timeWhy(ctx, set, why.Question{PID: wait.PID, From: wait.Woken, To: wait.Ran}); err != nil {
		return a, err
	}
	if wholeLife {
		life := why.Lives(set, model.AllTime(), func(pid model.PID, _ string) bool { return pid > model.Idle })[0]
		if a.WholeLife, err = timeWhy(ctx, set, why.Question{PID: life.PID, From: life.Start, To: life.End}); err != nil {
			return a, err
		}
	}
	if a.LookUp, err = timeLookUps(set); err != nil {
		return a, err
	}
	start := time.Now()
	found, err := findings.Find(ctx, sets, findings.Options{})
	a.Findings, a.Found = since(start), int64(len(found))
	return a, errors.Join(err, set.Err())
}

func timeWhy(ctx context.Context, set *tables.Set, q why.Question) (duration, error) {
	start := time.Now()
	answer, err := why.Explain(ctx, set, q)
	if err != nil {
		return 0, err
	}
	elapsed, sum := since(start), model.Time(0)
	for _, cause := range answer.Causes {
		sum += cause.Time
	}
	return elapsed, agree("the causes and the range", int64(sum), int64(q.To-q.From))
}

// timeLookUps asks which task was on a random CPU at a random time.
func timeLookUps(set *tables.Set) (slowest duration, err error) {
	random, cpus, found := seeded(), set.Tables[tables.CPUSlices].All(), int64(0)
	for range samples {
		t := set.Span.First + model.Time(random.Int64N(int64(set.Span.Last-set.Span.First)))
		series, start := cpus[random.IntN(len(cpus))], time.Now()
		if row := series.Cursor().At(t); row != nil && row[table.TS] <= int64(t) && int64(t) <= row[table.TS]+row[table.Dur] {
			found++
		}
		slowest = max(slowest, since(start))
	}
	// The rest may fall in gaps.
	return slowest, atLeast("look-ups that found their row", found, samples/4)
}
