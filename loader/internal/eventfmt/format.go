package eventfmt

import (
	"bytes"
	"errors"
	"strconv"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Format is one event's format. It implements [model.Decoder].
type Format struct {
	System, Name string
	ID           int

	kernel *Kernel
	text   []byte

	once   sync.Once
	all    map[string]Layout
	own    []Layout
	fields []model.Field
}

// Parse reads a format's name and ID. It keeps text for later.
func (k *Kernel) Parse(system string, text []byte) (*Format, error) {
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	second, _, _ := bytes.Cut(rest, []byte("\n"))
	name, ok := bytes.CutPrefix(first, []byte("name:"))
	id, err := strconv.Atoi(string(bytes.TrimSpace(bytes.TrimPrefix(second, []byte("ID:")))))
	if !ok || err != nil {
		return nil, errors.New("the format has no name or ID")
	}
	return &Format{System: system, Name: string(bytes.TrimSpace(name)), ID: id, kernel: k, text: text}, nil
}

// Layout says where a field lies in a payload.
type Layout struct {
	Offset, Size int

	signed, bigEndian, dynamic, text bool
}

func (f *Format) parse() {
	f.all = map[string]Layout{}
	for line := range bytes.Lines(f.text) {
		rest, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("field:"))
		parts := bytes.Split(rest, []byte(";"))
		if !ok || len(parts) < 4 {
			continue
		}
		number := func(part []byte) int {
			n, _ := strconv.ParseUint(string(part[bytes.IndexByte(part, ':')+1:]), 10, 24)
			return int(n)
		}
		name, _, _ := bytes.Cut(parts[0][bytes.LastIndexByte(parts[0], ' ')+1:], []byte("["))
		layout := Layout{Offset: number(parts[1]), Size: number(parts[2]), signed: number(parts[3]) != 0, bigEndian: f.kernel.config.BigEndian,
			dynamic: bytes.HasPrefix(rest, []byte("__data_loc")), text: bytes.Contains(parts[0], []byte("["))}
		f.all[string(name)] = layout
		if !bytes.HasPrefix(name, []byte("common_")) {
			f.own, f.fields = append(f.own, layout), append(f.fields, model.Field{Name: string(name)})
		}
	}
}

// Layout finds a field by name, common fields included.
func (f *Format) Layout(name string) (Layout, bool) {
	f.once.Do(f.parse)
	layout, ok := f.all[name]
	return layout, ok
}

// Int returns the field as a number, or 0 if it lies outside the payload.
func (l *Layout) Int(payload []byte) int64 {
	if l.Offset+l.Size > len(payload) {
		return 0
	}
	element := model.Element{Kind: model.KindUint, Size: uint8(l.Size), BigEndian: l.bigEndian}
	if l.signed {
		element.Kind = model.KindInt
	}
	return model.ArrayValue(payload[l.Offset:l.Offset+l.Size], element).Index(0).Int()
}

// Text returns the field's bytes up to the first NUL.
func (l *Layout) Text(payload []byte) []byte {
	start, size := l.Offset, l.Size
	if l.dynamic {
		start, size = int(uint16(l.Int(payload))), int(uint16(l.Int(payload)>>16))
	}
	text, _, _ := bytes.Cut(payload[min(start, len(payload)):min(start+size, len(payload))], []byte{0})
	return text
}

// Fields implements [model.Decoder].
func (f *Format) Fields() []model.Field {
	f.once.Do(f.parse)
	return f.fields
}

// Value implements [model.Decoder].
func (f *Format) Value(payload []byte, field int) model.Value {
	f.once.Do(f.parse)
	if f.own[field].text {
		return model.TextValue(f.own[field].Text(payload))
	}
	return model.IntValue(f.own[field].Int(payload))
}

// AppendText implements [model.Decoder].
func (f *Format) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, f, payload)
}

// AppendFlags implements [model.Decoder].
func (f *Format) AppendFlags(dst, _ []byte) []byte { return dst }
