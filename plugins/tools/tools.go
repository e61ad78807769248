// Package tools makes plugins that need no code, from the names of events and
// fields. An event is named as [model.EventType.FullName] has it. Besides an
// event's own, a field may be common_pid, common_comm or cpu. As in a filter,
// fields.cpu is the event's own field of that name.
//
// A plugin's name is the same for the same arguments, and differs for others.
package tools

import (
	"errors"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// checkNames refuses what cannot be the name of one event or field.
func checkNames(names ...string) error {
	if slices.ContainsFunc(names, func(name string) bool { return len(strings.Fields(name)) != 1 }) {
		return errors.New("the name of an event or a field must be one word")
	}
	return nil
}

// shortName leaves out an event's system where its name starts with that.
func shortName(event string) string {
	if system, name, _ := strings.Cut(event, ":"); strings.HasPrefix(name, system+"_") {
		return name
	}
	return event
}

// reader returns a function that reads a field, for one goroutine. A text that
// it returns lasts until its next call.
func reader(field string) func(*plugins.Event) model.Value {
	switch field {
	case "common_pid":
		return func(e *plugins.Event) model.Value { return model.IntValue(int64(e.PID)) }
	case "common_comm":
		var comm []byte
		return func(e *plugins.Event) model.Value {
			comm = append(comm[:0], e.Comm...)
			return model.TextValue(comm)
		}
	case "cpu":
		return func(e *plugins.Event) model.Value { return model.IntValue(int64(e.CPU)) }
	default:
		return plugins.NewField(strings.TrimPrefix(field, "fields.")).Of
	}
}

// tool returns a plugin that attaches to the streams that have all of some events.
func tool(name, about string, attach func(s plugins.Stream), events ...string) *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: about, Trusted: true, Attach: func(s plugins.Stream) error {
		if !slices.ContainsFunc(events, func(event string) bool { return !s.Has(event) }) {
			attach(s)
		}
		return nil
	}}
}
