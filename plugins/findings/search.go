package findings

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/table"
)

const millisecond model.Time = 1_000_000

// These are the least delays that are worth a finding, beside [searcher.floor].
const (
	// brief is for a real-time task behind another.
	brief = 2 * millisecond
	// noticeable is for a delay that has a cause of its own.
	noticeable = 5 * millisecond
	// long is for an ordinary task behind a real-time one, and for a disk.
	long = 10 * millisecond
	// longestTurn is more than the fair scheduler lets a task run while its equal waits.
	longestTurn = 20 * millisecond
	// unfair is for a task behind its equals, which take turns of several milliseconds by design.
	unfair = 30 * millisecond
	// starved is for a thread that is meant to wait.
	starved = 1000 * millisecond
)

// searcher looks through one stream's tables.
type searcher struct {
	Options
	set  *tables.Set
	sets []*tables.Set
	// floor is the least delay that is not this machine's usual overhead.
	floor   model.Time
	walkers map[*tables.Set]*why.Walker
	// housekeeping spares each task of one name the regular expression.
	housekeeping map[string]bool
	found        []Finding
}

func search(ctx context.Context, sets []*tables.Set, set *tables.Set, options Options) ([]Finding, error) {
	s := &searcher{Options: options, set: set, sets: sets, walkers: map[*tables.Set]*why.Walker{}, housekeeping: map[string]bool{}}
	if err := s.latencyTracer(ctx); err != nil || len(s.found) > 0 {
		return s.found, err
	}
	// Thresholds are times, and a clock that counts ticks tells none.
	if set.Stream.Unit != model.Nanoseconds || set.Stream.Omits.Times {
		return nil, nil
	}
	if err := s.measureFloor(ctx); err != nil {
		return nil, err
	}
	s.noiseTracers()
	proposers := []func(*searcher, context.Context, *shortlist) error{
		(*searcher).slowSlices, (*searcher).missedPeriods, (*searcher).longWaits, (*searcher).longStates, (*searcher).sharedStretches,
		(*searcher).lockWaits, (*searcher).slowRequests, (*searcher).longHandlers, (*searcher).lateTimers,
	}
	found, failures := make([][]Finding, len(proposers)), make([]error, len(proposers))
	var searches sync.WaitGroup
	for i, propose := range proposers {
		searches.Go(func() {
			own := &searcher{Options: options, set: set, sets: sets, floor: s.floor, walkers: map[*tables.Set]*why.Walker{}, housekeeping: map[string]bool{}}
			list := &shortlist{searcher: own, byTask: map[model.PID][]delay{}}
			failures[i] = propose(own, ctx, list)
			for _, d := range list.costliest() {
				failures[i] = cmp.Or(failures[i], own.judge(ctx, &d))
			}
			found[i] = own.found
		})
	}
	searches.Wait()
	return append(s.found, slices.Concat(found...)...), cmp.Or(cmp.Or(failures...), ctx.Err(), set.Err())
}

// measureFloor goes by the quick wakeups. An emulated or very slow machine takes ten
// times as long for those as others do, and has stalls to match.
func (s *searcher) measureFloor(ctx context.Context) error {
	const timesUsual = 100
	waits := cmp.Or(s.set.With(record.Wakes), s.set).Tables[tables.Waits]
	usual, err := percentile(ctx, waits, 25)
	s.floor = min(max(timesUsual*min(usual, noticeable), millisecond), noticeable)
	return err
}

// percentile returns one of some rows' lengths, or 0 if there are none.
func percentile(ctx context.Context, rows table.Source, percent float64) (model.Time, error) {
	groups, err := table.GroupBy(ctx, rows, table.Grouping{Of: []int{table.Dur}, Percentiles: []float64{percent}})
	if len(groups) == 0 {
		return 0, err
	}
	return model.Time(groups[0].Of[0].Percentiles[0]), err
}

// eachLonger visits a table's rows of at least some length. It reads no run of rows that has none.
func (s *searcher) eachLonger(ctx context.Context, in tables.ID, least model.Time, each func(table.Row)) error {
	partial := s.set.Tables[in].Schema().Partial
	for _, series := range s.set.Tables[in].All() {
		for row := range series.Search(*s.Span, func(run *table.Summary) bool { return run.Longest() >= least && ctx.Err() == nil }) {
			if row.End()-row.Start() >= least && (partial == nil || !partial(row)) {
				each(row)
			}
		}
	}
	return ctx.Err()
}

