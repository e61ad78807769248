package capture

import (
	"cmp"
	"path"
	"strings"
)

// Picks reports whether one of the kernel's events, named SYSTEM:EVENT, is among those that e stands for.
func (e Event) Picks(name string) bool {
	glob := func(pattern, name string) bool {
		if !strings.ContainsAny(pattern, `*?[\`) {
			return pattern == name
		}
		matched, _ := path.Match(pattern, name)
		return matched
	}
	system, short, _ := strings.Cut(name, ":")
	if at := strings.IndexAny(e.Name, ":/"); at >= 0 {
		return glob(cmp.Or(e.Name[:at], "*"), system) && glob(cmp.Or(e.Name[at+1:], "*"), short)
	}
	return glob(e.Name, system) || glob(e.Name, short)
}

// ParseTrigger reads an event and its filter as the kernel's triggers spell them: EVENT [if FILTER].
func ParseTrigger(text string) Event {
	name, filter, _ := strings.Cut(text, " if ")
	return Event{Name: name, Filter: filter}
}

// Trigger is the reverse of [ParseTrigger].
func (e Event) Trigger() string {
	if e.Filter == "" {
		return e.Name
	}
	return e.Name + " if " + e.Filter
}
