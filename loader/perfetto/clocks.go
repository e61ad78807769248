package perfetto

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/model"
)

const (
	monotonicClock = 3
	bootClock      = 6
	// The ids from firstOwnClock to lastOwnClock mean something only within a sequence.
	firstOwnClock, lastOwnClock = 64, 127
	// maxClocks bounds those of one machine that are not a sequence's.
	maxClocks = 32
)

// clockNames has ftrace's names where it has the clock.
var clockNames = map[uint32]string{1: "real", 2: "real_coarse", monotonicClock: "mono", 4: "mono_coarse", 5: "mono_raw", bootClock: "boot"}

func isOwnClock(id uint32) bool { return id >= firstOwnClock && id <= lastOwnClock }

// reading is one clock in a snapshot.
type reading struct {
	id          uint32
	value, unit model.Time
	incremental bool
}

func (r reading) nanoseconds() model.Time { return r.value * r.unit }

func readSnapshot(snapshot []byte) (readings []reading) {
	for c := (cursor{data: snapshot}); c.next() && len(readings) < maxClocks; {
		if clock := c.bytes(); c.tag == 1<<3|bytesOf {
			readings = append(readings, reading{
				id: uint32(numberIn(clock, 1)), value: model.Time(numberIn(clock, 2)),
				incremental: numberIn(clock, 3) != 0, unit: max(model.Time(numberIn(clock, 4)), 1),
			})
		}
	}
	return readings
}

// step is the offset to another clock from a time on. The first also holds before its time.
type step struct{ since, offset model.Time }

func convert(steps []step, t model.Time) model.Time {
	after := sort.Search(len(steps), func(i int) bool { return steps[i].since > t })
	return t + steps[max(after-1, 0)].offset
}

// clocks converts a machine's times to its primary clock.
type clocks struct {
	primary uint32
	units   map[uint32]model.Time
	links   map[[2]uint32][]step
	// routes holds, for each clock that has a way to the primary one, the links along it.
	routes map[uint32][][]step
}

func newClocks() clocks {
	return clocks{primary: bootClock, units: map[uint32]model.Time{}, links: map[[2]uint32][]step{}}
}

func (k *clocks) add(snapshot []byte) {
	k.primary = cmp.Or(uint32(numberIn(snapshot, 2)), k.primary)
	readings := slices.DeleteFunc(readSnapshot(snapshot), func(r reading) bool {
		if isOwnClock(r.id) || k.units[r.id] == 0 && len(k.units) == maxClocks {
			return true
		}
		k.units[r.id] = r.unit
		return false
	})
	// Every clock of a snapshot is linked to one of them, and that to the others.
	hub := max(slices.IndexFunc(readings, func(r reading) bool { return r.id == k.primary }), 0)
	for i, r := range readings {
		if i != hub {
			k.link(r, readings[hub])
			k.link(readings[hub], r)
		}
	}
}

func (k *clocks) link(from, to reading) {
	key := [2]uint32{from.id, to.id}
	k.links[key] = append(k.links[key], step{from.nanoseconds(), to.nanoseconds() - from.nanoseconds()})
}

func (k *clocks) seal() {
	for _, steps := range k.links {
		slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.since, b.since) })
	}
	k.routes = map[uint32][][]step{k.primary: nil}
	for reached := []uint32{k.primary}; len(reached) > 0; reached = reached[1:] {
		for _, from := range slices.Sorted(maps.Keys(k.units)) {
			_, routed := k.routes[from]
			if steps := k.links[[2]uint32{from, reached[0]}]; steps != nil && !routed {
				k.routes[from], reached = append([][]step{steps}, k.routes[reached[0]]...), append(reached, from)
			}
		}
	}
}

// toPrimary takes nanoseconds. It leaves them as they are if no snapshot ties the clock.
func (k *clocks) toPrimary(id uint32, t model.Time) model.Time {
	if id != k.primary {
		for _, steps := range k.routes[id] {
			t = convert(steps, t)
		}
	}
	return t
}

// name returns "" if no snapshot shows that the times are the primary clock's.
func (k *clocks) name() string {
	if k.units[k.primary] == 0 {
		return ""
	}
	return clockNames[k.primary]
}

// steady drops the steps that are only the jitter of reading two clocks, and those back,
// since either would reorder the events of a CPU. What is left is suspends.
func steady(steps []step) (kept []step) {
	const minStep = 1_000_000
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.since, b.since) })
	for _, s := range steps {
		if len(kept) == 0 || s.offset-kept[len(kept)-1].offset >= minStep {
			kept = append(kept, s)
		}
	}
	return kept
}