// delay is a stretch of a task's time that may be a fault.
type delay struct {
	why.Question
	// kind is what it is if its path tells nothing more specific, or "" if it is then no fault.
	kind          Kind
	cpu, priority int
	// cost is the time lost, and what says what happened, after the victim's name.
	cost model.Time
	what string
	// culprit is set if the delay is a fault whatever its path is.
	culprit string
	// lock is the address of the lock that it waited for, or 0.
	lock uint64
	// erratic is set for a slice whose name often takes that long.
	erratic bool
	// doubtful is set if a stall of the whole machine would look the same.
	doubtful bool
	// unsure is set for a sleep that nothing shows to be unwanted.
	unsure bool
	count  int
	weight float64
	capped bool
}

// shortlist keeps the costliest delays of one search, so that its work is bounded and no one task crowds out the rest.
type shortlist struct {
	*searcher
	byTask map[model.PID][]delay
	held   int
}

const maxPerTask, maxPerSearch = 64, 256

func (l *shortlist) add(d delay) {
	if !l.admits(d.PID, d.cpu, d.To) {
		return
	}
	keepsHouse := l.keepsHouse(l.set.Comm(d.PID, d.To))
	if d.weight = weightOf(keepsHouse, d.priority); keepsHouse && d.cost < starved && d.culprit == "" {
		return
	}
	// The time of a task that marks its work or keeps a pace matters more than a bystander's.
	if d.kind == SlowSlice || d.kind == MissedPeriod || d.kind == LockContention {
		d.weight *= 2
	}
	if d.doubtful {
		d.weight *= doubt
	}
	l.byTask[d.PID] = append(l.byTask[d.PID], d)
	if l.held++; l.held > 16*maxPerSearch {
		kept := l.costliest()
		clear(l.byTask)
		for _, d := range kept {
			l.byTask[d.PID] = append(l.byTask[d.PID], d)
		}
		l.held = len(kept)
	}
}

func (o *Options) admits(pid model.PID, cpu int, end model.Time) bool {
	return o.Span.Contains(end) && (len(o.PIDs) == 0 || slices.Contains(o.PIDs, pid)) && (len(o.CPUs) == 0 || slices.Contains(o.CPUs, cpu))
}

func (l *shortlist) costliest() (all []delay) {
	for _, delays := range l.byTask {
		all = append(all, firstOf(delays, maxPerTask)...)
	}
	return firstOf(all, maxPerSearch)
}

func firstOf(delays []delay, n int) []delay {
	slices.SortFunc(delays, func(a, b delay) int {
		return cmp.Or(cmp.Compare(b.weight*float64(b.cost), a.weight*float64(a.cost)), cmp.Compare(a.From, b.From), cmp.Compare(a.PID, b.PID), cmp.Compare(a.To, b.To))
	})
	for i := 0; i < n && len(delays) > n; i++ {
		delays[i].capped = true
	}
	return delays[:min(len(delays), n)]
}

// housekeeping matches the kernel's own threads and the recorders', which are meant to wait for others.
var housekeeping = regexp.MustCompile(`^(?:kworker/|ksoftirqd/|ktimers/|ktimersoftd/|rcu[_a-z]*[/_]|migration/|cpuhp/|irq_work/|idle_inject/|watchdog/|jbd2/|` +
	`(?:kthreadd|kswapd|kcompactd|khugepaged|khungtaskd|ksmd|kauditd|trace-cmd|tracefin|traced|traced_probes|lttng-consumerd)\d*$|osnoise/|hwlat|<idle>$)`)

func isHousekeeping(comm string) bool { return housekeeping.MatchString(comm) }

// keepsHouse is [isHousekeeping] for the searches that ask of many tasks.
func (s *searcher) keepsHouse(comm string) bool {
	is, known := s.housekeeping[comm]
	if !known {
		is = isHousekeeping(comm)
		s.housekeeping[comm] = is
	}
	return is
}

// firstNormal is the priority of the most urgent task that is not real-time, and niceZero that of most.
const firstNormal, niceZero = 100, 120

func isRealTime(priority int) bool { return priority < firstNormal }

// weightOf says how much a victim's time matters, by what its owner said of it.
func weightOf(keepsHouse bool, priority int) float64 {
	switch {
	case keepsHouse:
		return 0.05
	case isRealTime(priority):
		return 4 + float64(firstNormal-priority)/25
	case priority == tables.NoPriority:
		return 1
	default:
		return 1 + float64(niceZero-min(priority, niceZero+19))/25
	}
}

// priorityAt returns a task's just before a time, if the trace tells.
func (s *searcher) priorityAt(pid model.PID, t model.Time) int {
	if row := cmp.Or(s.set.With(1<<record.Switch), s.set).Series(tables.States, int64(pid)).Cursor().At(t - 1); row != nil {
		return tables.StateOf(row).Priority
	}
	return tables.NoPriority
}

func (s *searcher) duration(d model.Time) string { return s.set.Stream.Unit.FormatDuration(d) }
