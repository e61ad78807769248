package stream

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// A wrecked file has a fault in every block, so what is kept of a stream's is bounded.
const (
	maxDamage = 100
	maxFaults = 4096
)

var errChanged = errors.New("the events have changed since they were first read")

// damage is the faults met in one stream, whichever view met them.
type damage struct {
	mu     sync.Mutex
	faults map[faultKey]fault
	// sorted holds them by CPU and block, or is nil if it needs making anew.
	sorted []fault
}

// faultKey has no block for one without rows: all those past a cut tell the same.
type faultKey struct {
	cpu, block int
	text       string
}

// fault is a block that did not decode whole.
type fault struct {
	Lane
	block int
	cause error
	// lost holds the keys that the block had, if it has changed since it was indexed.
	lost model.Span
}

// Damage returns what could not be decoded so far, each error naming its file,
// stream and CPU. The events around it are still shown.
func (v *View) Damage() []error {
	var all []error
	for _, p := range v.parts {
		seen := map[faultKey]bool{}
		for _, f := range p.damage.list() {
			key := faultKey{cpu: f.CPU, text: f.cause.Error()}
			if seen[key] {
				continue
			}
			if seen[key] = true; len(seen) > maxDamage {
				all = append(all, fmt.Errorf("%s: stream %s is damaged in more places than these", f.Stream.File, f.Stream.Name))
				break
			}
			all = append(all, fmt.Errorf("%s: stream %s, CPU %d: %w", f.Stream.File, f.Stream.Name, f.CPU, f.cause))
		}
	}
	return all
}

// add takes what was decoded of the block, and its summary if it was indexed before.
func (d *damage) add(lane Lane, block int, b *Block, known *summary, cause error) {
	key := faultKey{lane.CPU, block, cause.Error()}
	if b.Len() == 0 && !b.changed {
		key.block = -1
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, met := d.faults[key]; met || len(d.faults) == maxFaults {
		return
	}
	met := fault{Lane: lane, block: block, cause: cause, lost: model.NoTime()}
	if b.changed {
		met.lost = known.span
	}
	if d.faults == nil {
		d.faults = map[faultKey]fault{}
	}
	d.faults[key], d.sorted = met, nil
}

// list returns a slice that nothing changes.
func (d *damage) list() []fault {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sorted == nil && len(d.faults) > 0 {
		d.sorted = slices.SortedFunc(maps.Values(d.faults), func(a, b fault) int {
			return cmp.Or(cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.block, b.block), cmp.Compare(a.cause.Error(), b.cause.Error()))
		})
	}
	return d.sorted
}
