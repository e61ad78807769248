package flame

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// counterOf returns what an event counts. The two sorts of core of a hybrid CPU count one thing under two names.
func counterOf(event string) string {
	for _, unit := range []string{"cpu_core/", "cpu_atom/", "cpu/"} {
		event = strings.TrimPrefix(event, unit)
	}
	if end := strings.IndexAny(event, "/:"); end > 0 && (event[end] == ':' || strings.Count(event, "/") == 1) {
		return event[:end]
	}
	return event
}

func isClock(counter string) bool { return counter == "cpu-clock" || counter == "task-clock" }

// measuresCPU tells the counters whose samples show where a CPU's time went. "sample" is one that the trace does not name.
func measuresCPU(counter string) bool {
	return isClock(counter) || counter == "cycles" || counter == "cpu-cycles" || counter == "sample"
}

// eventTally is the samples of one counter.
type eventTally struct {
	samples, weight int64
	picked          bool
}

// chooseEvent picks one counter, since weights of two cannot be added: of those that are
// selected, one that measures the CPU's time, or else the one with the most samples.
func (b *builder) chooseEvent(ctx context.Context) error {
	tallies, err := b.tallyEvents(ctx)
	rank := func(counter string) (rank int) {
		for _, holds := range []bool{tallies[counter].picked, measuresCPU(counter)} {
			if rank *= 2; holds {
				rank++
			}
		}
		return rank
	}
	b.Events = slices.SortedFunc(maps.Keys(tallies), func(x, y string) int {
		return cmp.Or(cmp.Compare(rank(y), rank(x)), cmp.Compare(tallies[y].samples, tallies[x].samples), cmp.Compare(x, y))
	})
	if err != nil || len(b.Events) == 0 {
		return err
	}
	if b.Event = b.Events[0]; !tallies[b.Event].picked {
		return SelectionError{fmt.Errorf("there are no samples of such an event, only of %s", strings.Join(b.Events, ", "))}
	}
	switch chosen := tallies[b.Event]; {
	case chosen.samples == chosen.weight:
		b.Unit = Samples
	case !isClock(b.Event):
		b.Unit = Unit(b.Event)
	}
	if len(b.Events) > 1 && tallies[b.Events[1]].picked {
		b.note("Only the samples of %s are counted. The trace also has %s.", b.Event, strings.Join(b.Events[1:], ", "))
	}
	return nil
}

func (b *builder) tallyEvents(ctx context.Context) (map[string]eventTally, error) {
	tallies := map[string]eventTally{}
	for _, set := range b.sets {
		samples := set.Tables[tables.Samples]
		groups, err := table.GroupBy(ctx, samples, table.Grouping{By: []int{samples.Schema().Column("event")}, Of: []int{samples.Schema().Column("weight")}})
		if err != nil {
			return nil, err
		}
		for _, group := range groups {
			event := set.Text(table.TextID(group.Key[0]))
			t := tallies[counterOf(event)]
			tallies[counterOf(event)] = eventTally{t.samples + group.Count, t.weight + group.Of[0].Sum, t.picked || b.picksEvent(event)}
		}
	}
	return tallies, nil
}

func (b *builder) picksEvent(event string) bool {
	whole, counter := model.EventType{System: "perf", Name: event}, model.EventType{System: "perf", Name: counterOf(event)}
	return !slices.ContainsFunc(b.query.Selections, func(s model.Selection) bool {
		return len(s.Events) > 0 && !slices.ContainsFunc(s.Events, whole.Matches) && !slices.ContainsFunc(s.Events, counter.Matches)
	})
}

func (s *scope) readSamples() {
	var (
		of     subject
		event  table.TextID
		counts bool
		root   int32
	)
	for _, series := range s.set.Tables[tables.Samples].All() {
		if !s.picksTask(model.PID(series.Key().ID)) {
			continue
		}
		for row := range series.Over(s.times) {
			sample := tables.SampleOf(row)
			if sample.Event != event {
				event, of.event = sample.Event, s.set.Text(sample.Event)
				counts = counterOf(of.event) == s.Event && s.picksEvent(of.event)
			}
			if comm := s.names.Name(sample.PID, sample.Time); comm != of.comm {
				of.comm, root = comm, 0
			}
			of.time, of.pid, of.cpu, of.length = sample.Time, sample.PID, sample.CPU, sample.Weight
			switch {
			case !s.proceeds():
				return
			case !counts || !s.picks(&of):
				continue
			case root == 0:
				root = s.root(of.comm)
			}
			s.hit = hit{
				Occurrence: Occurrence{From: sample.Time, To: sample.Time, PID: sample.PID, CPU: sample.CPU},
				node:       s.stacks.place(root, sample.Stack), weight: Weight{Value: sample.Weight, Samples: 1},
			}
			if sample.Stack == 0 {
				s.hit.node = s.child(root, s.remark(noStack))
			}
			s.each(&s.hit)
		}
	}
}
