// Package damage keeps the faults that do not stop a file from opening.
package damage

import (
	"errors"
	"slices"
	"sync"
)

// Most bounds the faults that are told of one file: a wrecked one has no end of them.
const Most = 100

// ErrMore stands for the faults after the first [Most].
var ErrMore = errors.New("it is damaged in more places than these")

// Log is safe for concurrent use: tables are read when first needed, so damage
// can turn up at any time.
type Log struct {
	mu     sync.Mutex
	faults []error
}

// Note keeps err, if there is one and the log is not full.
func (l *Log) Note(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err == nil:
	case len(l.faults) < Most:
		l.faults = append(l.faults, err)
	case len(l.faults) == Most:
		l.faults = append(l.faults, ErrMore)
	}
}

// All returns the faults so far.
func (l *Log) All() []error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.faults)
}
