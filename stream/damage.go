package stream

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// maxDamage bounds the errors kept for a stream: a wrecked file has one a block.
const maxDamage = 100

var errChanged = errors.New("the events have changed since they were first read")

// damage is the faults met in one stream, whichever view met them.
type damage struct {
	mu     sync.Mutex
	errors []error
}

// Damage returns what could not be decoded so far, each error naming its file,
// stream and CPU. The events around it are still shown.
func (v *View) Damage() []error {
	var all []error
	for _, p := range v.parts {
		p.damage.mu.Lock()
		all = append(all, p.damage.errors...)
		p.damage.mu.Unlock()
	}
	return all
}

func (d *damage) add(lane Lane, err error) {
	err = fmt.Errorf("%s: stream %s, CPU %d: %w", lane.Stream.File, lane.Stream.Name, lane.CPU, err)
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case slices.ContainsFunc(d.errors, func(known error) bool { return known.Error() == err.Error() }):
	case len(d.errors) < maxDamage:
		d.errors = append(d.errors, err)
	case len(d.errors) == maxDamage:
		d.errors = append(d.errors, fmt.Errorf("%s: stream %s is damaged in more places than these", lane.Stream.File, lane.Stream.Name))
	}
}
