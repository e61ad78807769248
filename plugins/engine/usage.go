package engine

import (
	"sync"
	"sync/atomic"
)

// usage is what a plugin has asked for, which tells of a name that the user misspelt.
type usage struct {
	// sought is set once it has named some events, and matched once any of those occurred.
	sought, matched atomic.Bool
	params          sync.Map
}

// Matched reports whether any event that the plugin named occurs in the stream, or it named none.
func (r *Result) Matched() bool { return r.usage.matched.Load() || !r.usage.sought.Load() }

// Took reports whether the plugin has asked for a parameter.
func (r *Result) Took(param string) bool {
	_, found := r.usage.params.Load(param)
	return found
}
