//go:build linux

package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
)

// markerEvent is what a write to trace_marker makes. It has no switch, and the kernel does not list it.
const markerEvent = "ftrace:print"

const switchEvent = "sched:sched_switch"

// event is one of the kernel's events that a setup picked.
type event struct {
	// name is SYSTEM:EVENT, as the kernel spells it, so it is safe in a path.
	name    string
	filters []filter
}

// filter is one of an event's filters. An event is recorded if it passes any.
type filter struct {
	text string
	// pattern is the name that the setup gave, which may stand for many events.
	pattern string
}

func (e event) system() string {
	system, _, _ := strings.Cut(e.name, ":")
	return system
}

func (e event) file(name string) string {
	return "events/" + strings.Replace(e.name, ":", "/", 1) + "/" + name
}

// anyOf joins filters into one.
func anyOf(filters []filter) string {
	var texts []string
	for _, f := range filters {
		texts = append(texts, f.text)
	}
	if len(texts) < 2 {
		return strings.Join(texts, "")
	}
	return "(" + strings.Join(texts, ") || (") + ")"
}

// pickEvents finds the wanted events among those available, and keeps their order.
func pickEvents(wanted []capture.Event, available []string) ([]event, error) {
	filters := map[string][]filter{}
	for _, want := range wanted {
		found := false
		for _, name := range available {
			if !want.Picks(name) {
				continue
			}
			found = true
			list := filters[name]
			if text := strings.TrimSpace(want.Filter); text != "" {
				list = append(list, filter{text, want.Name})
			}
			filters[name] = list
		}
		if !found && !want.Optional {
			return nil, missingEvent(want.Name, available)
		}
	}
	var events []event
	for _, name := range available {
		if list, picked := filters[name]; picked {
			events = append(events, event{name, list})
		}
	}
	return events, nil
}

func missingEvent(pattern string, available []string) error {
	if near := nearNames(pattern, available); len(near) > 0 {
		return fmt.Errorf("this kernel has no event %q: did you mean %s?", pattern, strings.Join(near, " or "))
	}
	return fmt.Errorf("this kernel has no event %q: load the module that has it, or pick from tracefs's available_events", pattern)
}

// nearNames returns the few events or systems that are the fewest edits from a pattern.
func nearNames(pattern string, available []string) []string {
	pattern = strings.ToLower(pattern[strings.IndexAny(pattern, ":/")+1:])
	pattern = pattern[:min(len(pattern), 100)]
	var near []string
	best := len(pattern) / 3
	consider := func(spelling, name string) {
		distance := editDistance(pattern, spelling)
		if len(pattern) > 3 && strings.Contains(spelling, pattern) {
			distance = min(distance, 1)
		}
		if distance < best {
			best, near = distance, nil
		}
		if distance == best && len(near) < 3 && !slices.Contains(near, name) {
			near = append(near, name)
		}
	}
	for _, name := range available {
		system, short, _ := strings.Cut(name, ":")
		consider(system, system)
		consider(short, name)
	}
	return near
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
