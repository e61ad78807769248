// Package damage keeps the faults that do not stop a file from opening.
package damage

import (
	"slices"
	"sync"
)

const most = 100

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
	if err != nil && len(l.faults) < most {
		l.faults = append(l.faults, err)
	}
}

// All returns the faults so far.
func (l *Log) All() []error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.faults)
}
