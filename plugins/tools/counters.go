package tools

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/number"
)

// Plot returns a plugin that draws a numeric field as a counter.
func Plot(event, field string) (*plugins.Plugin, error) {
	if err := checkNames(event, field); err != nil {
		return nil, err
	}
	what := field + " of " + shortName(event)
	return tool("plot "+what, "A counter of "+what, func(s plugins.Stream) {
		read, drawn := reader(field), newCounters(s, event)
		s.On(event, func(e *plugins.Event) {
			if level, ok := number.Float(read(e)); ok {
				drawn.named(what).set(e, level)
			}
		})
		drawn.failIfNone(fmt.Errorf("no %s has a number in a field %s", event, field))
	}, event), nil
}

// Extract returns a plugin that draws a number in an event's text as a counter.
// The number is the first group of a regular expression, or else its match. With
// two groups, the first names the counter and the second is the number.
func Extract(event, pattern string) (*plugins.Plugin, error) {
	if err := checkNames(event); err != nil {
		return nil, err
	}
	expression, err := compile(pattern)
	if err != nil {
		return nil, err
	}
	what, group := "/"+pattern+"/ from "+shortName(event), min(expression.NumSubexp(), 2)
	return tool("extract "+what, "A counter of "+what, func(s plugins.Stream) {
		var text []byte
		drawn := newCounters(s, event)
		s.On(event, func(e *plugins.Event) {
			text = e.Type.Decoder.AppendText(text[:0], e.Payload)
			match := expression.FindSubmatch(text)
			if match == nil {
				return
			}
			if level, ok := number.ParseFloat(match[group]); ok {
				name := what
				if group == 2 && len(match[1]) > 0 {
					name = string(match[1])
				}
				drawn.named(name).set(e, level)
			}
		})
		drawn.failIfNone(fmt.Errorf("/%s/ finds no number in the text of any %s", pattern, event))
	}, event), nil
}

// mostSteps bounds a regular expression, whose every step may be tried on every byte of text.
const mostSteps = 2000

func compile(pattern string) (*regexp.Regexp, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if stepsOf(tree) > mostSteps {
		return nil, fmt.Errorf("the regular expression has more than %d parts once its repeats are written out", mostSteps)
	}
	return regexp.Compile(pattern)
}

func stepsOf(tree *syntax.Regexp) int {
	steps := 0
	for _, part := range tree.Sub {
		steps += stepsOf(part)
	}
	if tree.Op == syntax.OpLiteral {
		return len(tree.Rune)
	}
	return 1 + min(steps, mostSteps)*max(tree.Min, tree.Max, 1)
}

// mostCounters keeps a group that matches something else each time from making a lane of each.
const mostCounters = 256

// counters is those of one tool on one stream.
type counters struct {
	stream plugins.Stream
	gaps   *gaps
	byName map[string]*counter
}

func newCounters(s plugins.Stream, event string) *counters {
	c := &counters{s, watchGaps(s, event), map[string]*counter{}}
	s.OnEnd(func(_ context.Context, end model.Time) {
		for _, one := range c.byName {
			one.reach(end)
		}
	})
	return c
}

// counter has no level from a gap until it is set again.
type counter struct {
	gaps  *gaps
	drawn plugins.Counter
	last  model.Time
	setBy scope
}

func (c *counter) set(e *plugins.Event, level float64) {
	if c.last == model.MaxTime {
		c.setBy = scopeOf(e)
	}
	c.setBy = c.setBy.with(scopeOf(e))
	c.reach(e.Time)
	c.drawn.Set(e.Time, level)
}

func (c *counter) reach(now model.Time) {
	if cut, crossed := c.gaps.first(c.last, now, c.setBy); crossed {
		c.drawn.Set(cut, math.NaN())
	}
	c.last = now
}

func (c *counters) named(name string) *counter {
	one := c.byName[name]
	if one == nil {
		one = &counter{gaps: c.gaps, drawn: c.stream.Counter(plugins.LaneSpec{Name: name, Display: plugins.Prominent}), last: model.MaxTime}
		if c.byName[name] = one; len(c.byName) > mostCounters {
			c.stream.Fail(fmt.Errorf("the first group names more than %d counters", mostCounters))
		}
	}
	return one
}

// failIfNone tells the user why nothing shows.
func (c *counters) failIfNone(why error) {
	c.stream.OnEnd(func(context.Context, model.Time) {
		if len(c.byName) == 0 {
			c.stream.Fail(why)
		}
	})
}
