package engine

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
)

// Decor is how some results change events. It is safe for concurrent use, and
// nil changes none.
type Decor struct {
	byType map[streamType]*typeDecor
	fields []string
}

// The streams of one file share their types.
type streamType struct {
	stream    *stream.Stream
	eventType *model.EventType
}

type typeDecor struct {
	decorators []func(*plugins.Event) plugins.Decoration
	derived    []stream.Derived
}

// Decor returns nil if none of the results decorates.
func (rs Results) Decor() *Decor {
	d := &Decor{byType: map[streamType]*typeDecor{}}
	of := func(key streamType) *typeDecor {
		if d.byType[key] == nil {
			d.byType[key] = &typeDecor{}
		}
		return d.byType[key]
	}
	for _, r := range rs {
		for t, decorators := range r.decorators {
			one := of(streamType{r.Stream, t})
			one.decorators = append(one.decorators, decorators...)
		}
		for t, derived := range r.derived {
			one := of(streamType{r.Stream, t})
			one.derived = append(one.derived, derived...)
			for _, field := range derived {
				d.fields = append(d.fields, field.Name)
			}
		}
	}
	if len(d.byType) == 0 {
		return nil
	}
	slices.Sort(d.fields)
	d.fields = slices.Compact(d.fields)
	return d
}

func (d *Decor) of(s *stream.Stream, t *model.EventType) *typeDecor {
	if d == nil {
		return nil
	}
	return d.byType[streamType{s, t}]
}

// Derive is a [stream.Deriver].
func (d *Decor) Derive(s *stream.Stream, t *model.EventType) []stream.Derived {
	if one := d.of(s, t); one != nil {
		return one.derived
	}
	return nil
}

// Fields returns the names of the derived fields.
func (d *Decor) Fields() []string {
	if d == nil {
		return nil
	}
	return d.fields
}

// Matters reports whether a filter names a derived field.
func (d *Decor) Matters(filter *model.Filter) bool {
	return slices.ContainsFunc(filter.Fields(), func(name string) bool { return slices.Contains(d.Fields(), name) })
}

// Decorated is what the plugins make of one event. Its texts are not yet printable.
type Decorated struct {
	plugins.Decoration
	Derived []Value
}

// Value is that of a derived field.
type Value struct {
	Name string
	model.Value
}

// Decorate runs the decorators on a row of any view. Of several texts or colours, the last holds.
func (d *Decor) Decorate(row *stream.Row) (decorated Decorated) {
	one := d.of(row.Stream, row.Type)
	if one == nil {
		return decorated
	}
	event := row.Recorded()
	for _, decorate := range one.decorators {
		made := decorate(&event)
		if decorated.Notes = append(decorated.Notes, made.Notes...); made.Text != "" {
			decorated.Text = made.Text
		}
		if made.Color.A != 0 {
			decorated.Color = made.Color
		}
	}
	for _, field := range one.derived {
		if value := field.Value(&event); value.Kind() != model.KindNone {
			decorated.Derived = append(decorated.Derived, Value{field.Name, value})
		}
	}
	return decorated
}

// AppendText appends the text of the row that was decorated, and then in brackets
// its derived fields and its notes.
func (d *Decorated) AppendText(dst []byte, row *stream.Row) []byte {
	if d.Text != "" {
		dst = append(dst, d.Text...)
	} else {
		dst = row.Type.Decoder.AppendText(dst, row.Payload)
	}
	return d.AppendExtras(dst)
}

// AppendExtras appends what [Decorated.AppendText] puts in brackets.
func (d *Decorated) AppendExtras(dst []byte) []byte {
	for _, field := range d.Derived {
		dst = append(field.Append(append(append(append(dst, "  ["...), field.Name...), '=')), ']')
	}
	for _, note := range d.Notes {
		dst = append(append(append(dst, "  ["...), note...), ']')
	}
	return dst
}

// AppendText is a [stream.Formatter] of a row's decorated text.
func (d *Decor) AppendText(dst []byte, row *stream.Row) []byte {
	decorated := d.Decorate(row)
	return decorated.AppendText(dst, row)
}
