package record

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// Format is the [model.Decoder] of one event's payloads. The event's own fields
// come before those of its contexts.
type Format struct {
	fields []field
	listed []model.Field
}

func newFormat(fields []field) *Format {
	// perf's fields are a context in all but name.
	rank := func(f field) int {
		if strings.HasPrefix(f.Name, "perf_") || strings.HasPrefix(f.Name, ContextPrefix) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(fields, func(a, b field) int { return rank(a) - rank(b) })
	f := &Format{fields: fields, listed: make([]model.Field, len(fields))}
	for i := range fields {
		f.listed[i] = fields[i].Field
	}
	return f
}

// Equal reports whether two formats read payloads alike.
func (f *Format) Equal(other *Format) bool {
	return slices.EqualFunc(f.fields, other.fields, func(a, b field) bool { return a.reading() == b.reading() })
}

// reading is all that decides what a field's value and text are.
type reading struct {
	model.Field
	slot, base int
	element    model.Element
	labels     [sha256.Size]byte
}

func (f *field) reading() reading {
	r := reading{Field: f.Field, slot: f.slot, element: f.element}
	if f.number != nil {
		r.base = f.number.Base
	}
	if f.labels != nil {
		r.labels = f.labels.digest
	}
	return r
}

// Index returns the position of the first of some names that is a field's, or -1.
func (f *Format) Index(names ...string) int {
	for _, name := range names {
		if at := slices.IndexFunc(f.listed, func(field model.Field) bool { return field.Name == name }); at >= 0 {
			return at
		}
	}
	return -1
}

// Fields implements [model.Decoder].
func (f *Format) Fields() []model.Field { return f.listed }

// Value implements [model.Decoder].
func (f *Format) Value(payload []byte, field int) model.Value {
	if field < 0 || field >= len(f.fields) {
		return model.Value{}
	}
	return f.fields[field].value(payload)
}

// AppendText implements [model.Decoder].
func (f *Format) AppendText(dst, payload []byte) []byte {
	start := len(dst)
	for i := range f.fields {
		field := &f.fields[i]
		stored, ok := field.stored(payload)
		if !ok || field.quiet {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if dst = append(append(dst, field.Name...), '='); field.isScalar() {
			dst = appendNumber(dst, field.number, stored)
		} else {
			dst = field.value(payload).Append(dst)
		}
	}
	return dst
}

// AppendName implements [model.NameDecoder] with the label of an enumeration.
func (f *Format) AppendName(dst, payload []byte, field int) []byte {
	if field < 0 || field >= len(f.fields) || !f.fields[field].isScalar() {
		return dst
	}
	stored, ok := f.fields[field].stored(payload)
	if label := labelOf(f.fields[field].number, stored); ok && label != nil {
		return append(dst, label.Name...)
	}
	return dst
}

// AppendFlags implements [model.Decoder].
func (*Format) AppendFlags(dst, _ []byte) []byte { return dst }
