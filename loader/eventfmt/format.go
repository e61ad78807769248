package eventfmt

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/eventfmt/printfmt"
	"github.com/tracefin/tracefin/model"
)

// The limits on a format, each many times what the largest event has.
const (
	maxFields     = 1 << 10
	maxFormatSize = 1 << 20
)

// Layout says where a field lies in a payload. Its Int and Text methods are
// fast and allocate nothing.
type Layout = field.Layout

// Format is one event's format. It implements [model.NameDecoder], [model.PlaceDecoder]
// and [model.StackDecoder], and is safe for concurrent use.
type Format struct {
	System, Name string
	ID           int

	kernel *Kernel
	// body is the text after the ID, until the fields are parsed from it.
	body []byte

	fieldsOnce sync.Once
	// all has the common fields too; layouts and fields describe the others.
	all     []field.Field
	layouts []Layout
	fields  []model.Field
	flags   flagLayout
	// printFormat is the text after "print fmt:".
	printFormat []byte

	textOnce sync.Once
	text     func(dst, payload []byte) []byte

	namesOnce sync.Once
	// names holds, for each of fields, its namer or nil.
	names []printfmt.Namer
}

// Parse reads the name and ID of a format, as tracefs gives it. It keeps text,
// and reads the rest when that is first needed.
func (k *Kernel) Parse(system string, text []byte) (*Format, error) {
	name, rest, ok := cutHeader(text, "name:")
	if !ok || len(name) == 0 {
		return nil, errors.New("it has no name")
	}
	digits, rest, ok := cutHeader(rest, "ID:")
	id, err := strconv.ParseUint(string(digits), 10, 31)
	if !ok || err != nil {
		return nil, fmt.Errorf("event %.64q has no ID", name)
	}
	if len(text) > maxFormatSize {
		return nil, limit.Over(fmt.Sprintf("the format of event %.64q", name), maxFormatSize, "bytes")
	}
	return &Format{System: system, Name: string(name), ID: int(id), kernel: k, body: rest}, nil
}

func cutHeader(text []byte, key string) (value, rest []byte, ok bool) {
	line, rest, _ := bytes.Cut(bytes.TrimLeft(text, " \t\r\n"), []byte("\n"))
	value, ok = bytes.CutPrefix(line, []byte(key))
	return bytes.TrimSpace(value), rest, ok
}

func (f *Format) parseFields() {
	declarations, printFormat, _ := bytes.Cut(f.body, []byte("\nprint fmt:"))
	f.body, f.printFormat = nil, printFormat
	for line := range strings.Lines(string(declarations)) {
		declared, ok := field.Parse(line, f.kernel.target.Machine)
		if !ok {
			// Every declaration has both words, so damage to one leaves the other.
			if strings.Contains(line, "field:") || strings.Contains(line, "offset:") {
				f.report(fmt.Errorf("a field cannot be read from %.80q", strings.TrimSpace(line)))
			}
			continue
		}
		if len(f.all) == maxFields {
			f.report(limit.Over("it", maxFields, "fields"))
			break
		}
		f.correct(&declared)
		f.all = append(f.all, declared)
		if len(f.fields) > 0 || !strings.HasPrefix(declared.Name, "common_") {
			f.layouts = append(f.layouts, declared.Layout)
			f.fields = append(f.fields, model.Field{Name: declared.Name, Type: declared.Declared})
		}
	}
	f.flags = f.newFlagLayout()
}

func (f *Format) report(fault error) {
	if f.kernel.fault != nil {
		f.kernel.fault(fmt.Errorf("the format of event %.64q: %w", f.Name, fault))
	}
}

// find returns the layout of a field, or nil. The fields must have been parsed.
func (f *Format) find(name string) *Layout {
	for i := range f.all {
		if f.all[i].Name == name {
			return &f.all[i].Layout
		}
	}
	return nil
}

// Layout finds a field by name, common fields included.
func (f *Format) Layout(name string) (Layout, bool) {
	f.fieldsOnce.Do(f.parseFields)
	if layout := f.find(name); layout != nil {
		return *layout, true
	}
	return Layout{}, false
}

// PrintFormat returns the C that follows "print fmt:".
func (f *Format) PrintFormat() string {
	f.fieldsOnce.Do(f.parseFields)
	return string(f.printFormat)
}

// Fields implements [model.Decoder].
func (f *Format) Fields() []model.Field {
	f.fieldsOnce.Do(f.parseFields)
	return f.fields
}

// Value implements [model.Decoder].
func (f *Format) Value(payload []byte, index int) model.Value {
	f.fieldsOnce.Do(f.parseFields)
	if index < 0 || index >= len(f.layouts) {
		return model.Value{}
	}
	return f.layouts[index].Value(payload)
}

// Place implements [model.PlaceDecoder].
func (f *Format) Place(index int) model.Place {
	f.fieldsOnce.Do(f.parseFields)
	return f.layouts[index].Place()
}

// FlagsPlace implements [model.PlaceDecoder].
func (f *Format) FlagsPlace() model.Place {
	if f.fieldsOnce.Do(f.parseFields); f.flags.preemptCount == nil {
		return model.Place{}
	}
	return f.flags.flags.Place()
}

// AppendFlags implements [model.Decoder].
func (f *Format) AppendFlags(dst, payload []byte) []byte {
	f.fieldsOnce.Do(f.parseFields)
	return f.flags.append(dst, payload)
}

// AppendText implements [model.Decoder]. An event whose print format cannot be
// evaluated shows its raw fields.
func (f *Format) AppendText(dst, payload []byte) []byte {
	f.textOnce.Do(f.compileText)
	start := len(dst)
	dst = f.text(dst, payload)
	for len(dst) > start && dst[len(dst)-1] == '\n' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func (f *Format) compileText() {
	f.fieldsOnce.Do(f.parseFields)
	if f.System == ftraceSystem {
		if f.text = f.ftraceText(); f.text != nil {
			return
		}
	}
	program, err := printfmt.Compile(string(f.printFormat), f.all, &f.kernel.target)
	if err == nil {
		f.text = f.withArguments(program.Append)
		return
	}
	// Intact formats fail in other ways, since they may need the running kernel.
	if errors.Is(err, limit.ErrOver) {
		f.report(err)
	}
	f.text = func(dst, payload []byte) []byte { return model.AppendRawFields(dst, f, payload) }
}
