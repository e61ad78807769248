// Package stacks is the plugin that folds each stack into the event that it was taken for.
package stacks

import (
	"context"
	"hash/maphash"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
)

// sorts lists the events that hold a stack, and how their notes start.
var sorts = [...]struct{ event, title string }{{"kernel_stack", "stack: "}, {"user_stack", "user stack: "}}

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "stacks", About: "Each stack as a note on its event, not as a row", Trusted: true, Attach: attach}
}

type analysis struct {
	stream plugins.Stream
	losses *lost.Log
	cpus   map[int]*cpu
	notes  notes
	seed   maphash.Seed
	flags  []byte
	// owned and orphans count the stacks of each sort that found an event, and that did not.
	owned, orphans [len(sorts)]int64
}

type cpu struct {
	// Each lane has a span at each event with such a stack, whose label is the note.
	lanes [len(sorts)]plugins.Lane
	// latest holds the last event of each context, since an interrupt can come
	// between an event and its stack.
	latest [len(contexts) + 1]owner
}

// contexts holds ftrace's letters for softirqs, interrupts and NMIs.
const contexts = "shHzZ"

type owner struct {
	lost.Mark
	pid    model.PID
	digest int64
	lacks  [len(sorts)]bool
}

func attach(s plugins.Stream) error {
	if !s.Has(sorts[0].event + " " + sorts[1].event) {
		return nil
	}
	a := &analysis{stream: s, losses: lost.Watch(s), cpus: map[int]*cpu{}, notes: newNotes(), seed: maphash.MakeSeed()}
	s.On("*", a.see)
	s.Decorate("*", a.decorate)
	s.OnEnd(func(_ context.Context, end model.Time) {
		for i, sort := range sorts {
			// Folding would hide the stacks that no event shows.
			if a.owned[i] > a.orphans[i] && end >= s.Span().Last {
				s.Fold(sort.event)
			}
		}
	})
	return nil
}

// sortOf returns -1 for an event that is no stack.
func sortOf(e *plugins.Event) int {
	for i := range sorts {
		if e.Type.Name == sorts[i].event {
			return i
		}
	}
	return -1
}

// digestOf tells apart the events that a coarse clock gives one time.
func (a *analysis) digestOf(e *plugins.Event) int64 {
	return int64(maphash.Bytes(a.seed, e.Payload) >> 37)
}

func (a *analysis) see(e *plugins.Event) {
	c := a.cpus[e.CPU]
	if c == nil {
		c = &cpu{}
		for i, sort := range sorts {
			c.lanes[i] = a.stream.Lane(plugins.LaneSpec{Name: sort.event, Owner: plugins.OfCPU(e.CPU), Display: plugins.Hidden})
		}
		a.cpus[e.CPU] = c
	}
	level := 0
	a.flags = e.Type.Decoder.AppendFlags(a.flags[:0], e.Payload)
	for _, letter := range a.flags {
		if letter >= 'H' {
			level = max(level, strings.IndexByte(contexts, letter)+1)
		}
	}
	latest, sort := &c.latest[level], sortOf(e)
	if sort < 0 {
		*latest = owner{lost.At(e), e.PID, a.digestOf(e), [...]bool{true, true}}
		return
	}
	if _, crossed := a.losses.Between(latest.Mark, lost.At(e)); crossed || !latest.lacks[sort] || latest.pid != e.PID {
		a.orphans[sort]++
		return
	}
	a.owned[sort]++
	latest.lacks[sort] = false
	if note := a.notes.of(e, sort); note != "" {
		c.lanes[sort].Add(plugins.Span{Start: latest.Time, End: latest.Time, Label: note, Value: latest.digest})
	}
}

func (a *analysis) decorate(e *plugins.Event) (made plugins.Decoration) {
	c := a.cpus[e.CPU]
	if c == nil {
		return made
	}
	for _, lane := range c.lanes {
		for span := range lane.Over(model.Span{First: e.Time, Last: e.Time}) {
			if span.Value == a.digestOf(e) {
				made.Notes = append(made.Notes, span.Label)
				break
			}
		}
	}
	return made
}
