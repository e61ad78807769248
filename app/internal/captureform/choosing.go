package captureform

import (
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
)

func records(in *capture.Instance, event string) bool {
	return slices.ContainsFunc(in.Events, func(e capture.Event) bool { return e.Name == event || e.Picks(event) })
}

// tick adds the events that are not yet recorded.
func tick(in *capture.Instance, events ...string) {
	for _, event := range events {
		if !records(in, event) {
			in.Events = append(in.Events, capture.Event{Name: event})
		}
	}
}

// tickSystem adds a whole system as one line. Its events that have filters stay.
func tickSystem(in *capture.Instance, system string) {
	in.Events = slices.DeleteFunc(in.Events, func(e capture.Event) bool { return e.Filter == "" && strings.HasPrefix(e.Name, system+":") })
	in.Events = append(in.Events, capture.Event{Name: system + ":*"})
}

// untick removes some of a machine's events. A glob that picks any of them gives
// way to the others that it picks.
func untick(in *capture.Instance, machine []string, events ...string) {
	var kept []capture.Event
	for _, chosen := range in.Events {
		if !slices.ContainsFunc(events, chosen.Picks) {
			kept = append(kept, chosen)
			continue
		}
		for _, other := range machine {
			if chosen.Picks(other) && !slices.Contains(events, other) {
				kept = append(kept, capture.Event{Name: other, Filter: chosen.Filter, Optional: chosen.Optional})
			}
		}
	}
	in.Events = kept
}

func lists(in *capture.Instance, name string) bool {
	return slices.ContainsFunc(in.Events, func(e capture.Event) bool { return e.Name == name })
}

func hasPreset(in *capture.Instance, preset capture.Instance) bool {
	return (preset.Tracer == "" || preset.Tracer == in.Tracer) &&
		!slices.ContainsFunc(preset.Events, func(e capture.Event) bool { return !lists(in, e.Name) })
}

// switchPreset leaves the events that another ticked preset needs, unless that one
// includes this. The default takes with it those that it includes.
func switchPreset(in *capture.Instance, preset capture.Instance, on bool) {
	if on {
		for _, event := range preset.Events {
			if !lists(in, event.Name) {
				in.Events = append(in.Events, event)
			}
		}
		if preset.Tracer != "" {
			in.Tracer = preset.Tracer
		}
		return
	}
	var needed capture.Instance
	presets := capture.Presets()
	isDefault := slices.Equal(preset.Events, presets[0].Instance.Events)
	for _, other := range presets {
		if hasPreset(in, other.Instance) && !hasPreset(&other.Instance, preset) && (!isDefault || !hasPreset(&preset, other.Instance)) {
			needed.Events = append(needed.Events, other.Instance.Events...)
		}
	}
	in.Events = slices.DeleteFunc(in.Events, func(e capture.Event) bool { return lists(&preset, e.Name) && !lists(&needed, e.Name) })
	if preset.Tracer != "" {
		in.Tracer, in.Functions = "", nil
	}
}
